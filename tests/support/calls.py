"""A library problem whose calls are statements, and submissions to it."""

import json
import textwrap

from judge.engine.evaluate import evaluate
from judge.model.program import Program, SourceFile
from tests.support.engine import write_files


def library_problem(rig, language, groups, files=(), extra="", library="stats"):
    """`groups` has, for each value of `show`, its calls with their answers. None leaves an answer to the reference."""
    lines = [f"library: {library}", f"allowed_languages: [{language}]", extra, "groups:"]
    for show, calls in groups.items():
        lines.append(f"- {{name: {show}, show: {show}, points: {len(calls)}, scoring: each, tests: [")
        for call, answer in calls.items():
            lines.append(json.dumps({"call": call} if answer is None else {"call": call, "answer": answer}) + ",")
        lines.append("  ]}")
    write_files(rig.root, {"problems/lib/problem.yaml": "\n".join(lines) + "\n", **dict(files)})


def hand_in(rig, files):
    suite = rig.suite("lib")
    sources = tuple(SourceFile(name, textwrap.dedent(text).encode()) for name, text in files.items())
    return evaluate(rig.bench, suite, Program(suite.rules.allowed_languages[0], sources))


def verdicts(report):
    assert report.verdict not in ("CE", "JE"), report.message
    return " ".join(test.verdict for test in report.tests)


def messages(report):
    return [test.ruling.message for test in report.tests]


def watch_builds(rig, monkeypatch):
    """A list that gets each program which is built from now on."""
    built = []
    build = rig.bench.builder.build

    def recording(program, *args, **options):
        built.append(program)
        return build(program, *args, **options)

    monkeypatch.setattr(rig.bench.builder, "build", recording)
    return built
