"""Tests that students may see, on their pages."""

import re

import pytest
from msgspec.structs import replace

from judge.course.public import Public
from judge.feedback.setup import TestSetup as Setup
from judge.languages.catalog import Catalog
from judge.model.problem import Kind
from judge.model.report import Counterexample, Evidence, Ruling, Verdict
from judge.service.reports import write_reports
from tests.support.grades import MAZE, graded, hidden, report, student, text_of, write

SPEC = """\
groups:
  - name: open
    points: 10
    scoring: each
    show: always
    tests:
      - {name: small numbers, input: "1 2\\n"}
      - {name: large numbers, input: "4000 1\\n"}
      - {name: a negative, input: "-1 2\\n"}
      - {name: with files, input: "1 1\\n", args: [in.txt, a b], given: {in.txt: a.txt}, writes: {out.txt: b.txt}}
  - name: later
    points: 10
    show: after_due
    tests:
      - {name: LATER name, input: "777001 1\\n", args: [LATER], given: {LATER.txt: a.txt}}
  - name: never
    points: 10
    tests:
      - {name: NEVER name, input: "888001 1\\n"}
"""
WRONG = "a, b = map(int, input().split())\nassert a > 0\nprint((a + b) % 1000)\n"


def test_a_page_shows_open_tests_and_waits_with_those_for_after_the_deadline(room):
    room.course.spec(SPEC)
    room.course.write("problems/sum/a.txt", "given text\n")
    room.course.write("problems/sum/b.txt", "wanted text\n")
    room.course.write("policy.yaml", "due: 2099-01-01 12:00\ncloses: 2099-01-02 12:00\nzone: UTC\n")
    room.hand_in(s001=WRONG, s002=WRONG)
    room.grade()
    page = room.out / "feedback/s001.html"
    assert not re.search(rb"LATER|NEVER|77700|88800", page.read_bytes())
    text = text_of(page)
    assert "will be shown later" in text
    assert "accepted small numbers 1 2 wrong answer large numbers" in text
    assert "Input 4000 1 Expected output 4001 Your output 1" in text
    assert text.count("AssertionError") == 1
    for part in ("Argumentsin.txt 'a b'", "Given file in.txt given text", "Expected in the file out.txt wanted text"):
        assert part in text
    assert "open/02 (large numbers)" in text_of(room.out / "index.html")

    room.course.edit("policy.yaml", "2099", "2020")
    assert "0 run" in room.grade().stdout
    assert "LATER name" in text_of(page) and "777002" in text_of(page)
    assert "will be shown later" not in text_of(page)
    assert not re.search(rb"NEVER|88800", page.read_bytes())


def page_of(tmp_path, tests, setup, counterexample=None, **spec):
    """The page of a student with these results in the shown group `large`."""
    groups = (MAZE.groups[0], replace(MAZE.groups[1], show="always"))
    result = report(Verdict.WA, tests=(hidden("small/1", Verdict.OLE), *tests))
    grades = graded(
        student("s1", result, counterexample=counterexample), problems=(replace(MAZE, groups=groups, **spec),)
    )
    setups = {("maze", test.name): setup for test in tests}
    return write_reports(grades, tmp_path, Catalog.load(None), None, Public(("maze",), ()), setups)["s1"]


def failed(evidence, number=1):
    return replace(hidden("large/1", Verdict.WA), name=f"large/{number}", ruling=Ruling(Verdict.WA), evidence=evidence)


@pytest.mark.parametrize(("kind", "heading"), [(None, "Call"), (Kind.UNIT, "Test")])
def test_a_librarys_page_speaks_of_calls_and_marks_no_value(tmp_path, kind, heading):
    evidence = Evidence("f([1])", "[0.3, 1]", "[0.30000001, 2]", "ValueError")
    found = Counterexample(verdict=Verdict.WA, message="", evidence=evidence)
    page = page_of(
        tmp_path, [failed(evidence)], Setup(kind=kind, args="unittest" if kind else ""), found, library="maze"
    )
    assert f"{heading} f([1]) Expected" in text_of(page) and "A call that your code gets wrong" in text_of(page)
    assert not re.search("(?i)input|output|unittest", text_of(page))
    assert 'class="differs"' not in page.read_text() and "SECRET" not in page.read_text()


def test_output_that_is_not_compared_is_not_marked(tmp_path):
    setup = Setup(compares_output=False, matches="(?i)usage", exit=2, args="-h")
    page = page_of(tmp_path, [failed(Evidence("", "", "Usage\n", ""))], setup)
    assert "(?i)usage" in text_of(page) and "must be 2" in text_of(page)
    assert "Expected output" not in text_of(page) and 'class="differs"' not in page.read_text()


def test_only_the_first_of_many_failures_are_shown_in_full(tmp_path):
    tests = [failed(Evidence("1\n", "2\n", "3\n", ""), number) for number in range(50)]
    text = text_of(page_of(tmp_path, tests, Setup()))
    assert text.count("Expected output") == 20 and "Test 49" in text


def test_an_accepted_find_of_the_audit_is_shown_as_a_lower_score(tmp_path):
    found = Counterexample(verdict=Verdict.AC, message="it earns 50%", evidence=Evidence("1", "2", "3", ""))
    write(graded(student("s1", report(Verdict.AC), audit=found)), tmp_path)
    assert "maze: 1 student lower score than the reference" in text_of(tmp_path / "index.html")
