"""Lateness across clock changes."""

import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from judge.course.policy import load_policy
from judge.grading.lateness import late_penalty
from judge.model.errors import InputError
from judge.model.intake import Submission

CHANGES = {
    "America/New_York": ("2026-03-08", "2026-11-01"),
    "Europe/Berlin": ("2026-03-29", "2026-10-25"),
    "Australia/Lord_Howe": ("2026-04-05", "2026-10-04"),  # by half an hour
    "Asia/Kolkata": ("2026-03-08",),
}


def policy(tmp_path, due, more="", zone="America/New_York", per="1d"):
    (tmp_path / "policy.yaml").write_text(f"due: {due}\nzone: {zone}\nlate: {{penalty: 1%, per: {per}}}\n{more}")
    return load_policy(tmp_path / "policy.yaml", ["sum"])


def penalty(rules, time, **more):
    work = Submission(student="s", problem="sum", path="p", program=None, time=datetime.fromisoformat(time), **more)
    return late_penalty(rules, work, ["s"])


@pytest.mark.parametrize(
    ("due", "more", "time", "percent"),
    [
        ("2026-10-31 23:59", "", "2026-11-01 23:30", 1),
        ("2026-10-31 23:59", "", "2026-11-02 04:30Z", 1),
        ("2026-10-31 23:59", "", "2026-11-02 00:00", 2),
        ("2026-03-07 23:59", "", "2026-03-09 00:30", 2),
        ("2026-10-31 23:59", "grace: 1d", "2026-11-01 23:30", 0),
        ("2026-10-31 23:59", "grace: 24h", "2026-11-01 23:30", 1),
        ("2026-10-31 23:59", "extensions: {s: 1 Day}", "2026-11-01 23:30", 0),
        ("2026-10-31 23:59", "extensions: {s: 24h}", "2026-11-01 23:30", 1),
        ("2026-03-07 23:59", "extensions: {s: 24h}", "2026-03-09 00:30", 0),
        ("2026-11-01 01:30-04:00", "", "2026-11-01 01:10-05:00", 1),
        ("2026/03/02", "", "2026-03-02 23:00", 0),
        ("2026-03-02-05:00", "", "2026-03-02 23:00", 0),
        ("2026-03-02", "extensions: {s: 9999-12-31}\ngrace: 2d", "2026-05-02 23:00", 0),
    ],
)
def test_days_follow_the_calendar_and_hours_do_not(tmp_path, due, more, time, percent):
    found = penalty(policy(tmp_path, due, more), time)
    assert (found.percent, found.guesses) == (percent, ())


def test_the_words_agree_with_the_penalty(tmp_path):
    assert "24 hours 31 minutes late: 1%" in penalty(policy(tmp_path, "2026-10-31"), "2026-11-01 23:30").words
    assert "1 day 31 minutes late: 2%" in penalty(policy(tmp_path, "2026-03-07"), "2026-03-09 00:30").words


@pytest.mark.parametrize(
    ("due", "more", "complaint"),
    [
        ("2026-03-08 02:30", "", ":1: due: 2026-03-08 02:30 does not exist"),
        ("2026-11-01 01:30", "", "write 2026-11-01 01:30-04:00 for the first, or 2026-11-01 01:30-05:00"),
        ("2026-10-30 01:30", "extensions: {s: 2d}", ":4: extensions.s: 2026-11-01 01:30 comes twice"),
        ("2026-03-01", "extensions: {s: 2026-03-08 02:00}", ":4: extensions.s: 2026-03-08 02:00 does not exist"),
        ("2026-03-02", "extensions:\n  s: 2026-02-03", r":5: extensions.s: 2026-02-03 .* is earlier than due"),
        ("2026-11-01 01:10-05:00", "extensions: {s: 2026-11-01 01:30-04:00}", "is earlier than due"),
        ("2026-03-02", "extensions: {s: -2d}", "cannot use '-2d'"),
    ],
)
def test_an_impossible_deadline_is_refused(tmp_path, due, more, complaint):
    with pytest.raises(InputError, match=complaint):
        policy(tmp_path, due, more)


@pytest.mark.parametrize(
    ("due", "time", "percent", "told"),
    [
        ("2026-11-01 01:45-04:00", "2026-11-01 01:30", 0, True),
        ("2026-10-31 01:30", "2026-11-01 01:10-05:00", 1, True),
        ("2026-03-07 02:30", "2026-03-08 03:10", 1, True),
        ("2026-10-31 23:59", "2026-11-01 01:30", 1, False),
    ],
)
def test_a_doubtful_time_is_told_where_it_matters(tmp_path, due, time, percent, told):
    found = penalty(policy(tmp_path, due), time)
    assert (found.percent, bool(found.guesses)) == (percent, told)


def test_of_two_extensions_the_later_counts_and_is_told(tmp_path):
    rules = policy(tmp_path, "2026-03-02", "extensions: {s: 1d}")
    found = penalty(rules, "2026-03-04 12:00", extension=datetime(2026, 3, 5))
    assert found.percent == 0 and "the later counted" in found.guesses[0].what


def test_an_earlier_date_in_the_lms_does_not_count_and_is_told(tmp_path):
    found = penalty(policy(tmp_path, "2026-03-02"), "2026-03-02 12:00", extension=datetime(2026, 3, 1))
    assert found.percent == 0 and "in the LMS" in found.guesses[0].what


def naive_after(start, number, unit, zone):
    """Lets time pass in quarters of an hour, until the wall clock or the stopwatch shows enough."""
    wanted = start.astimezone(zone).replace(tzinfo=None) + timedelta(days=number)
    now = start
    if unit == "h":
        return start + timedelta(hours=number)
    while now.astimezone(zone).replace(tzinfo=None) < wanted:
        now += timedelta(minutes=15)
    return now


def test_lateness_agrees_with_a_naive_calculation(tmp_path):
    rng = random.Random(1)
    for _ in range(300):
        name = rng.choice(list(CHANGES))
        zone = ZoneInfo(name)
        # Whole days after these hours never end within a clock change, which the tests above cover.
        due = datetime.fromisoformat(rng.choice(CHANGES[name])) - timedelta(days=rng.randrange(4))
        due = due.replace(hour=rng.choice((6, 12, 22)))
        extension, grace = (rng.choice(((0, "h"), (1, "d"), (2, "d"), (24, "h"))) for _ in range(2))
        per = rng.choice(((1, "d"), (2, "d"), (24, "h"), (5, "h")))
        more = "grace: {}{}\nextensions: {{s: {}{}}}".format(*grace, *extension)
        rules = policy(tmp_path, due, more, name, "{}{}".format(*per))

        deadline = naive_after(due.replace(tzinfo=zone).astimezone(UTC), *extension, zone)
        time = deadline + timedelta(days=rng.randrange(5), minutes=rng.randrange(-6, 7) * 15, seconds=rng.randrange(2))
        periods = 0
        if time > naive_after(deadline, *grace, zone):
            end = deadline
            while end < time:
                end = naive_after(end, *per, zone)
                periods += 1
        assert penalty(rules, time.isoformat()).percent == periods, (rules, time)
