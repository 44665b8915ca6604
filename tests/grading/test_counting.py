"""Which of a student's attempts counts."""

from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from judge.grading.counting import HandedIn, standings
from judge.model.intake import Student
from judge.model.policy import Assignment, Late, Period, Policy

DUE = datetime(2026, 3, 1, 12, tzinfo=UTC)
POLICY = Policy(due=DUE, late=Late(10, Period(days=1), 50), closes=DUE + timedelta(days=4))


def standing(attempts, counts="best", slip_days=0):
    """Each attempt is its hours after the deadline, and its score."""
    handed_in = [
        HandedIn(id=number, time=DUE + timedelta(hours=hours), verdict="WA", score=score, max_score=100)
        for number, (hours, score) in enumerate(attempts)
    ]
    assignment = Assignment(name="hw", title="", problems=("sum",), policy=POLICY, counts=counts)
    return standings([assignment], slip_days, Student(id="s001"), {"sum": handed_in})["hw"]


def counting(*args, **options):
    return standing(*args, **options).counting["sum"].id


def test_a_late_attempt_that_gains_nothing_spends_no_slip_day():
    assert standing([(-1, 100), (1, 100)], slip_days=2).slip_days_after == 2
    assert standing([(-1, 90), (1, 100), (30, 100)], slip_days=2).slip_days_after == 1


def test_an_attempt_without_a_score_counts_only_while_it_could_win():
    assert counting([(-2, 90), (-1, None)]) == 1
    assert counting([(-2, 100), (-1, None)]) == 0
    assert counting([(-2, 95), (1, None)]) == 0


@given(st.lists(st.tuples(st.integers(-30, 130), st.sampled_from([0, 50, 80, 90, 100])), min_size=1, max_size=8))
def test_the_best_earns_most_and_the_last_came_before_closing(attempts):
    attempts.sort()
    earned = [0 if hours > 96 else score * (10 - max(0, -(-hours // 24))) for hours, score in attempts]
    assert earned[counting(attempts)] == max(earned)
    taken = [number for number, (hours, _) in enumerate(attempts) if hours <= 96]
    assert counting(attempts, "last") == max(taken, default=len(attempts) - 1)
