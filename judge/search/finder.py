"""One program's search: small inputs, then full-size ones, then shrinking. Each stage has its count of runs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from msgspec import Struct

from judge.engine.contestant import Contestant
from judge.engine.kinds.base import Attempt
from judge.engine.parallel import Progress
from judge.files.cache import content_hash
from judge.model.report import Verdict
from judge.search.invocations import Draft
from judge.search.pool import Pool
from judge.search.shrink_draws import Redrawing
from judge.search.shrink_text import polish

FAILURES = frozenset({Verdict.WA, Verdict.PE, Verdict.RE, Verdict.TLE, Verdict.MLE, Verdict.OLE})
_FULL_SIZE_SHARE = 10  # one run in so many
_TINY = 30  # bytes; polishing alone does for such an input
_MISSES = 30  # inputs in a row that are invalid or get no answer, after which the small ones are given up
_TIME_OUT_COST = 40  # in runs
_BYTES_PER_RUN = 50_000  # a larger input counts as several runs while shrinking


class Effort(Struct, frozen=True, kw_only=True):
    runs: int  # inputs to try
    steps: int  # smaller inputs to try, once one fails
    small_enough: int = 0  # bytes
    steps_per_byte: float = 100  # so that little is spent on an input that is short already
    verdicts: frozenset[Verdict] = FAILURES  # those that count as a find
    seconds: float = 0  # replaces the time limit, if it is lower
    trusting: bool = False  # validate a small input with its generator's own arguments only once it fails


class Failure(Struct, frozen=True):
    data: bytes
    answer: bytes
    attempt: Attempt
    source: str  # the command that made the input, or the one that it was shrunk from

    @property
    def verdict(self) -> Verdict:
        return self.attempt.ruling.verdict


class SearchResult(Struct, frozen=True, kw_only=True):
    failure: Failure | None
    tried: int  # valid inputs, up to the first that failed
    largest: int  # the size of the largest of them
    unshrunk: int = 0  # the size of the first input that failed


class _Spent(Exception):
    """The stage has used up its runs."""


class Search:
    """`allowed` says which inputs may be shown; the program is run on no others."""

    def __init__(
        self, pool: Pool, contestant: Contestant, effort: Effort, allowed: Callable[[bytes], bool] = lambda data: True
    ) -> None:
        self._pool = pool
        self._contestant = contestant
        self._effort = effort
        self._allowed = allowed
        self._verdicts: dict[str, Verdict | None] = {}
        self._left = 0

    def search(self, suspects: Sequence[str] = (), progress: Progress = lambda done, total: None) -> SearchResult:
        """`suspects` are the commands to try first at full size."""
        tried = largest = 0
        for draft, as_written in self._drafts(suspects):
            if content_hash(draft.data) in self._verdicts:
                continue
            trusted = self._effort.trusting and not as_written and self._pool.has_own_arguments(draft.recipe)
            if result := self._run(draft.data, draft.recipe.source, as_written=as_written, trusted=trusted):
                tried, largest = tried + 1, max(largest, len(draft.data))
                progress(tried, self._effort.runs)
                if result.verdict in self._effort.verdicts and self._pool.is_valid(draft.data):
                    failure = self._shrink(draft, result)
                    return SearchResult(failure=failure, tried=tried, largest=largest, unshrunk=len(draft.data))
        return SearchResult(failure=None, tried=tried, largest=largest)

    def check(self, data: bytes, source: str) -> Failure | None:
        """Tries one input, such as the one that another program failed."""
        result = self._run(data, source)
        return result if result and result.verdict in self._effort.verdicts else None

    def _drafts(self, suspects: Sequence[str]) -> Iterator[tuple[Draft, bool]]:
        full = -(-self._effort.runs // _FULL_SIZE_SHARE)
        self._left = self._effort.runs - full
        misses = 0
        for draft in self._pool.small() if self._left else ():
            before = self._left
            yield draft, False
            misses = misses + 1 if self._left == before else 0
            if self._left <= 0 or misses >= _MISSES:
                break
        # Where few small inputs exist, full-size ones take some of their place.
        self._left = full + min(max(self._left, 0), 2 * full)
        for made in islice(self._pool.full(suspects), self._left):
            if made:
                yield made, True
            if self._left <= 0:
                break

    def _run(self, data: bytes, source: str, *, as_written: bool = False, trusted: bool = False) -> Failure | None:
        key, origin = content_hash(data), source if as_written else ""
        self._verdicts[key] = None
        if not self._allowed(data) or not (trusted or self._pool.is_valid(data, origin)):
            return None
        if (answer := self._pool.answer(data, origin)) is None:
            return None
        args = self._pool.checker_args(source)
        if seconds := self._effort.seconds:
            attempt = self._contestant.attempt_within(data, answer, min(seconds, self._contestant.limits.time), args)
        else:
            attempt = self._contestant.attempt(data, answer, args)
        self._verdicts[key] = attempt.ruling.verdict
        self._left -= _TIME_OUT_COST if attempt.ruling.verdict is Verdict.TLE else 1
        return Failure(data, answer, attempt, source)

    def _shrink(self, draft: Draft, best: Failure) -> Failure:
        """Only inputs with the same verdict are taken, so that the fault is likely to stay the same."""

        def spend(runs: int = 1) -> None:
            if self._left <= 0 or len(best.data) <= self._effort.small_enough:
                raise _Spent
            self._left -= runs + len(best.data) // _BYTES_PER_RUN

        def fails(data: bytes) -> bool:
            nonlocal best
            if data == best.data:
                return True
            if self._verdicts.get(content_hash(data), best.verdict) is not best.verdict:
                return False
            spend()
            if (result := self._run(data, best.source)) and result.verdict is best.verdict:
                best = result
            return best is result

        steps = min(self._effort.steps, round(self._effort.steps_per_byte * len(best.data)))
        kept_back = steps // 2 if self._pool.validated else 0
        self._left = steps - kept_back
        with suppress(_Spent):
            spend(0)
            if len(best.data) > _TINY or not self._pool.validated:
                Redrawing(self._pool, draft, fails, spend).run()
        if self._pool.validated:
            self._left = max(self._left, 0) + kept_back
            with suppress(_Spent):
                polish(best.data, fails)
        return best
