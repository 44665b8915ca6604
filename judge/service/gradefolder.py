"""The folder that `judge grade` writes."""

from collections.abc import Iterable
from pathlib import Path

from judge.course.layout import ProblemSet
from judge.course.public import Public
from judge.feedback.setup import Setups
from judge.files.spelling import spellings
from judge.files.writing import locked, sweep, write_file
from judge.grading.overrides import OVERRIDES_FILE, offer_overrides
from judge.grading.regrade import EarlierMarks
from judge.languages.catalog import Catalog
from judge.lms.sheets.exports import grades_csv, write_feedback_zip
from judge.model.errors import Diagnostic, InputError
from judge.model.grades import ClassGrades
from judge.pages.reports import FEEDBACK, OVERVIEW
from judge.service.marking import Marking
from judge.service.reports import write_reports
from judge.service.results import earlier_marks, read_head, results_json
from judge.service.sitefolder import refuse_publishable


class GradeFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.grades = path / "grades.csv"
        self.results = path / "results.json"
        self.overview = path / OVERVIEW
        self.feedback = path / FEEDBACK
        self.overrides = path / OVERRIDES_FILE
        self.upload = path / "upload.csv"
        self.feedback_zip = path / "feedback.zip"

    def check(self, problem_set: ProblemSet, download: Path, sheets: Iterable[Path]) -> None:
        """Refuses, before any work is done, a folder that students would get, or that holds somebody else's files."""
        fix = "give --out a folder of its own"
        nearest = next(place for place in (self.path, *self.path.absolute().parents) if place.exists())
        if not nearest.is_dir():
            raise InputError(Diagnostic("cannot be a folder, as a file is in the way", str(self.path), fix=fix))
        if self.path.resolve() == download.resolve():
            raise InputError(Diagnostic("holds the students' work", str(self.path), fix=fix))
        for folder in (self.path, self.feedback):
            if folder.resolve() != problem_set.root:  # nothing is published from the top of the set
                refuse_publishable(folder, problem_set, "grades quote hidden tests, so give --out a private folder")
        # Every grading replaces these two files, edited or not, so the record is of the folder and not of each file.
        ours = bool(spellings(self.overrides)) or self.results.exists()
        read = {sheet.resolve() for sheet in sheets}
        for file in (self.grades, self.overview):
            if file.exists() and (not ours or file.resolve() in read):
                raise InputError(Diagnostic("is yours, and would be overwritten", str(file), fix=fix))
        if problem_set.warn and self.path.resolve() != problem_set.root:
            for misplaced in spellings(problem_set.root / OVERRIDES_FILE):
                if misplaced.resolve() != self.overrides.resolve():
                    fix = f"move its entries to {self.overrides}"
                    problem_set.warn(Diagnostic("is not read in the course's folder", str(misplaced), fix=fix))

    def earlier_scores(self) -> EarlierMarks | None:
        """None if the results of an earlier grading are there, but damaged."""
        return earlier_marks(self.results) if self.results.exists() else {}

    def earlier_source(self) -> str:
        """What kind of download was last graded here. Empty if that is not known."""
        head = read_head(self.results)
        return head.source if head else ""

    def write(
        self,
        grades: ClassGrades,
        catalog: Catalog,
        set_root: Path,
        public: Public,
        setups: Setups,
        *,
        upload: bytes | None,
        moodle: bool,
        marking: Marking | None,
    ) -> list[Path]:
        """Writes every file of the folder, and returns what the teacher should look at or hand on.

        Without `marking`, the files that staff fill in are not offered.
        """
        written = [self.overview, self.grades, self.feedback]
        with locked(self.path):
            sweep(self.path)
            if marking:
                offer_overrides(self.overrides)  # first, as it marks the folder as ours
                written += marking.write()
            pages = write_reports(grades, self.path, catalog, set_root, public, setups)
            write_file(self.grades, grades_csv(grades))
            if upload is not None:
                write_file(self.upload, upload)
                written.append(self.upload)
            if moodle:
                write_feedback_zip(self.feedback_zip, [grade.student for grade in grades.students], pages)
                written.append(self.feedback_zip)
            # Last, so that a run that is cut short still finds which scores moved.
            write_file(self.results, results_json(grades, self.earlier_scores() or {}))
        return written
