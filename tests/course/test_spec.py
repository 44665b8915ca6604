import contextlib
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from judge.course.layout import ProblemSet
from judge.course.spec import load_problem
from judge.model.errors import InputError
from tests.support.command import SUM_SPEC

GROUP = "groups:\n  - name: a\n    points: 1\n    tests:\n      - input: x\n"
REUSED_FOLDER = settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])


def load(course, spec):
    course.write("problems/sum/problem.yaml", spec if isinstance(spec, bytes) else spec.encode())
    return load_problem(course.root / "problems/sum", ("python", "cpp"))


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        (f"title: x\nvalidater: v.py\n{GROUP}", ":2: validater: unknown key; did you mean validator?"),
        (f"limits:\n  time: fast\n{GROUP}", ":2: limits.time: cannot use 'fast'; write a number and a unit"),
        (f"limits: {{memory: 256}}\n{GROUP}", ":1: limits.memory: cannot use '256'; write a number and a unit"),
        (f"limits: {{time: 0s}}\n{GROUP}", ":1: limits.time: must be more than 0"),
        (f"limits: {{time:1s}}\n{GROUP}", "put a space after the colon"),
        (f"compare: exakt\n{GROUP}", ":1: compare: cannot use 'exakt'; did you mean exact?"),
        (f"title: a\ntitle: b\n{GROUP}", ":2: title: repeats the key of line 1"),
        (f"tolerance: 1e-3\n{GROUP}", ":1: tolerance: has no effect with compare: exact"),
        (f"compare: checker\n{GROUP}", ":1: compare: names no checker program"),
        (f"languages:\n  c++: {{flags: [-O1]}}\n{GROUP}", ":2: languages.c++: unknown language c++; did you mean cpp?"),
        (f"files: {{input: ../x}}\n{GROUP}", ":1: files.input: must be a plain file name"),
        ("title: x\n", ":1: groups: is missing"),
        ("", ":1: groups: is missing"),
        (f"title:\xa0x\n{GROUP}", "replace the invisible character U+00A0"),
        ("- a\n", ":1: expected keys with values"),
        ("title: x\ngroups:\n\t- name: a\n", ":3: is not valid YAML"),
        (GROUP.replace("points: 1", "points: ten"), ":3: groups[0].points: cannot use 'ten'"),
        (GROUP.replace("points: 1", "points: -1"), ":3: groups[0].points: must be at least 0"),
        (GROUP.replace("name: a", "name: ../a"), ":2: groups[0].name: cannot name a folder"),
        (GROUP.replace("name: a", "name: sample"), "sample is the name of the samples"),
        (GROUP + GROUP.removeprefix("groups:\n"), ":6: groups[1].name: a is the name of an earlier group"),
        (GROUP + "    requires: [b]\n", ":6: groups[0].requires: b is not an earlier group"),
        (GROUP + "        count: 2\n", ":6: groups[0].tests[0].count: goes with generate alone"),
        (GROUP + "        files: a\n", ":5: groups[0].tests[0]: needs exactly one of input, generate and files"),
        (GROUP.replace("input: x", "generate: generators/pair.py 1"), "did you mean pairs.py?"),
        (GROUP.replace("input: x", "files: data/*.in"), ":5: groups[0].tests[0].files: no file matches data/*.in"),
        (GROUP.replace("input: x", "generate: python3 generators/pairs.py"), "drop python3"),
        (GROUP.replace("input: x", "generate: /usr/bin/python3 generators/pairs.py"), "drop python3"),
        (GROUP.replace("input: x", "generate: generators\\pairs.py 1"), "not a backslash"),
        (GROUP.replace("input: x", "files: data\\*.in"), "not a backslash"),
        (GROUP.replace("name: a", "name: manifest.json"), ":2: groups[0].name: manifest.json is the name of a file"),
        (GROUP.replace("- input", "input"), ":4: groups[0].tests: expected a list; start each item with '- '"),
        (GROUP + "        output: y\n", "unknown key; did you mean answer?"),
        (f"languages: [python, cpp]\n{GROUP}", "list them under allowed_languages"),
        (f"allowed_languages: python, cpp\n{GROUP}", "brackets and commas: [python, cpp]"),
        (f"compare: float\ntolerance: 10^-6\n{GROUP}", "write 1e-6"),
        ("title: " + "[" * 100_000, "nesting depth"),
        ("#" * 5_000_000, "is larger than 4 MiB"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_named_with_its_place(course, spec, complaint):
    with pytest.raises(InputError) as caught:
        load(course, spec)
    assert complaint in str(caught.value) and "problem.yaml" in str(caught.value)


@pytest.mark.parametrize("text", ["NO", "010", "1:30", "1e-6", "null", "~", "2026-01-01", "0x10", "1.10"])
def test_an_input_stays_as_typed(course, text):
    assert load(course, GROUP.replace("input: x", f"input: {text}")).groups[0].tests[0].input == text


def test_units_defaults_and_anchors(course):
    problem = load(
        course,
        "limits: {time: 1500ms, memory: 1.5 GB}\ncompare: float\ntolerance: 1e-3\n"
        "groups:\n  - &a {name: a, points: 2.5, tests: [{input: x}]}\n  - {<<: *a, name: b}\n",
    )
    assert (problem.limits.time, problem.limits.memory, problem.limits.output) == (1.5, 3 * 2**29, 8 * 2**20)
    assert (problem.title, problem.tolerance, problem.max_score) == ("sum", 0.001, 5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_spec_saved_on_windows_reads_the_same(course, encoding):
    spec = SUM_SPEC.replace("Sum of", "Somme é")
    assert load(course, spec.replace("\n", "\r\n").encode(encoding)) == load(course, spec)


@REUSED_FOLDER
@given(st.text(st.characters(max_codepoint=0xD7FF), max_size=30))
def test_any_quoted_input_comes_back_unchanged(course, text):
    assert load(course, GROUP.replace("input: x", f"input: {json.dumps(text)}")).groups[0].tests[0].input == text


@REUSED_FOLDER
@given(st.integers(0, len(SUM_SPEC)), st.integers(0, 9), st.text(":-[]{}&*!|>'\"\n\t #a1\0<?", max_size=4))
def test_a_damaged_spec_is_read_or_refused_but_never_crashes(course, start, length, text):
    with contextlib.suppress(InputError):
        assert load(course, SUM_SPEC[:start] + text + SUM_SPEC[start + length :]).groups


def test_the_nearest_set_is_found_from_below(course, tmp_path):
    assert ProblemSet.nearest(course.root / "problems/sum/generators") == course.root
    assert ProblemSet.nearest(tmp_path) is None


def test_samples_come_in_natural_order(course):
    for name in ("10", "2"):
        course.write(f"testdata/sum/sample/{name}.in", "1 1\n")
    assert [sample.name for sample in ProblemSet.at(course.root).samples("sum")] == ["1", "2", "10"]
