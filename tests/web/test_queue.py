"""The order in which jobs are done."""

from hypothesis import given
from hypothesis import strategies as st

from judge.web.attempts import queue as module
from judge.web.attempts.queue import FairQueue, Lane, Ticket


def filled(slots, *jobs):
    """Each job is an owner, or an owner and a lane."""
    queue = FairQueue(slots)
    for number, job in enumerate(jobs):
        owner, lane = job if isinstance(job, tuple) else (job, Lane.VERDICT)
        queue.add(Ticket(job=number, attempt=number, owner=owner, lane=lane))
    return queue


def drained(queue, count):
    order = []
    for _ in range(count):
        order.append(queue.take())
        queue.finish(order[-1])
    return order


def test_a_flood_delays_another_student_by_one_turn():
    assert [ticket.owner for ticket in drained(filled(1, 1, 1, 1, 2, 3, 2), 6)] == [1, 2, 3, 1, 2, 1]


def test_verdicts_go_before_retries_counterexamples_and_regrades():
    queue = filled(1, (1, Lane.REGRADE), (1, Lane.SEARCH), (1, Lane.RETRY), 2, 1)
    assert [ticket.job for ticket in drained(queue, 5)] == [3, 4, 2, 1, 0]


def test_a_slow_verdict_gives_up_its_slot_but_not_to_its_owner(monkeypatch):
    monkeypatch.setattr(module, "SLOW_SECONDS", 0.01)
    queue = filled(1, 1, 1, 2)
    assert [queue.take().owner, queue.take().owner] == [1, 2]


@given(st.lists(st.integers(1, 4), min_size=1, max_size=12))
def test_the_place_that_is_shown_is_the_order_in_which_jobs_start(owners):
    queue = filled(1, *owners)
    places = {attempt: queue.place(owner, attempt) for attempt, owner in enumerate(owners)}
    assert [places[ticket.attempt] for ticket in drained(queue, len(owners))] == list(range(1, len(owners) + 1))
