from datetime import datetime

import pytest

from judge.course.policy import load_policy
from judge.grading.lateness import late_penalty
from judge.grading.overrides import load_overrides
from judge.model.errors import InputError
from judge.model.intake import Submission

POLICY = """\
due: 2026-03-28 18:00
zone: Europe/Berlin
grace: 15min
late: {penalty: 10%, per: 1d, cap: 25%}
extensions:
  001: 2026-04-02
  s002@example.edu: 2 days
"""


def policy(tmp_path, text):
    (tmp_path / "policy.yaml").write_text(text)
    return load_policy(tmp_path / "policy.yaml", ["sum"])


def work(time=None, late=False):
    when = time and datetime.fromisoformat(time)
    return Submission(student="s", problem="sum", path="p", program=None, time=when, late=late)


@pytest.mark.parametrize(
    ("time", "keys", "percent"),
    [
        ("2026-03-28 18:15:00", [], 0),
        ("2026-03-28 18:15:01", [], 10),
        ("2026-03-28 17:10:00+00:00", [], 0),
        ("2026-03-28 17:20:00+00:00", [], 10),
        ("2026-03-29 18:00:00", [], 10),
        ("2026-03-29 18:30:00", [], 20),  # the clocks went forward, so the second day began after 23 hours
        ("2026-03-29 19:30:00", [], 20),
        ("2026-05-01 00:00:00", [], 25),
        ("2026-04-02 23:59:30", ["001"], 0),
        ("2026-04-02 23:59:30", ["1"], 25),
        ("2026-03-30 18:00:00", ["s002", "s002@example.edu"], 0),
    ],
)
def test_late_penalties(tmp_path, time, keys, percent):
    assert late_penalty(policy(tmp_path, POLICY), work(time), keys).percent == percent


def test_the_last_minute_of_the_day_is_on_time(tmp_path):
    rules = policy(tmp_path, "due: 2026-03-02T23:59+01:00\nlate: {penalty: 10%}")
    assert [late_penalty(rules, work(time), []).percent for time in ("2026-03-02 23:59:59.5", "2026-03-03 00:00")] == [
        0,
        10,
    ]


def test_late_by_an_unknown_time_favours_the_student_and_is_reviewed(tmp_path):
    within_grace = late_penalty(policy(tmp_path, POLICY), work(late=True), [])
    no_grace = late_penalty(policy(tmp_path, POLICY.replace("grace: 15min\n", "")), work(late=True), [])
    assert (within_grace.percent, no_grace.percent) == (0, 10)
    assert "grace period" in within_grace.guesses[0].what and "smallest penalty" in no_grace.guesses[0].what


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("zone: Europe/Berlin\n", "", ":1: due: has no time zone"),
        ("Berlin", "Berln", ":2: zone: unknown time zone Europe/Berln; did you mean Europe/Berlin?"),
        ("2026-03-28 18:00", "03/04/2026", ":1: due: cannot use '03/04/2026'"),
        ("15min", "15", ":3: grace: cannot use '15'; write a number and a unit"),
        ("10%", "0.1", ":4: late.penalty: cannot use '0.1'; write a percentage"),
        ("due: 2026-03-28 18:00", "", ":3: grace: has no effect without a due time"),
        ("2 days", "", ":7: extensions.s002@example.edu: has no value"),
        ("2 days", "1w", "or one period such as 7d"),
        ("2 days", "soon", ":7: extensions.s002@example.edu: cannot use 'soon'"),
        ("grace: 15min", "weights: {sun: 2}", ":3: weights.sun: there is no such problem; did you mean sum?"),
        ("grace: 15min", "novelty: 1\nformat: 2", "newer course-judge"),
    ],
)
def test_a_wrong_policy_is_named(tmp_path, old, new, complaint):
    with pytest.raises(InputError) as caught:
        policy(tmp_path, POLICY.replace(old, new))
    assert complaint in str(caught.value)


@pytest.mark.parametrize(
    ("entries", "complaint"),
    [
        ("{student: a, problem: sum, score: 1}", "reason: is missing"),
        ("{student: a, problem: sum, reason: r}", "add 'score:' or 'add:'"),
        ("{student: a, problem: sum, score: 1, add: 1, reason: r}", "add: cannot go with score"),
        ("{student: a, problem: sun, score: 1, reason: r}", "did you mean sum?"),
        ("&a {student: a, problem: sum, score: 1, reason: r}, *a", "already has an override"),
    ],
)
def test_a_wrong_override_is_named(tmp_path, entries, complaint):
    (tmp_path / "overrides.yaml").write_text(f"overrides: [{entries}]")
    with pytest.raises(InputError, match=complaint):
        load_overrides(tmp_path / "overrides.yaml", ["sum"], print)
