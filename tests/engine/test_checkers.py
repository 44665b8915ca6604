"""Checker programs under both protocols."""

import pytest

from judge.engine import checker
from judge.model.errors import InputError
from judge.model.run import Limits
from tests.support.command import SUM

WRONG = "print(0)"
SPEC = """\
compare: checker
checker: {checker}
protocol: {protocol}
groups:
  - {{name: whole, points: 40, tests: [{{input: "1 1\\n"}}, {{input: "4 7\\n"}}]}}
  - {{name: shares, points: 60, scoring: each, tests: [{{input: "1 2\\n"}}, {{input: "5 7\\n"}}]}}
"""
KATTIS = """\
import sys
given, answer, output = open(sys.argv[1]).read(), open(sys.argv[2]).read(), sys.stdin.read()
def tell(name, text):
    open(sys.argv[3] + name, "w").write(text)
"""
TESTLIB = "import sys\noutput, answer = open(sys.argv[2]).read(), open(sys.argv[3]).read()\n"


def use(course, source, protocol="kattis", filename="check.py", args=""):
    course.write(f"problems/sum/{filename}", source)
    course.spec(SPEC.format(checker=f"{filename} {args}", protocol=protocol))


def test_messages_for_staff_stay_apart_from_those_for_students(course, judge, tmp_path):
    body = 'tell("teammessage.txt", "too small"); tell("judgemessage.txt", "PRIVATE " + answer)\n'
    use(course, KATTIS + body + "sys.exit(42 if output == answer else 43)")
    first = judge.run(course, WRONG)["tests"][0]
    assert (first["verdict"], first["message"], first["staff_message"]) == ("WA", "too small", "PRIVATE 5")
    course.write(tmp_path / "class/s001/sum.py", WRONG)
    judge("-C", course.root, "grade", tmp_path / "class", "--out", tmp_path / "out", status=0)
    page = (tmp_path / "out/feedback/s001.html").read_text()
    assert "too small" in page
    assert "PRIVATE" not in page


def test_a_checker_gets_the_input_and_its_arguments(course, rig):
    body = "sys.exit(42 if int(output) == sum(map(int, given.split())) + int(sys.argv[4]) else 43)"
    use(course, KATTIS + body, args="1")
    assert rig.result("print(sum(map(int, input().split())) + 1)") == ("AC", 100)
    assert rig.result(SUM) == ("WA", 0)
    course.edit("problems/sum/problem.yaml", "scoring: each", "scoring: each, checker_args: '0'")
    assert rig.result(SUM) == ("WA", 60)


def test_equal_tests_with_other_arguments_do_not_share_a_stored_result(course, judge, tmp_path):
    course.write("problems/sum/check.py", "import sys\nsys.exit(int(sys.argv[4]))")
    course.spec("""\
        compare: checker
        checker: check.py 42
        groups:
          - {name: a, points: 1, tests: [{input: "1 1\\n"}]}
          - {name: b, points: 2, tests: [{input: "1 1\\n"}], checker_args: 43}
        """)
    course.write(tmp_path / "class/s001/sum.py", SUM)
    for _ in range(2):
        judge("-C", course.root, "grade", tmp_path / "class", "--out", tmp_path / "out", status=0)
        assert (tmp_path / "out/grades.csv").read_text().split()[-1].endswith(",1")


@pytest.mark.parametrize(
    ("protocol", "body", "score"),
    [
        ("kattis", 'tell("score_multiplier.txt", "0.25" if answer == "11\\n" else "0.5"); sys.exit(42)', 10 + 30),
        ("kattis", 'tell("score.txt", answer); sys.exit(42)', 2 + 3 + 12),
        ("testlib", 'sys.stderr.write("points " + answer.strip() + " nearly"); sys.exit(7)', 2 + 3 + 12),
    ],
)
def test_partial_scores_take_the_least_of_a_whole_group_and_add_up_in_shares(course, rig, protocol, body, score):
    use(course, (KATTIS if protocol == "kattis" else TESTLIB) + body, protocol)
    assert rig.result(SUM) == ("AC", score)


@pytest.mark.parametrize(("status", "verdict"), [(0, "AC"), (1, "WA"), (2, "PE"), (4, "PE"), (8, "PE")])
def test_testlib_statuses_and_its_words_are_for_staff(course, rig, status, verdict):
    use(course, TESTLIB + f'sys.stderr.write("expected " + answer); sys.exit({status})', "testlib")
    ruling = rig.run(SUM).tests[0].ruling
    assert (ruling.verdict, ruling.staff_message) == (verdict, "expected 5")
    assert "5" not in ruling.message


