"""The pages of a graded class: the teacher's overview, similar pairs side by side, and each student's feedback."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from urllib.parse import quote

import jinja2
from msgspec import Struct

from judge.feedback.listing import SourceListing
from judge.feedback.redacted import Feedback
from judge.grading.statistics import failure, summarise
from judge.model.grades import ClassGrades, Mark
from judge.model.problem import Problem
from judge.model.text import visible
from judge.pages.environment import environment, render

OVERVIEW = "index.html"
FEEDBACK = "feedback"
SIMILAR = "similar"

# Pages travel to Windows and macOS, so a name has to suit those too.
_UNSAFE = re.compile(r'^$|^[. ]|[/\\<>:"|?*]|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)|~[0-9a-f]{16}$', re.IGNORECASE)
_UNSEEN = {"Cc", "Cf", "Cs", "Cn", "Zl", "Zp"}
_MAX_BYTES = 240


class PairSide(Struct, frozen=True, kw_only=True):
    student: str
    mark: Mark
    sources: tuple[SourceListing, ...]
    regions: dict[int, int]  # by line: the number of the region that it lies in
    starts: dict[int, list[int]]  # by line: the regions that begin there


class SimilarPair(Struct, frozen=True):
    problem: Problem
    score: float
    sides: tuple[PairSide, ...]
    clues: tuple[str, ...] = ()


class ReportPages:
    """Names and renders the pages of one class."""

    def __init__(self, grades: ClassGrades, set_root: Path | None) -> None:
        self.feedback_names = page_names([grade.student.id for grade in grades.students])  # by student
        self.pair_names = [f"{rank}.html" for rank in range(1, len(grades.similar) + 1)]
        self._grades = grades
        self._templates = report_environment(set_root)
        self._for_staff = {
            "course": grades.title,
            "students": {grade.student.id: grade.student for grade in grades.students},
            "links": {student: f"{FEEDBACK}/{quote(name)}" for student, name in self.feedback_names.items()},
            "outcome": lambda mark: mark.outcome,
        }

    def feedback(self, feedback: Feedback) -> str:
        return render(self._templates, "reports/feedback.html", feedback=feedback)

    def pair(self, pair: SimilarPair) -> str:
        return render(self._templates, "reports/pair.html", pair=pair, **self._for_staff)

    def overview(self) -> str:
        pair_links = [f"{SIMILAR}/{name}" for name in self.pair_names]
        return render(
            self._templates,
            "reports/overview.html",
            grades=self._grades,
            overview=summarise(self._grades),
            pair_links=pair_links,
            pair_pages=dict(zip(self._grades.similar, pair_links, strict=True)),
            failure=failure,
            **self._for_staff,
        )


def report_environment(set_root: Path | None) -> jinja2.Environment:
    """The templates, with the filter `visible` that those in reports/ need."""
    templates = environment(set_root)
    templates.filters["visible"] = lambda text: visible(text, keep="\n\t\xa0\u3000\u200c\u200d")
    return templates


def pair_side(student: str, mark: Mark, sources: tuple[SourceListing, ...], spans: Sequence[range]) -> PairSide:
    """One program of a pair, with its matching lines numbered in the order of `spans`."""
    regions: dict[int, int] = {}
    starts: dict[int, list[int]] = {}
    # Where two regions meet within a line, the line goes to the one that begins there.
    for number, span in sorted(enumerate(spans, 1), key=lambda item: item[1].start):
        regions.update(dict.fromkeys(span, number))
        starts.setdefault(span.start, []).append(number)
    return PairSide(student=student, mark=mark, sources=sources, regions=regions, starts=starts)


def page_names(ids: Collection[str]) -> dict[str, str]:
    """ID.html for an ordinary id, and for any other a safe name that no other id can have.

    Of ids that differ only in case none gets the plain name, which on some disks would open another's page.
    """
    uses = Counter(map(_folded, ids))
    names = {}
    for id_ in ids:
        is_plain = uses[_folded(id_)] == 1 and _is_ordinary(id_)
        stem = id_ if is_plain else _made_safe(id_)
        names[id_] = f"{stem}.html"
    return names


def _folded(text: str) -> str:
    return unicodedata.normalize("NFD", text).casefold()


def _is_ordinary(text: str) -> bool:
    if _UNSAFE.search(text) or any(unicodedata.category(char) in _UNSEEN for char in text):
        return False
    return len(text.encode()) <= _MAX_BYTES


def _made_safe(text: str) -> str:
    stem = "_".join(re.findall(r"\w+", text))[:40] or "student"
    return f"{stem}~{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:16]}"
