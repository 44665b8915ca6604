"""An assignment's deadline and rules in plain words. They are the same for everybody, so no extension is read here."""

from collections.abc import Sequence
from datetime import datetime

from judge.course.coursefile import Course
from judge.model.grades import show_time
from judge.model.policy import Assignment, Late, Period
from judge.model.text import counted, points
from judge.pages.site.content import ShownAssignment, ShownTime
from judge.pages.site.icalendar import CalendarEvent, calendar_file

_UNITS = (("hour", 3600), ("minute", 60), ("second", 1))


def shown_time(time: datetime) -> ShownTime:
    return ShownTime(words=f"{time:%A} {show_time(time)}", iso=time.isoformat(timespec="seconds"))


def shown_assignment(course: Course, assignment: Assignment, *, is_released: bool) -> ShownAssignment:
    closes = _later_closing(assignment)
    return ShownAssignment(
        name=assignment.name,
        title=assignment.title,
        anchor=f"assignment-{'-'.join(assignment.name.split())}",
        is_released=is_released,
        due=shown_time(assignment.due) if assignment.due else None,
        closes=shown_time(closes) if closes else None,
        late_rule=_late_rule(assignment, course.slip_days),
        marking=_marking(assignment, course),
    )


def slip_rule(days: int) -> str:
    if not days:
        return ""
    return (
        f"You have {counted(days, 'slip day')} for the whole term. A slip day lets you hand in one day late without "
        "penalty. Slip days are spent for you when you are late, in the order of the deadlines."
    )


def calendar(course: Course, assignments: Sequence[Assignment]) -> bytes:
    """A calendar file with an event for each deadline. Empty if there is none."""
    events = []
    for assignment in assignments:
        if assignment.due is None:
            continue
        sentences = [f"Due {show_time(assignment.due)}.", _late_rule(assignment, course.slip_days)]
        if closes := _later_closing(assignment):
            sentences.append(f"It closes {show_time(closes)}.")
        summary = f"{assignment.title} is due ({course.title})"
        events.append(
            CalendarEvent(key=assignment.name, time=assignment.due, summary=summary, description="\n".join(sentences))
        )
    return calendar_file(course.title, events) if events else b""


def _later_closing(assignment: Assignment) -> datetime | None:
    """The closing time, if the course states one that comes after the deadline."""
    closes, due = assignment.policy.closes, assignment.due
    return closes if closes and due and closes.timestamp() > due.timestamp() else None


def _late_rule(assignment: Assignment, slip_days: int) -> str:
    policy = assignment.policy
    if policy.due is None:
        return ""
    sentences = []
    if policy.grace:
        sentences.append(f"Work that comes within {_duration(policy.grace)} after the deadline counts as on time.")
    if policy.closes and not _later_closing(assignment):
        sentences.append("Late work is not taken, not even with slip days." if slip_days else "Late work is not taken.")
    elif policy.closes:
        sentences.append(_penalty(policy.late))
        sentences.append(f"No work is taken after it closes{', not even with slip days' if slip_days else ''}.")
    elif policy.late:
        sentences.append(_penalty(policy.late))
    else:
        sentences.append(f"Late work is not taken{', unless your slip days cover it' if slip_days else ''}.")
    return " ".join(sentences)


def _penalty(late: Late | None) -> str:
    if late is None or not (late.penalty and late.cap):
        return "Late work loses no points."
    period = _duration(late.per)
    if len(period.split()) == 2:
        period = period.removeprefix("1 ")
    most = f", up to {points(late.cap)}%" if late.cap < 100 else ""
    return f"Late work loses {points(late.penalty)}% of its score for every {period} or part of that{most}."


def _duration(period: Period) -> str:
    """For example "1 day 12 hours"."""
    parts = [counted(period.days, "day")] if period.days else []
    rest = round(period.seconds)
    for unit, length in _UNITS:
        number, rest = divmod(rest, length)
        if number:
            parts.append(counted(number, unit))
    return " ".join(parts) or "1 second"


def _marking(assignment: Assignment, course: Course) -> str:
    """What makes the assignment's score differ from the sum of its problems' points."""
    sentences = []
    for name, weight in assignment.policy.weights.items():
        if weight != 1 and name not in course.drafts:
            sentences.append(f"The points of {name} are multiplied by {weight:g}.")
    if assignment.rubric:
        items = ", ".join(f"{points(most)} for {item}" for item, most in assignment.rubric.items())
        sentences.append(f"Staff give further points by hand: up to {items}.")
    return " ".join(sentences)
