"""Results as JSON. Outside scripts read these keys: add to them, but never rename or drop one."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from judge.files.formats import read_json, refuse_newer
from judge.grading.regrade import EarlierMark, EarlierMarks, overridden_work, work_digest
from judge.grading.similargroups import similar_groups
from judge.model.grades import ClassGrades, Mark, StudentGrade, StudentSummary, review_rank
from judge.model.intake import Review
from judge.model.policy import Policy
from judge.model.report import Counterexample, Report, TestResult, Verdict

FORMAT = 1  # of results.json
_AFTER_HEAD = b'  "review":'  # starts the first line that `read_head` does not need


class ResultsHead(msgspec.Struct, frozen=True, kw_only=True):
    """The first keys of results.json. Files of earlier releases have `format` alone."""

    format: int
    assignment: str | None = None
    whole: bool = True  # False if only some of the assignment's problems were graded
    source: str = ""  # as in Intake
    deadlines: str = ""  # a digest of those that lateness was measured against
    summary: tuple[StudentSummary, ...] = ()


def to_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value))


def report_json(report: Report) -> dict[str, object]:
    tests = [_test_json(test) for test in report.tests]
    return {
        "problem": report.problem,
        "language": report.language,
        "verdict": report.verdict,
        "score": report.score,
        "max_score": report.max_score,
        "isolation": report.isolation,
        "host": report.host,
        "message": report.message,
        "notes": report.notes,
        "groups": [
            {"name": group.name, "verdict": group.verdict, "score": group.score, "max_score": group.max_score}
            for group in report.groups
        ],
        "tests": tests,
    }


def _test_json(test: TestResult) -> dict[str, object]:
    ruling = test.ruling
    return {
        "name": test.name,
        "group": test.group,
        "verdict": ruling.verdict,
        "cpu_seconds": test.cpu_seconds,
        "wall_seconds": test.wall_seconds,
        "memory_bytes": test.memory_bytes,
        "message": ruling.staff_message if ruling.verdict is Verdict.JE else ruling.message,
        "staff_message": ruling.staff_message,
    }


def results_json(grades: ClassGrades, before: EarlierMarks) -> Iterator[bytes]:
    """results.json in pieces, a student on each line, so that a large class is never in memory twice."""
    assignment = grades.assignment
    head = {
        "format": FORMAT,
        "assignment": assignment.name if assignment else None,
        "whole": grades.whole,
        "source": grades.source,
        "deadlines": deadlines_digest(assignment.policy) if assignment else "",
    }
    summary = b",\n    ".join(msgspec.json.encode(_summary(grade)) for grade in grades.students)
    yield to_json(head).removesuffix(b"\n}") + b',\n  "summary": [\n    ' + summary + b"\n  ],"
    lists = {
        "review": [Review(item.path, item.reason, item.student) for item in for_review(grades)],
        "similar": grades.similar,
        "similar_groups": [
            {"problem": group.problem, "students": group.students, "score": group.score, "clues": group.clues}
            for group in similar_groups(grades.similar)
        ],
        "moved": grades.moved,
    }
    yield to_json(lists).removeprefix(b"{").removesuffix(b"\n}") + b',\n  "students": ['
    for index, grade in enumerate(grades.students):
        yield (b",\n    " if index else b"\n    ") + msgspec.json.encode(_student_json(grade, before))
    yield b"\n  ]\n}\n"


def read_head(path: Path) -> ResultsHead | None:
    """Reads no further into a results.json than it must. None if the file is missing or damaged."""
    lines = []
    try:
        with path.open("rb") as file:
            for line in file:
                if line.startswith(_AFTER_HEAD):
                    break
                lines.append(line)
    except OSError:
        return None
    try:
        head = msgspec.json.decode(b"".join(lines).rstrip().removesuffix(b",") + b"}", type=ResultsHead)
    except (msgspec.DecodeError, UnicodeError):
        head = None
    if head is None or not head.summary:  # another program may have laid the file out anew
        return read_json(path, ResultsHead, FORMAT)
    refuse_newer(path, head.format, FORMAT)
    return head


def deadlines_digest(policy: Policy) -> str:
    """It changes with all that bears on how many days late a submission is."""
    times = (policy.due, str(policy.due and policy.due.tzinfo), policy.grace, policy.closes, policy.extensions)
    return hashlib.sha256(msgspec.json.encode(times, order="sorted")).hexdigest()[:16]


def _summary(grade: StudentGrade) -> StudentSummary:
    return StudentSummary(
        id=grade.student.id,
        name=grade.student.name,
        aliases=grade.student.aliases,
        handed_in=any(mark.submission for mark in grade.marks),
        total=grade.total,
        max_total=grade.max_total,
        rubric=grade.rubric,
        slip_days=grade.slip_days,
    )


def for_review(grades: ClassGrades) -> list[Review]:
    """The review list, with the judge errors and the audit's findings, which the pages show apart.

    What names no student comes first, as it can change many grades.
    """
    found = []
    listed = {(item.student, item.path) for item in grades.review}
    for grade in grades.students:
        for mark in grade.marks:
            path = mark.submission.path if mark.submission else ""
            is_unreadable = mark.submission and mark.submission.judge_error
            is_listed = is_unreadable and (grade.student.id, path) in listed
            if mark.report and mark.score is None and not (mark.pending or is_listed):
                reason = f"judge error, so no score yet: {mark.report.message}; mend the cause, and grade again"
                found.append(Review(path, reason, grade.student.id))
            if mark.audit:
                fault = f"a lower score ({mark.audit.message})" if mark.audit.verdict is Verdict.AC else "it wrong"
                reason = f"full marks, but the audit found {fault} on this input:\n{mark.audit.evidence.input}"
                found.append(Review(path, reason, grade.student.id))
    return sorted([*found, *grades.review], key=review_rank)


def _student_json(grade: StudentGrade, before: EarlierMarks) -> dict[str, object]:
    marks = {mark.problem: _mark_json(mark, before.get((grade.student.id, mark.problem))) for mark in grade.marks}
    return {
        **msgspec.structs.asdict(_summary(grade)),
        "marks": marks,
        "problems": {mark.problem: report_json(mark.report) for mark in grade.marks if mark.report},
    }


def _mark_json(mark: Mark, earlier: EarlierMark | None) -> dict[str, object]:
    return {
        "status": mark.status,
        "path": mark.submission.path if mark.submission else None,
        "score": mark.score,
        "max_score": mark.max_score,
        "adjustments": mark.adjustments,
        "counterexample": _input_json(mark.counterexample),
        "audit": _input_json(mark.audit),
        "work": work_digest(mark),
        "overridden_work": overridden_work(mark, earlier),
    }


def _input_json(found: Counterexample | None) -> dict[str, object] | None:
    if found is None:
        return None
    return {"verdict": found.verdict, "message": found.message, **msgspec.structs.asdict(found.evidence)}


class _EarlierStudent(msgspec.Struct):
    id: str
    marks: dict[str, EarlierMark]


class _EarlierResults(msgspec.Struct):
    students: list[_EarlierStudent]


def earlier_marks(path: Path) -> EarlierMarks | None:
    """The marks in a results.json, by student and problem; None if it is missing or damaged."""
    results = read_json(path, _EarlierResults, FORMAT)
    if results is None:
        return None
    return {(student.id, name): mark for student in results.students for name, mark in student.marks.items()}
