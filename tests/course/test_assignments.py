from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from judge.course.coursefile import load_course
from judge.course.layout import ProblemSet
from judge.course.public import what_is_public
from judge.course.typedtime import parse_moment
from judge.model.errors import InputError
from judge.model.grades import show_time

TERM = """\
zone: Europe/Lisbon
slip_days: 2
assignments:
  hw2:
    problems: [mean]
    release: 9 Feb 2026
    due: 2026-02-15 23:59
    late: {penalty: 10%}
  hw1:
    problems: [sum]
    release: 2026-02-01 09:00
    due: 2026-02-08 23:59
    rubric: {style: 10}
"""
SPEC = """\
groups:
  - {name: open, points: 1, show: always, tests: [{input: a}]}
  - {name: later, points: 1, show: after_due, tests: [{input: b}]}
  - {name: secret, points: 1, tests: [{input: c}]}
"""


@pytest.fixture
def load(course):
    def loaded(text):
        for name in ("sum", "mean", "extra"):
            course.write(f"problems/{name}/problem.yaml", SPEC)
        course.write("course.yaml", text)
        return load_course(ProblemSet.at(course.root))

    return loaded


def at(text):
    return datetime.fromisoformat(f"{text}Z")


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        *(
            (text, "2026-02-08 23:59:59")
            for text in (
                "8 Feb 2026 23:59",
                "February 8, 2026 11:59 PM",
                "Sunday, Feb. 8th, 2026 at 11:59p.m.",
                "11:59pm on the 8th of February 2026",
                "2026-02-08",
                "2026/2/8",
                "20260208",
                "2026-02-08 24:00",
                "2026-02-08T23:59Z",
                "8-Feb-2026 23h59",
                "2026-02-08 23.59",
                "2026-02-08 23:59 Europe/Lisbon (UTC+00:00)",
            )
        ),
        ("2026-02-08 9:00", "2026-02-08 09:00:00"),
        ("8 feb 2026 5pm", "2026-02-08 17:00:00"),
        ("8 feb 2026 noon", "2026-02-08 12:00:00"),
        ("8 feb 2026 12:30 AM", "2026-02-08 00:30:00"),
        ("13/02/2026 10:00", "2026-02-13 10:00:00"),
        ("13.02.2026 10:00", "2026-02-13 10:00:00"),
        ("2/13/2026 10:00:30", "2026-02-13 10:00:30"),
        ("2026-02-08 10:00 -0530", "2026-02-08 15:30:00"),
        ("2026-02-08 10:00+01", "2026-02-08 09:00:00"),
        ("2026-02-08T10:00:00.000Z", "2026-02-08 10:00:00"),
        ("20260208T1000", "2026-02-08 10:00:00"),
        ("2026-02-08-01:00", "2026-02-09 00:59:59"),
        ("8 Feb 2026 10:00 UTC+1", "2026-02-08 09:00:00"),
        ("8 Feb 2026 10:00 America/New_York", "2026-02-08 15:00:00"),
    ],
)
def test_times_are_read_as_people_type_them(text, meant):
    assert f"{parse_moment(text, ZoneInfo('Europe/Lisbon')):%F %T}" == meant


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("03/04/2026", "write 2026-03-04 or 2026-04-03"),
        ("3.4.2026 10:00", "either way round"),
        ("8 Feb 23:59", "give the year"),
        ("8/2/26", "give the year"),
        ("Monday 8 Feb 2026", "is a Sunday"),
        ("8 Feb 2026 midnight", "00:00 or 23:59"),
        ("8 Feb 2026 10:00 CST", "several zones"),
        ("8 Feb 2026 13:00 AM", "from 1 to 12"),
        *((text, "write a time such as") for text in ("30 Feb 2026", "8 Feb 2026 25:00", "8 Feb 2026 9", "", "9" * 30)),
        ("8 Feb 2026 10:00 or 11:00", "write a time such as"),
    ],
)
def test_an_unclear_time_is_refused(text, fix):
    with pytest.raises(InputError, match=fix):
        parse_moment(text, ZoneInfo("Europe/Lisbon"))


def test_counterexamples_are_held_back_by_the_course_or_the_assignment(load):
    assert [item.holds_counterexamples for item in load(TERM).assignments] == [False, False]
    text = "counterexamples: after_due\n" + TERM.replace("rubric:", "counterexamples: always\n    rubric:")
    assert [item.holds_counterexamples for item in load(text).assignments] == [False, True]


