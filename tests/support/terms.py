"""Random terms that cross clock changes, and a naive calculation of their grades that shares no code with the judge."""

import random
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import yaml

from judge.course.coursefile import load_course
from judge.course.layout import ProblemSet
from judge.engine.batch import Batch
from judge.grading.marks import Marker
from judge.model.grades import ClassGrades
from judge.model.intake import Intake, Student, Submission
from judge.model.problem import Group, Problem
from judge.model.program import Program, SourceFile
from judge.model.report import Report, Verdict
from judge.service.results import results_json
from judge.service.termfolder import TermFolder

CLOCK_CHANGES = [
    ("America/New_York", date(2026, 3, 8)),
    ("America/New_York", date(2026, 11, 1)),
    ("Europe/Lisbon", date(2026, 3, 29)),
    ("Europe/Lisbon", date(2026, 10, 25)),
    ("Australia/Lord_Howe", date(2026, 4, 5)),  # by half an hour
]
SCORES = (0, 40, 100)  # each problem has 100 points


@dataclass
class Homework:
    name: str
    problems: list
    day: date
    clock: time
    grace_minutes: int
    late: tuple | None  # percent, hours in a period or None for a calendar day, cap
    closes_after: int | None  # days
    extensions: dict  # days, by student
    weight: float
    work: dict = field(default_factory=dict)  # by student and problem: the time in UTC, and the judge's score


@dataclass
class Term:
    zone: ZoneInfo
    slip_days: int
    drop_lowest: int
    students: list
    homework: list  # in the order of the due times

    def moment(self, homework, days=0):
        """The due time, so many days on, in UTC."""
        return datetime.combine(homework.day + timedelta(days), homework.clock, self.zone).astimezone(UTC)


@dataclass
class Expected:
    scores: dict  # by problem
    used: int
    left: int


def random_term(seed):
    draw = random.Random(seed)
    zone, change = draw.choice(CLOCK_CHANGES)
    students = [f"s{number:03}" for number in range(6)]
    term = Term(ZoneInfo(zone), draw.choice([0, 1, 2, 3, 5]), draw.randint(0, 1), students, [])
    for number, offset in enumerate(sorted(draw.sample(range(-5, 3), 4))):
        homework = Homework(
            name=f"hw{number}",
            problems=[f"p{number}{letter}" for letter in "ab"[: draw.randint(1, 2)]],
            day=change + timedelta(offset),
            clock=draw.choice([time(9), time(17, 30), time(23, 59, 59)]),
            grace_minutes=draw.choice([0, 0, 15]),
            late=draw.choice([None, (10, None, 50), (25, None, 100), (2, 6, 100), (20, 24, 60)]),
            closes_after=draw.choice([None, None, None, 0, 2, 4]),
            extensions={student: draw.randint(1, 3) for student in draw.sample(students, 2)},
            weight=draw.choice([1, 1, 2, 0.5]),
        )
        for student in students:
            for problem in homework.problems:
                near = draw.choice([0, 1, -1, 900, 901, 1799, -1799, 3599, -3599, draw.randint(-40000, 40000)])
                when = term.moment(homework, draw.choice([-1, 0, 0, 1, 1, 2, 3, 5])) + timedelta(seconds=near)
                if draw.random() < 0.9:
                    homework.work[student, problem] = when, draw.choice(SCORES)
        term.homework.append(homework)
    return term


def expected_grades(term):
    """By assignment and student. It walks forward from each deadline, one day or period at a time."""
    expected = {}
    for student in term.students:
        left = term.slip_days
        for homework in term.homework:
            scores, used = dict.fromkeys(homework.problems, 0), 0
            for problem in homework.problems:
                if (student, problem) in homework.work:
                    when, score = homework.work[student, problem]
                    days, percent = _cost(term, homework, homework.extensions.get(student, 0), when, left)
                    scores[problem] = round(score * (100 - percent) / 100, 2)
                    used = max(used, days)
            left -= used
            expected[homework.name, student] = Expected(scores, used, left)
    return expected


def _cost(term, homework, extension, when, left):
    """The slip days and the percent that one submission costs."""
    if when <= term.moment(homework, extension) + timedelta(minutes=homework.grace_minutes):
        return 0, 0
    if homework.closes_after is not None and when > term.moment(homework, homework.closes_after):
        return 0, 100
    for days in range(1, left + 1):
        if when <= term.moment(homework, extension + days):
            return days, 0
    if homework.late is None:
        return (0, 100) if homework.closes_after is None else (left, 0)
    percent, hours, cap = homework.late
    periods, end = 0, term.moment(homework, extension + left)
    while when > end:
        periods += 1
        end = end + timedelta(hours=hours) if hours else term.moment(homework, extension + left + periods)
    return left, min(cap, percent * periods)


def write_course(term, root):
    """Writes the term as a set, with its assignments in another order than that of their due times."""
    assignments = {}
    for homework in reversed(term.homework):
        keys = {
            "problems": homework.problems,
            "due": f"{homework.day:%d %b %Y} {homework.clock:%I:%M %p}",
            "grace": f"{homework.grace_minutes}min",
            "extensions": {student: f"{days}d" for student, days in homework.extensions.items()},
            "weight": homework.weight,
        }
        if homework.late:
            percent, hours, cap = homework.late
            keys["late"] = {"penalty": f"{percent}%", "per": f"{hours}h" if hours else "1d", "cap": f"{cap}%"}
        if homework.closes_after is not None:
            keys["closes"] = f"{homework.day + timedelta(homework.closes_after)} {homework.clock}"
        assignments[homework.name] = keys
        for problem in homework.problems:
            (root / "problems" / problem).mkdir(parents=True, exist_ok=True)
            (root / "problems" / problem / "problem.yaml").write_text(
                "groups: [{name: g, points: 100, tests: {input: x}}]"
            )
    top = {"zone": term.zone.key, "slip_days": term.slip_days, "drop_lowest": term.drop_lowest}
    (root / "course.yaml").write_text(yaml.safe_dump({**top, "assignments": assignments}, sort_keys=False))
    return load_course(ProblemSet.at(root))


def grade_homework(term, homework, course, root):
    """Marks one assignment with the judge's own code, but runs no program. Writes grades/NAME/results.json.

    As in Moodle, a student has another id in each assignment, and the roster's id as an alias.
    """
    assignment = course.assignment(homework.name)
    folders = TermFolder(root, course)
    groups = (Group(name="g", points=100, tests=()),)
    problems = tuple(Problem(name=name, folder=root, groups=groups) for name in homework.problems)
    students = tuple(Student(id=f"{homework.name}-{student}", aliases=(student,)) for student in term.students)
    submissions, reports = [], {}
    for (student, problem), (when, score) in homework.work.items():
        program = Program("python", (SourceFile("a.py", str(score).encode()),))
        owner = f"{homework.name}-{student}"
        submissions.append(Submission(student=owner, problem=problem, path="a.py", program=program, time=when))
        reports[problem, program.digest] = Report(
            problem=problem, language="python", verdict=Verdict.WA, score=score, max_score=100, isolation=""
        )
    ledger = folders.ledger() if term.slip_days else None
    marker = Marker(Batch(reports=reports, ran=0).report_of, {}, assignment.policy, {}, assignment, ledger)
    marked = marker.mark_class(Intake(source="moodle", students=students, submissions=tuple(submissions)), problems)
    grades = ClassGrades(title="", problems=problems, students=marked, due=assignment.due, assignment=assignment)
    folders.own_folder(assignment).mkdir(parents=True, exist_ok=True)
    (folders.own_folder(assignment) / "results.json").write_bytes(b"".join(results_json(grades, {})))
    return grades