@pytest.mark.parametrize(
    ("protocol", "body", "cause"),
    [
        ("kattis", "sys.exit(0)", "must exit with 42"),
        ("kattis", "1 / 0", "ZeroDivisionError"),
        ("kattis", "import os; os.abort()", "SIGABRT"),
        ("kattis", "while True: pass", "CPU time"),
        ("kattis", "import time; time.sleep(99)", "wall time"),
        ("kattis", "while True: print('x' * 9999)", "printed more than"),
        ("kattis", "def (", "does not compile"),
        ("kattis", 'tell("judgeerror.txt", "bad answer file"); sys.exit(1)', "bad answer file"),
        ("kattis", 'tell("score.txt", "nan"); sys.exit(42)', "must be a number"),
        ("kattis", 'tell("score.txt", "-1"); sys.exit(42)', "must be a number"),
        ("kattis", 'tell("score.txt", ""); sys.exit(42)', "must be a number"),
        ("kattis", 'tell("score.txt", "31"); sys.exit(42)', "gave 31 points"),
        ("kattis", 'tell("score.txt", "1"); sys.exit(43)', "rejected the output and yet"),
        ("kattis", 'tell("score_multiplier.txt", "1.5"); sys.exit(42)', "at most 1"),
        ("kattis", 'tell("score.txt", "1"); tell("score_multiplier.txt", "1"); sys.exit(42)', "either"),
        ("kattis", 'tell("nextpass.in", "1"); sys.exit(42)', "second pass"),
        ("testlib", "sys.exit(3)", "exit status 3"),
        ("testlib", "sys.exit(42)", "exit status 42"),
        ("testlib", "sys.exit(7)", "must be a number"),
        ("testlib", "1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_broken_checker_is_a_judge_error_and_no_score(course, rig, monkeypatch, protocol, body, cause):
    if "time" in cause:
        monkeypatch.setattr(checker, "CHECKER_LIMITS", Limits(time=0.3))
    use(course, (KATTIS if protocol == "kattis" else TESTLIB) + body, protocol)
    report = rig.run(SUM)
    assert (report.verdict, report.score) == ("JE", None)
    assert cause in report.message


def test_a_zero_beside_a_rejection_is_a_rejection(course, rig):
    use(course, KATTIS + 'tell("score.txt", "0"); sys.exit(43)')
    assert rig.result(SUM) == ("WA", 0)


def test_a_student_cannot_pass_a_rejection_off_as_a_crash(course, rig):
    use(course, TESTLIB + 'sys.exit("found " + output)', "testlib")
    assert rig.result("print('Traceback (most recent call last):')") == ("WA", 0)


def test_the_checker_sees_raw_bytes_and_is_not_asked_about_a_crash(course, rig):
    use(course, "import sys\nsys.exit(43 if sys.stdin.buffer.read() == b'\\xff' else 1)")
    assert rig.result("import sys; sys.stdout.buffer.write(b'\\xff')") == ("WA", 0)
    assert rig.result("1 / 0") == ("RE", 0)


def test_a_checker_that_fails_on_output_without_its_prompt_leaves_the_verdict(course, rig):
    use(course, KATTIS + 'sys.exit(43 if "Enter" in output else 1)')
    assert rig.result('input("Enter two numbers: "); print(1)') == ("WA", 0)


CPP = """\
#include <cstdio>
#include "statuses.h"
int main(int, char** argv) {
    long want = 0, got = 1;
    if (std::fscanf(std::fopen(argv[ANSWER], "r"), "%ld", &want) != 1) return 3;
    return std::fscanf(OUTPUT, "%ld", &got) == 1 && got == want ? YES : NO;
}
"""


@pytest.mark.needs("g++")
@pytest.mark.parametrize(
    ("protocol", "values"), [("kattis", (2, "stdin", 42, 43)), ("testlib", (3, 'std::fopen(argv[2], "r")', 0, 1))]
)
def test_a_checker_in_cpp_with_a_header(course, rig, protocol, values):
    names = ("ANSWER", "OUTPUT", "YES", "NO")
    course.write("problems/sum/statuses.h", "".join(f"#define {n} {v}\n" for n, v in zip(names, values, strict=True)))
    use(course, CPP, protocol, "check.cpp")
    assert [rig.result(source) for source in (SUM, WRONG)] == [("AC", 100), ("WA", 0)]


@pytest.mark.parametrize(
    ("filename", "source"),
    [
        pytest.param("check.js", "null.x;", marks=pytest.mark.needs("node")),
        pytest.param(
            "Check.java",
            "class Check { public static void main(String[] a) { System.exit(a[9].length()); } }",
            marks=pytest.mark.needs("javac"),
        ),
        pytest.param(
            "check.pas", "var f: text; begin assign(f, 'absent'); reset(f) end.", marks=pytest.mark.needs("fpc")
        ),
    ],
)
def test_an_uncaught_exception_is_not_taken_for_a_testlib_verdict(course, rig, filename, source):
    use(course, source, "testlib", filename)
    report = rig.run(SUM)
    assert report.verdict == "JE"
    assert "ended with exit status" in report.message


@pytest.mark.parametrize(
    ("keys", "group", "complaint"),
    [
        ("", "checker_args: x,", "checker_args: has no checker"),
        ("interactor: x.py\ncompare: checker\nchecker: x.py", "", "checker: has nothing to read"),
        ("interactor: x.py\nfiles: {input: a.in}", "", "files: cannot be used with an interactor"),
        ("languages: {c: {include: x.py}}", "", "languages.c.include: there is no folder"),
    ],
)
def test_keys_that_cannot_work_together_are_refused(course, rig, keys, group, complaint):
    course.write("problems/sum/x.py", "")
    course.spec(f"{keys}\ngroups: [{{name: a, points: 1, {group} tests: [{{input: '1 1'}}]}}]")
    with pytest.raises(InputError, match=complaint):
        rig.suite()