def test_assignments_are_resolved_and_ordered_by_due_time(load):
    first, second = load(TERM.replace("slip_days: 2", "grace: 5min")).assignments
    assert (first.name, first.title, first.rubric, first.counts) == ("hw1", "hw1", {"style": 10}, "best")
    assert first.closes == first.due and second.closes is None
    assert show_time(second.release) == "2026-02-09 00:00 Europe/Lisbon (UTC+00:00)"
    assert first.policy.grace.seconds == second.policy.grace.seconds == 300


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("[sum]", "[sun]", ":10: assignments.hw1.problems[0]: there is no problem sun; did you mean sum?"),
        ("[sum]", "[sum, mean]", ":10: assignments.hw1.problems[1]: mean is already in the assignment hw2; keep"),
        ("[sum]", "[sum, sum]", "sum is listed twice"),
        ("2026-02-08", "2026-01-08", ":12: assignments.hw1.due: 2026-01-08 23:59 Europe/Lisbon (UTC+00:00) is before"),
        ("2026-02-08 23:59", "29 March 2026 1:30 AM", ":12: assignments.hw1.due: 2026-03-29 01:30 does not exist"),
        ("style", "Mean", ":13: assignments.hw1.rubric.Mean: is already the name of a problem; give"),
        ("style", "total", "is already the name of a column"),
        ("{style: 10}", "[style]", "give each item its points"),
        ("rubric: {style: 10}", "closes: 2026-02-07", ":13: assignments.hw1.closes: 2026-02-07 23:59"),
        ("rubric: {style: 10}", "weights: {mean: 2}", "is no problem of this assignment"),
        *(("hw1", name, ":9: assignments.") for name in ("a/b", "..", "con", "total", "HW2", "index.html")),
        ("zone: Europe/Lisbon", "", "has no time zone; add 'zone:"),
        ("slip_days: 2", "slip_days: -1", ":2: slip_days: must be at least 0"),
    ],
)
def test_a_wrong_assignment_is_named(load, old, new, complaint):
    with pytest.raises(InputError) as caught:
        load(TERM.replace(old, new))
    assert complaint in str(caught.value)


def test_an_assignment_is_withheld_until_its_release(load):
    term = load(TERM)
    before, after = (what_is_public(term, at(time)) for time in ("2026-02-01 08:59:59", "2026-02-01 09:00"))
    assert (before.problems, before.withheld, before.assignments) == (("extra",), ("mean", "sum"), ())
    assert (after.problems, after.assignments) == (("extra", "sum"), term.assignments[:1])
    assert (before.upcoming.release, after.upcoming.release) == (at("2026-02-01 09:00"), at("2026-02-09 00:00"))
    assert what_is_public(term, at("2026-01-01 00:00"), with_drafts=True).withheld == ()


def shown(course, term, time, problem="sum", **more):
    public, spec = what_is_public(term, at(time), **more), ProblemSet.at(course.root).problem(problem)
    return [group for group in ("sample", "open", "later", "secret") if public.shows_tests(spec, group)]


@pytest.mark.parametrize(
    ("keys", "granted", "last_day"),
    [
        ([], [], 10),
        (["grace: 3d"], [], 11),
        (["extensions: {s1: 3d}"], [], 13),
        ([], [datetime.fromisoformat("2026-02-20 23:59:59")], 22),
        (["closes: 2026-02-09"], [], 9),
        (["late: {penalty: 5%}", "closes: 7d"], [], 15),
        (["closes: 2026-02-09", "extensions: {s1: 2026-02-17}"], [], 17),
    ],
)
def test_tests_appear_once_nobody_can_hand_in(course, load, keys, granted, last_day):
    term = load(TERM + "".join(f"    {key}\n" for key in keys))
    assert shown(course, term, f"2026-02-{last_day:02} 23:59:59.9", granted=granted) == ["sample", "open"]
    assert shown(course, term, f"2026-02-{last_day + 1:02} 00:00", granted=granted) == ["sample", "open", "later"]


@pytest.mark.parametrize("problem", ["mean", "extra"])
def test_tests_never_appear_where_work_is_always_taken(course, load, problem):
    assert "later" not in shown(course, load(TERM), "2099-01-01 00:00", problem)


@pytest.mark.parametrize(
    ("more", "appears"),
    [("", True), ("late: {penalty: 5%}", False), ("late: {penalty: 5%}\ncloses: 2d", True), ("oops: 1", False)],
)
def test_without_assignments_policy_yaml_decides(course, load, more, appears):
    course.write("policy.yaml", f"due: 2026-02-08 12:00Z\n{more}")
    assert ("later" in shown(course, load(""), "2026-03-01 00:00")) == appears
    assert "later" not in shown(course, load(""), "2026-02-08 12:00")
