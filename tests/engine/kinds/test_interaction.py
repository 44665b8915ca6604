"""Interactive problems: the blame goes by cause, and never by which side ended first."""

import pytest

from judge.engine.contestant import Contestant
from judge.engine.kinds import interaction
from judge.model.run import Limits

SPEC = """\
interactor: talk.py
limits: {time: 400ms}
groups: [{name: a, points: 10, tests: [{input: "20\\n"}]}]
"""
# It says a number, and wants it back doubled.
TALK = """\
import sys
number = int(open(sys.argv[1]).read().split()[0])
print(number, flush=True)
if sys.stdin.readline().strip() != str(2 * number):
    print("wrong", flush=True)
    sys.exit(43)
print("right", flush=True)
sys.exit(43 if sys.stdin.read().strip() else 42)
"""
RIGHT = "print(2 * int(input()), flush=True)\n"
WRONG = "print(1, flush=True)\n"


@pytest.fixture(autouse=True)
def interactive(course):
    course.spec(SPEC)
    course.write("problems/sum/talk.py", TALK)
    for name in ("1.in", "1.ans"):
        (course.root / "testdata/sum/sample" / name).unlink()
    (course.root / "reference/sum.py").unlink()


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        (RIGHT + "input()", "AC"),
        (RIGHT, "AC"),  # it is gone when the interactor writes
        (RIGHT + "print('more')", "WA"),
        (RIGHT + "input(); 1 / 0", "RE"),
        (RIGHT + "import os; os.close(1)\nwhile True: pass", "TLE"),
        ("", "WA"),
        ("1 / 0", "RE"),
        ("print(4, end='', flush=True); 1 / 0", "RE"),
        ("while True: pass", "TLE"),
        ("x = b'x' * 2**29", "MLE"),
        (WRONG + "while True: pass", "WA"),
        (WRONG + "while True: print('x' * 9999)", "WA"),
        (WRONG + "import os; os.abort()", "WA"),
    ],
)
def test_verdicts(course, rig, source, verdict):
    if verdict == "MLE":  # a slow machine takes long to fill that much memory
        course.spec(SPEC.replace("400ms", "10s"))
    assert rig.result(source) == (verdict, 10 if verdict == "AC" else 0)


@pytest.mark.parametrize(
    ("source", "verdict", "times"),
    [
        (WRONG + "input(); input(); input()", "WA", 100),
        (WRONG + "import os; os._exit(1)", "WA", 30),
        ("1 / 0", "RE", 30),
    ],
)
def test_the_verdict_is_the_same_every_time(rig, source, verdict, times):
    contestant = Contestant(rig.bench, rig.suite(), rig.program(source))
    assert {contestant.attempt(b"20\n", b"").ruling.verdict for _ in range(times)} == {verdict}


def test_a_slow_interactor_still_rejects_first_and_costs_the_submission_nothing(course, rig):
    course.edit("problems/sum/talk.py", "\nif ", "\nimport time\nwhile time.process_time() < 0.7: pass\nif ")
    assert rig.result(WRONG + "1 / 0") == ("WA", 0)
    assert rig.result(RIGHT + "input()") == ("AC", 10)


def test_a_forgotten_flush_is_named(rig):
    ruling = (
        rig.run("import os\nout = os.fdopen(1, 'w'); out.write('40\\n'); os.read(0, 9); os.read(0, 9)").tests[0].ruling
    )
    assert ruling.verdict == "TLE"
    assert "flush" in ruling.message


@pytest.mark.parametrize("talk", ["1 / 0", "raise SystemExit(0)", "while True: pass", "import time; time.sleep(99)"])
def test_a_broken_interactor_is_a_judge_error_though_the_submission_fails_too(course, rig, monkeypatch, talk):
    monkeypatch.setattr(interaction, "CHECKER_LIMITS", Limits(time=0.1))
    course.write("problems/sum/talk.py", talk)
    report = rig.run(RIGHT)
    assert (report.verdict, report.score) == ("JE", None)
    assert "interactor talk.py" in report.message


def test_an_interactor_that_trips_over_a_crashed_submission_is_not_blamed(course, rig):
    course.write("problems/sum/talk.py", "int(input()); raise SystemExit(42)")
    assert rig.result("1 / 0") == ("RE", 0)


def test_the_interactors_files_are_not_shown_or_within_reach(course, rig):
    course.write("testdata/sum/sample/1.in", "21 PRIVATE\n")
    report = rig.run("import os; raise ValueError(os.listdir())")
    assert report.tests[0].evidence.error.endswith("ValueError: []")
    assert "PRIVATE" not in repr(report)


def test_a_testlib_interactor_hands_its_log_to_the_checker(course, rig):
    course.spec(SPEC + "protocol: testlib\ncompare: checker\nchecker: check.py\n")
    course.write("problems/sum/talk.py", "import sys\nprint(20, flush=True)\nopen(sys.argv[2], 'w').write(input())")
    course.write("problems/sum/check.py", "import sys\nsys.exit(0 if open(sys.argv[2]).read() == '40' else 1)")
    assert [rig.result(source) for source in (RIGHT, WRONG)] == [("AC", 10), ("WA", 0)]


@pytest.mark.needs("gcc")
def test_an_interactor_in_c_survives_a_closed_pipe_and_gives_a_score(course, rig):
    course.spec(SPEC.replace("talk.py", "talk.c"))
    source = """\
        #include <stdio.h>
        int main(void) {
            int n, i;
            if (scanf("%d", &n) != 1 || getchar() != '\\n' || getchar() != EOF) return 43;
            for (i = 0; i < 300000; i++) puts("nobody reads this");
            fprintf(fopen("feedback/score.txt", "w"), "%d", n);
            return 42;
        }
        """
    course.write("problems/sum/talk.c", source)
    assert rig.result("print(7)") == ("AC", 7)
