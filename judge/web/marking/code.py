"""The code that a marker reads, and how it differs from what was marked before."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Literal

from markupsafe import Markup
from msgspec import Struct

from judge.feedback.listing import SourceListing, listings
from judge.model.grades import Mark
from judge.model.program import SourceFile
from judge.web.grades import Grader
from judge.web.marking.stored import Paper, version_of
from judge.web.models.work import Attempt, Outcome, Result
from judge.web.term import Term

_CONTEXT = 2  # lines around a change


class Work(Struct, frozen=True):
    """An attempt that has been read."""

    attempt: Attempt
    outcome: Outcome

    @property
    def files(self) -> dict[str, SourceFile]:
        """By version."""
        program = self.outcome.work.program
        return {version_of(self.attempt.problem, file): file for file in (program.files if program else ())}


class Change(Struct, frozen=True):
    """A file's name, the gap between two changes, or a line."""

    kind: Literal["file", "gap", "same", "removed", "added"]
    text: str = ""


class ShownWork(Struct, frozen=True, kw_only=True):
    attempt: Attempt
    mark: Mark  # without any override
    sources: dict[str, SourceListing]  # by version
    changes: list[Change] | None  # since another attempt was marked; None if none was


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
        changes = list(_changes(_listings(term, marked[problem]), sources)) if problem in marked else None
        mark = grader.mark(one.attempt, one.outcome)
        shown[problem] = ShownWork(attempt=one.attempt, mark=mark, sources=sources, changes=changes)
    return shown


def _listings(term: Term, work: Work) -> dict[str, SourceListing]:
    program = work.outcome.work.program
    return dict(zip(work.files, listings(program, term.version.bench.catalog), strict=True)) if program else {}


def _changes(before: Mapping[str, SourceListing], after: Mapping[str, SourceListing]) -> Iterator[Change]:
    old, new = ({source.name: source.lines for source in side.values()} for side in (before, after))
    if len(old) == len(new) == 1:  # a browser renames a file that is saved twice
        old = dict(zip(new, old.values(), strict=True))
    for name in {**new, **old}:
        yield from _changes_in(name, old.get(name, ()), new.get(name, ()))


def _changes_in(name: str, old: tuple[Markup, ...], new: tuple[Markup, ...]) -> Iterator[Change]:
    for index, group in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT)):
        yield Change("gap") if index else Change("file", name)
        for tag, old_start, old_end, start, end in group:
            if tag != "equal":
                yield from (Change("removed", line) for line in old[old_start:old_end])
            yield from (Change("same" if tag == "equal" else "added", line) for line in new[start:end])
