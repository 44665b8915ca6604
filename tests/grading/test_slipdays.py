"""Lateness and slip days over whole terms, against a naive calculation."""

import random
from datetime import datetime, timedelta

import pytest

from judge.course.coursefile import Course
from judge.course.public import what_is_public
from judge.grading.lateness import late_penalty
from judge.grading.slipdays import SlipLedger
from judge.model.grades import SlipDays, StudentSummary
from judge.model.intake import Student, Submission
from judge.model.policy import Assignment, Late, Period, Policy
from judge.service.termfolder import TermFolder
from tests.support.terms import expected_grades, grade_homework, random_term, write_course

DUE = datetime.fromisoformat("2026-02-08 12:00Z")
LATE = Policy(due=DUE, late=Late(10, Period(days=1), 100))


def outcome(grades):
    return {
        grade.student.aliases[0]: ([mark.score for mark in grade.marks], grade.slip_days) for grade in grades.students
    }


@pytest.mark.parametrize("seed", range(40))
def test_a_term_agrees_with_a_naive_calculation(tmp_path, seed):
    term = random_term(seed)
    course, expected = write_course(term, tmp_path), expected_grades(term)
    for homework in term.homework:
        for student, (scores, slip_days) in outcome(grade_homework(term, homework, course, tmp_path)).items():
            wanted = expected[homework.name, student]
            assert scores == pytest.approx(list(wanted.scores.values())), (homework.name, student)
            if term.slip_days:
                assert (slip_days.used, slip_days.left) == (wanted.used, wanted.left)
        for (_, problem), (when, _) in homework.work.items():
            taken = [s for s in term.students if homework.work.get((s, problem), [None])[0] == when]
            if any(expected[homework.name, student].scores[problem] for student in taken):
                assert problem not in what_is_public(course, when).closed


@pytest.mark.parametrize("seed", range(15))
def test_grading_out_of_order_never_guesses_and_names_just_what_is_out_of_date(tmp_path, seed):
    term = random_term(seed)
    term.slip_days = term.slip_days or 2
    course, expected = write_course(term, tmp_path), expected_grades(term)
    first = {}
    for homework in random.Random(seed).sample(term.homework, len(term.homework)):
        first[homework.name] = outcome(grade_homework(term, homework, course, tmp_path))
        for student, (scores, slip_days) in first[homework.name].items():
            wanted = expected[homework.name, student]
            for score, right in zip(scores, wanted.scores.values(), strict=True):
                assert score is None or score == pytest.approx(right)
            assert slip_days.used in (None, wanted.used) and slip_days.left in (None, wanted.left)

    named = TermFolder(tmp_path, course).out_of_date(after=course.assignments[0])
    again = {homework.name: outcome(grade_homework(term, homework, course, tmp_path)) for homework in term.homework}
    assert named == [name for name in again if again[name] != first[name]]


def stored(id_, days, **more):
    return StudentSummary(
        id=id_, total=0, max_total=0, slip_days=SlipDays(used=days, left=0, days_late=(days,)), **more
    )


@pytest.mark.parametrize(
    ("student", "left"),
    [
        (Student(id="S001"), {2}),
        (Student(id="77", aliases=("s002@example.edu",)), {1}),
        (Student(id="s001", name="B", aliases=("s002@example.edu",)), {1}),  # the LMS gave the id to another
        (Student(id="78", name="B"), {1, 3}),
        (Student(id="79", name="C"), {3}),
    ],
)
def test_a_student_is_found_by_id_or_alias_and_never_by_name_alone(student, left):
    first, second = (Assignment(name=name, title="", problems=(), policy=LATE) for name in ("hw1", "hw2"))
    course = Course(title="", order=(), assignments=(first, second), slip_days=3)
    earlier = [stored("s001", 1, name="A"), stored("12", 2, name="B", aliases=("s002@example.edu",))]
    assert SlipLedger(course, {"hw1": earlier}).left_for(second, student) == left


@pytest.mark.parametrize(
    ("policy", "left", "cost", "guess"),
    [
        (LATE, 2, (1, 0), "one slip day was taken"),
        (LATE, 0, (0, 10), "the smallest penalty was taken"),
        (Policy(due=DUE), 1, (1, 0), "one slip day was taken"),
        (Policy(due=DUE, grace=Period(seconds=60)), 0, (0, 0), "within the grace period"),
        (Policy(due=DUE, closes=DUE + timedelta(1)), 0, (0, 0), "gives no time"),
    ],
)
def test_late_work_without_a_time_costs_the_least_and_is_reviewed(policy, left, cost, guess):
    penalty = late_penalty(policy, Submission(student="s", problem="p", path="", program=None, late=True), [], left)
    assert penalty.cost == cost and guess in penalty.guesses[0].what


def test_a_number_that_another_student_had_is_no_proof():
    first, second = (Assignment(name=name, title="", problems=(), policy=LATE) for name in ("hw1", "hw2"))
    course = Course(title="", order=(), assignments=(first, second), slip_days=3)
    ledger = SlipLedger(course, {"hw1": [stored("12", 2, name="Student One")]})
    assert ledger.left_for(second, Student(id="12", name="One, Student")) == {1}
    assert ledger.left_for(second, Student(id="12", name="Student Two")) == {1, 3}
