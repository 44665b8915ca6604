"""The code that a marker reads, and how it differs from what was marked before."""

from collections.abc import Mapping

from msgspec import Struct

from judge.feedback.changes import ChangedFile, changes
from judge.feedback.listing import SourceListing, listings
from judge.model.grades import Mark
from judge.model.program import SourceFile
from judge.web.grading.grades import Grader
from judge.web.marking.stored import Paper, version_of
from judge.web.models.work import Attempt, Outcome, Result
from judge.web.term import Term


class Work(Struct, frozen=True):
    """An attempt that has been read."""

    attempt: Attempt
    outcome: Outcome

    @property
    def files(self) -> dict[str, SourceFile]:
        """By version."""
        program = self.outcome.work.program
        return {version_of(self.attempt.problem, file): file for file in (program.files if program else ())}


class ShownWork(Struct, frozen=True, kw_only=True):
    attempt: Attempt
    mark: Mark  # without any override
    sources: dict[str, SourceListing]  # by version
    changes: list[ChangedFile] | None  # since another attempt was marked; None if none was


def read_work(paper: Paper, attempts: Mapping[str, int]) -> dict[str, Work]:
    """By problem, in the assignment's order. It leaves out what the judge has yet to read, and what is another's."""
    results = Result.objects.filter(
        pk__in=attempts.values(), attempt__account=paper.account, attempt__kind=Attempt.Kind.GRADED
    )
    read = [Work(result.attempt, Outcome.unpack(result.packed)) for result in results.select_related("attempt")]
    found = {work.attempt.problem: work for work in read if not work.outcome.work.judge_error}
    return {problem: found[problem] for problem in paper.assignment.problems if problem in found}


def shown_work(term: Term, grader: Grader, paper: Paper, work: Mapping[str, Work]) -> dict[str, ShownWork]:
    """`grader` is for this student alone."""
    others = {name: number for name, number in (paper.marked or {}).items() if name in work}
    marked = read_work(paper, {name: number for name, number in others.items() if number != work[name].attempt.pk})
    shown = {}
    for problem, one in work.items():
        sources = _listings(term, one)
        changed = None
        if problem in marked:
            changed = changes([*_listings(term, marked[problem]).values()], [*sources.values()])
        mark = grader.mark(one.attempt, one.outcome)
        shown[problem] = ShownWork(attempt=one.attempt, mark=mark, sources=sources, changes=changed)
    return shown


def _listings(term: Term, work: Work) -> dict[str, SourceListing]:
    program = work.outcome.work.program
    return dict(zip(work.files, listings(program, term.version.bench.catalog), strict=True)) if program else {}
