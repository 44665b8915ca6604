"""A wrong call is the author's error, and never a student's zero."""

import pytest

from judge.model.errors import InputError, JudgeError
from tests.support.calls import library_problem, watch_builds
from tests.support.engine import write_files

REFERENCE = {"reference/lib.c": "int twice(int x) { return 2 * x; }"}
GOOD = 'printf("%d", twice(1));'


def test_the_reference_checks_and_answers_all_calls_with_one_build(rig, monkeypatch):
    library_problem(rig, "c", {"always": {GOOD: "2"}, "never": {GOOD.replace("1", "4"): None}}, REFERENCE)
    write_files(rig.root, {"testdata/lib/sample/1.in": GOOD.replace("1", "3")})
    built = watch_builds(rig, monkeypatch)
    assert [rig.bench.cache.blob(test.answer) for test in rig.suite("lib").tests] == [b"6", b"2", b"8"]
    rig.suite("lib")
    assert len(built) == 1


@pytest.mark.parametrize(
    ("language", "files", "call", "words"),
    [
        ("c", REFERENCE, "twise(1);", "twise is not defined"),
        ("c", REFERENCE, "twice(1;", r"a \) is missing"),
        ("c", {}, "twice(1 2);", "expected"),
        ("javascript", {}, "twice(1 2)", "does not parse"),
        ("javascript", {"reference/lib.js": "function twice() {}"}, "twise(1)", "twise is not defined"),
    ],
)
def test_a_wrong_call_is_told_with_its_line(rig, language, files, call, words):
    library_problem(rig, language, {"never": {"twice(1);": "", call: ""}}, files)
    with pytest.raises(InputError, match=rf"problem.yaml:7: .*{words}.*; correct the call"):
        rig.suite("lib")


def test_a_call_must_compile_under_the_students_flags(rig):
    calls = {"never": {"for (int i = 0; i < 1; i++) twice(i);": ""}}
    library_problem(rig, "c", calls, REFERENCE, "languages: {c: {flags: [-std=c89]}}")
    with pytest.raises(InputError, match="with the problem's flags"):
        rig.suite("lib")


def test_without_a_reference_the_author_is_warned_of_unknown_names(rig, monkeypatch):
    files = {"problems/lib/given/stats.h": "int twice(int);"}
    library_problem(rig, "c", {"never": {GOOD: "2", "twise(1);": ""}}, files, "languages: {c: {include: given}}")
    warnings = []
    monkeypatch.setattr(rig.bench, "warn", warnings.append)
    rig.suite("lib")
    (warning,) = warnings
    assert warning.line == 7
    assert "1 call could not be checked" in warning.message


def test_a_generators_wrong_call_is_a_judge_error(rig):
    spec = "library: stats\nallowed_languages: [c]\ngroups: [{name: a, points: 1, tests: [{generate: g.py}]}]"
    write_files(rig.root, {"problems/lib/problem.yaml": spec, "problems/lib/g.py": "print('twise(1);')", **REFERENCE})
    with pytest.raises(JudgeError, match=r"from g\.py\) is not a valid call"):
        rig.suite("lib")


def test_a_library_in_pascal_is_refused(rig):
    library_problem(rig, "pascal", {"never": {"writeln(1)": "1"}})
    with pytest.raises(InputError, match=r"problem.yaml:2: .*cannot be in Pascal"):
        rig.suite("lib")
