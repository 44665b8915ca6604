"""The set's grades/ folder, which has a grade folder for each assignment, and what one grading needs of the others."""

import os
from pathlib import Path

from msgspec import Struct

from judge.course.coursefile import Course
from judge.course.layout import GRADES
from judge.files.formats import read_json
from judge.files.writing import locked, write_file
from judge.grading.slipdays import SlipLedger
from judge.model.errors import Diagnostic, InputError, Warn
from judge.model.grades import DeadlineReview
from judge.model.policy import Assignment
from judge.service.results import ResultsHead, deadlines_digest, read_head, to_json

_RESULTS = "results.json"
_FORMAT = 1  # of elsewhere.json


class _Elsewhere(Struct):
    """The assignments that were last graded into another folder than their own."""

    format: int = _FORMAT
    folders: dict[str, str] = {}  # by assignment


class TermFolder:
    def __init__(self, set_root: Path, course: Course) -> None:
        self.path = set_root / GRADES
        self._course = course
        self._elsewhere = self.path / "elsewhere.json"

    def own_folder(self, assignment: Assignment) -> Path:
        return self.path / assignment.name

    def folders(self) -> list[Path]:
        """Every folder that may hold grades of this term. Some may lie outside the set."""
        places = [self.path, *(self.path / other for other in self._read_elsewhere().folders.values())]
        return [place.resolve() for place in places if place.is_dir()]

    def check(self, assignment: Assignment, out: Path) -> None:
        """Refuses another assignment's folder, whose overrides and marks by hand would count for this one."""
        head = read_head(out / _RESULTS)
        others = [other.name for other in self._course.assignments if other != assignment]
        if head and head.assignment in others:
            fix = f"leave out --out, or give {assignment.name} a folder of its own"
            raise InputError(Diagnostic(f"holds the grades of {head.assignment}", str(out), fix=fix))

    def find(self, assignment: Assignment) -> tuple[Path, ResultsHead] | None:
        """An assignment's whole grading: that in its own folder, or else the last one into another."""
        folders = [self.own_folder(assignment)]
        if other := self._read_elsewhere().folders.get(assignment.name):
            folders.append(Path(os.path.normpath(self.path.resolve() / other)))
        for folder in folders:
            head = read_head(folder / _RESULTS)
            if head and head.assignment == assignment.name and head.whole:
                return folder, head
        return None

    def ledger(self) -> SlipLedger:
        graded = {}
        for assignment in self._course.assignments:
            if found := self.find(assignment):
                graded[assignment.name] = found[1].summary
        return SlipLedger(self._course, graded)

    def review_earlier(self, assignment: Assignment, ledger: SlipLedger, warn: Warn) -> list[DeadlineReview]:
        """What is missing or doubtful in the gradings that an assignment's slip days depend on."""
        review = []
        for earlier in ledger.before(assignment):
            remedy = f"grade it with --assignment {earlier.name}, and then {assignment.name} again"
            found = self.find(earlier)
            if found is None:
                reason = "is due earlier and has not been graded, so scores that depend on its slip days are pending"
                review.append(DeadlineReview(earlier.name, f"{reason}; {remedy}"))
                continue
            folder, head = found
            if head.deadlines != deadlines_digest(earlier.policy):
                reason = "has other deadlines or extensions than when it was graded, so its slip days may be wrong"
                review.append(DeadlineReview(earlier.name, f"{reason}; {remedy}"))
            if folder != self.own_folder(earlier):
                fix = f"if that was a trial, grade {earlier.name} without --out"
                warn(Diagnostic(f"the slip days of {earlier.name} are read from {folder}", fix=fix))
        return review

    def remember(self, assignment: Assignment, out: Path, warn: Warn) -> None:
        """Notes where an assignment has just been graded, so that later ones find its slip days."""
        own = self.own_folder(assignment)
        if out.resolve() == own.resolve():
            return
        found = self.find(assignment)
        if found and found[0] == own:
            message = f"later assignments take the slip days of {assignment.name} from {own}, not from {out}"
            warn(Diagnostic(message, fix="grade without --out to change them"))
            return
        target = out.resolve()
        is_in_set = target.is_relative_to(self.path.parent)  # then it moves with the set
        try:
            with locked(self.path):
                record = self._read_elsewhere()
                record.folders[assignment.name] = (
                    os.path.relpath(target, self.path.resolve()) if is_in_set else str(target)
                )
                write_file(self._elsewhere, to_json(record))
        except (OSError, InputError):
            message = f"cannot be written, so later assignments will not find the slip days of {assignment.name}"
            warn(Diagnostic(message, str(self._elsewhere), fix="grade in a copy of the course that you can write to"))

    def out_of_date(self, after: Assignment) -> list[str]:
        """The later assignments whose grades hold other slip days than a new grading would give."""
        ledger = self.ledger()
        later = self._course.assignments[self._course.assignments.index(after) + 1 :]
        return [assignment.name for assignment in later if ledger.is_out_of_date(assignment)]

    def _read_elsewhere(self) -> _Elsewhere:
        found = read_json(self._elsewhere, _Elsewhere, _FORMAT) if self._elsewhere.is_file() else None
        return found or _Elsewhere()
