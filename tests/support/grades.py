"""Graded classes, built as values. Everything that a student must not see holds the word SECRET."""

import html
import re
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from judge.course.coursefile import Course
from judge.course.public import what_is_public
from judge.languages.catalog import Catalog
from judge.model.grades import ClassGrades, Mark, Moved, Similar, StudentGrade
from judge.model.intake import Review, Student, Submission
from judge.model.problem import Group, Problem
from judge.model.program import Program, SourceFile
from judge.model.report import Counterexample, Evidence, GroupResult, Report, Ruling, TestResult, Verdict
from judge.model.run import Exceeded
from judge.model.text import excerpt
from judge.service.reports import write_reports

PROGRAMS = Path(__file__).parents[1] / "grading" / "similarity" / "data"
HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(2)>{{7*7}}\"'\x1b[31m\u202e"
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="40"><circle cx="30" cy="20" r="15"/></svg>'
PUBLIC = what_is_public(Course(title="Algorithms", order=("maze",)), datetime.now(UTC))
MAZE = Problem(
    name="maze",
    title="The maze",
    folder=PROGRAMS,
    groups=(
        Group(name="small", points=40, tests=(), hint="Try one row."),
        Group(name="large", points=60, tests=(), hint="Visit each cell once."),
    ),
)


def hidden(name, verdict, exceeded=None):
    return TestResult(
        name=f"{name}-SECRET",
        group=name.partition("/")[0],
        ruling=Ruling(verdict, "SECRET message", "SECRET staff message"),
        cpu_seconds=0.731,
        wall_seconds=0.947,
        memory_bytes=31415926,
        exceeded=exceeded,
        evidence=Evidence("SECRET input", "SECRET answer", "SECRET output", "SECRET error"),
    )


def group(spec, verdict):
    passed = verdict is Verdict.AC
    return GroupResult(
        name=spec.name,
        verdict=verdict,
        score=spec.points * passed,
        max_score=spec.points,
        passed=int(passed),
        tests=1,
        hint=spec.hint,
    )


def report(verdict, *, sample=None, **changes):
    """Passes `small`, and gets `verdict` on `large`. `sample` is the evidence of a failed sample."""
    ruling = Ruling(Verdict.WA, "line 1 differs", "SECRET remark") if sample else Ruling(Verdict.AC)
    tests = (
        TestResult(name="sample/1", group="sample", ruling=ruling, evidence=sample),
        hidden("small/1", Verdict.AC),
        hidden("large/1", verdict, Exceeded.WALL if verdict is Verdict.TLE else None),
    )
    groups = (group(MAZE.groups[0], Verdict.AC), group(MAZE.groups[1], verdict))
    score = None if verdict is Verdict.JE else sum(result.score for result in groups)
    made = Report(
        problem="maze",
        language="python",
        verdict=verdict,
        score=score,
        max_score=100,
        isolation="landlock",
        tests=tests,
        groups=groups,
        host="SECRET host",
    )
    return replace(made, **changes)


def student(id_, result=None, source="print(0)\n", *, name="", reason="", **changes):
    program = Program("python", (SourceFile("maze.py", source.encode()),)) if result else None
    time = datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
    submission = Submission(student=id_, problem="maze", path="SECRET path", program=program, reason=reason, time=time)
    mark = Mark(
        problem="maze",
        score=result.score if result else 0,
        max_score=100,
        submission=submission if result or reason else None,
        report=result,
    )
    return StudentGrade(Student(id=id_, name=name), (replace(mark, **changes),))


def graded(*students, **changes):
    return ClassGrades(**{"title": "Algorithms", "problems": (MAZE,), "students": students, **changes})


def everything():
    """A class with one of each kind of result."""
    found = Counterexample(
        verdict=Verdict.WA, message="expected 1", evidence=Evidence("1 2\nSE\n", "1\n", "2\n", ""), picture=PICTURE
    )
    audit = Counterexample(verdict=Verdict.WA, message="SECRET audit", evidence=Evidence("SECRET hole", "1", "2", ""))
    hostile = Evidence(*(excerpt((HOSTILE + "x" * extra).encode()) for extra in (0, 0, 300, 0)))
    return graded(
        student("s001", report(Verdict.AC), (PROGRAMS / "first.py").read_text(), audit=audit),
        student("s002", report(Verdict.WA), (PROGRAMS / "disguised.py").read_text(), counterexample=found),
        student("s003", report(Verdict.WA, sample=Evidence("1 3\nS.E\n", "2\n", "2 \n", "")), name="Zoé 三"),
        student("s004", report(Verdict.TLE, notes=("Read as GBK.",)), score=9.5, adjustments=("2 days late.",)),
        student("s005", report(Verdict.CE, score=0, tests=(), groups=(), message="line 1: invalid syntax")),
        student("s006", report(Verdict.JE, message="SECRET checker crashed")),
        student("s007", reason="maze.docx is a Word document."),
        student("s008"),
        student(HOSTILE, report(Verdict.WA, sample=hostile, notes=(HOSTILE,)), HOSTILE + "y" * 300, name=HOSTILE),
        review=(Review("s007/maze.docx", "is no source file", "s007"), Review(HOSTILE, HOSTILE, "not in the class")),
        similar=(
            Similar(problem="maze", students=("s001", "s002"), score=0.93),
            Similar(problem="maze", students=("s001", HOSTILE), score=0.4),
        ),
        moved=(Moved("s002", "maze", 100, 40), Moved("s006", "maze", 40, None)),
    )


def text_of(path):
    main = path.read_text().partition("<main")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", main)).split())


def write(grades, out, set_root=None):
    return write_reports(grades, out, Catalog.load(None), set_root, PUBLIC)
