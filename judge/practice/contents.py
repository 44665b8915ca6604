"""Chooses what a problem's kit may know. It starts from the suite's public part, and adds only what is handed out."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from judge.course.public import HIDDEN_TEST, Public, secret_files
from judge.course.spec import matching_files, spec_path, split_command
from judge.engine.kinds.java_units import is_jar
from judge.languages.language import Language
from judge.languages.reading.source import files_under, read_file
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import SAMPLE, Kind, Problem
from judge.model.program import SourceFile
from judge.model.suite import Suite, Test
from judge.model.text import clean
from judge.practice.student.problem import KitProblem
from judge.testgen.programs import ProblemPrograms, cleaned


def kit_problem(programs: ProblemPrograms, public: Public, whole: Suite) -> KitProblem:
    """The hashes in it name blobs in the bench's cache."""
    problem, cache = programs.problem, programs.bench.cache
    suite = public.suite(whole)
    lacks_interactor = whole.rules.interactor is not None and suite.rules.interactor is None
    tests = list(_dialogues(programs)) if lacks_interactor else [replace(test, origin="") for test in suite.tests]
    lacks_files = _without_public_files(tests, whole, cache.blob)
    tests = [replace(test, options=replace(test.options, given=())) if test in lacks_files else test for test in tests]

    suite, lacks_include = _with_handed_out_includes(suite, whole, problem)
    calls = b"\n".join(cache.blob(test.input) for test in tests) if whole.rules.reference_names else b""
    called = set(re.findall(r"\w+", calls.decode(errors="replace")))
    rules = replace(suite.rules, reference_names=tuple(sorted(called.intersection(whole.rules.reference_names))))
    if lacks_interactor:
        rules = replace(rules, kind=Kind.STREAMS, compare="checker", checker=None, allow_prompts=False)
    groups = tuple(replace(group, requires=()) for group in suite.groups if any(t.group == group.name for t in tests))
    suite = replace(suite, rules=rules, groups=groups, tests=tuple(tests))
    _refuse_secrets(programs, suite)
    return KitProblem(
        suite=suite,
        title=problem.title or problem.name,
        languages=tuple(map(_without_paths, programs.bench.catalog.languages)),
        python=_python_version(programs),
        python_modules=tuple(sorted(sys.stdlib_module_names)),
        lacks_checker=whole.rules.checker is not None and rules.checker is None,
        lacks_interactor=lacks_interactor,
        lacks_include=lacks_include,
        lacks_files=tuple(test.name for test in lacks_files),
    )


def _dialogues(programs: ProblemPrograms) -> Iterator[Test]:
    """The sample dialogues, each with the judge's lines as its input and the program's as its answer."""
    put = programs.bench.cache.put_blob
    for path in matching_files(programs.problem_set.sample_folder(programs.problem.name), "*.interaction"):
        lines = clean(read_file(path)).split(b"\n")
        heard, said = (b"".join(line[1:] + b"\n" for line in lines if line[:1] == mark) for mark in (b"<", b">"))
        yield Test(f"{SAMPLE}/{path.stem}", SAMPLE, put(heard), put(said))


def _without_public_files(tests: list[Test], whole: Suite, blob: Callable[[str], bytes]) -> list[Test]:
    """The shown unit tests that cannot go into a kit. What lies around a unit file is private by default."""
    shown = {test.name for test in tests}
    hidden = [test for test in whole.tests if test.name not in shown]
    hidden_data = {name for test in hidden if test.options.kind is not Kind.UNIT for name in test.blobs}
    hidden_units = {test.options.given[0][1] for test in hidden if test.options.kind is Kind.UNIT}

    def may_travel(name: str, content: str) -> bool:
        if is_jar(name) or not blob(content).strip():
            return True
        return "unit_support" in whole.published and content not in hidden_data | hidden_units

    def is_complete(test: Test) -> bool:
        _, *support = test.options.given
        return all(may_travel(name, content) for name, content in support)

    return [test for test in tests if test.options.kind is Kind.UNIT and not is_complete(test)]


def _with_handed_out_includes(suite: Suite, whole: Suite, problem: Problem) -> tuple[Suite, tuple[str, ...]]:
    """An `include` folder is public if students get a copy of every file in it. Also returns the other languages."""
    languages = dict(suite.rules.languages)
    lacking = [name for name, own in whole.rules.languages.items() if own.included != languages[name].included]
    handed_out = {cleaned(read_file(path)) for path in _handouts(problem)} if lacking else set()
    for name in list(lacking):
        if all(file.data in handed_out for file in whole.rules.languages[name].included):
            languages[name] = whole.rules.languages[name]
            lacking.remove(name)
    return replace(suite, rules=replace(suite.rules, languages=languages)), tuple(lacking)


def _handouts(problem: Problem) -> list[Path]:
    paths = [path for pattern in problem.attachments for path in matching_files(problem.folder, pattern)]
    if problem.starter:
        starter, _ = split_command(problem.folder, problem.starter)
        paths += files_under(starter) if starter.is_dir() else [starter]
    return paths


def _refuse_secrets(programs: ProblemPrograms, suite: Suite) -> None:
    """A published checker takes along what it imports or names, which may be the reference or a hidden test."""
    carried: list[SourceFile] = [file for command in suite.rules.commands for file in command.program.files]
    if "include" in suite.published:
        carried += [file for own in suite.rules.languages.values() for file in own.included]
    if "unit_support" in suite.published:
        units = [test for test in suite.tests if test.options.kind is Kind.UNIT]
        given = dict.fromkeys(pair for test in units for pair in test.options.given[1:])
        carried += [SourceFile(name, programs.bench.cache.blob(content)) for name, content in given]
    if not carried:
        return
    problem = programs.problem
    secrets = {}
    for path, kind in secret_files(programs.problem_set, problem):
        if path.suffix not in (".h", ".hpp"):  # generators and checkers share such files as testlib.h
            secrets[cleaned(path.read_bytes()).strip()] = kind
    shown = {cleaned(programs.bench.cache.blob(name)).strip() for name in suite.blobs}
    secrets = {text: kind for text, kind in secrets.items() if not (kind == HIDDEN_TEST and text in shown)}
    for file in carried:
        what = secrets.get(cleaned(file.data).strip())
        if what and file.data.strip():
            message = f"would give students {file.name}, which is {what}"
            fix = "make the published code do without it, or publish less"
            raise InputError(Diagnostic(message, str(spec_path(problem.folder)), key="publish", fix=fix))


def _without_paths(language: Language) -> Language:
    """The teacher's own paths mean nothing on a student's machine."""
    tool, linker = (tuple(PurePosixPath(path).name for path in paths) for paths in (language.tool, language.linker))
    return replace(language, tool=tool, linker=linker, readable=())


def _python_version(programs: ProblemPrograms) -> tuple[int, ...]:
    """That of the Python on which the judge runs this problem's submissions, if it takes any."""
    bench, allowed = programs.bench, programs.problem.allowed_languages
    for language in bench.catalog.languages:
        if language.family == "python" and (language.name in allowed or not allowed):
            if not language.tool:
                return sys.version_info[:2]
            with suppress(JudgeError):  # a site may be published on a machine that does not judge
                return tuple(map(int, re.findall(r"\d+", bench.builder.toolchains.find(language).version)[:2]))
    return ()
