"""One program's search: small inputs, then full-size ones, then shrinking. Each stage has its count of runs."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from msgspec import Struct

from judge.engine.contestant import Contestant
from judge.engine.kinds.base import Attempt
from judge.engine.parallel import Progress
from judge.files.cache import content_hash
from judge.languages.building.builder import CompileError
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.program import Program
from judge.model.report import Ruling, Verdict
from judge.search.generators import Candidate, Invocation
from judge.search.pool import Pool
from judge.search.scores import is_partial, scores_lower, show_score
from judge.search.shrink_draws import DrawShrinker
from judge.search.shrink_text import shrink_text
from judge.testgen.programs import ProblemPrograms
from judge.testgen.rules import empty_suite

FAILURES = frozenset({Verdict.WA, Verdict.PE, Verdict.RE, Verdict.TLE, Verdict.MLE, Verdict.OLE})
_FULL_SIZE_SHARE = 10  # one run in so many
_TINY = 30  # bytes; shrinking the text alone does for such an input
_MISSES = 30  # inputs in a row that are invalid or get no answer, after which the small ones are given up
_TIME_OUT_COST = 40  # in runs
_BUILD_COST = 8  # in runs
_MEMCHECK_COST = 10
_CALLS_PER_BUILD = 40
_STRESS_STEPS = 260
_BYTES_PER_RUN = 50_000  # a larger input counts as several runs while shrinking


class Effort(Struct, frozen=True, kw_only=True):
    """How long a search goes on, and what it looks for."""

    runs: int  # inputs to try
    steps: int  # smaller inputs to try, once one fails
    small_enough: int = 0  # bytes
    steps_per_byte: float = 100  # so that little is spent on an input that is short already
    verdicts: frozenset[Verdict] = FAILURES  # those that count as a find
    lower_scores: bool = True  # so does an accepted output that scores less than the reference's
    seconds: float = 0  # replaces the time limit, if it is lower
    trusting: bool = False  # validate a small input with its generator's own arguments only once it fails


class FailingInput(Struct, frozen=True):
    """An input, the reference's answer, and how the program did on it."""

    data: bytes
    answer: bytes
    attempt: Attempt
    source: str  # the command that made the input, or the one that it was shrunk from
    outscored_by: Ruling | None = None  # with AC: the ruling on the reference's answer, which scores more

    @property
    def verdict(self) -> Verdict:
        return self.attempt.ruling.verdict

    @property
    def message(self) -> str:
        ruling = self.attempt.ruling
        if self.outscored_by is None:
            return ruling.message
        scores = f"it earns {show_score(ruling)}, where the reference earns {show_score(self.outscored_by)}"
        return f"{scores}\n{ruling.message}".rstrip()


class SearchResult(Struct, frozen=True, kw_only=True):
    failure: FailingInput | None
    tried: int  # valid inputs, up to the first that failed
    largest: int  # the size of the largest of them
    unshrunk: int = 0  # the size of the first input that failed


def stress(
    programs: ProblemPrograms, program: Program, name: str, *, runs: int, seed: int, progress: Progress
) -> SearchResult:
    """Searches at length for an input that a program fails. `name` stands for the program in an error.

    The problem must have passed `require_searchable`.
    """
    try:
        contestant = Contestant(programs.bench, empty_suite(programs), program)
    except CompileError as error:
        raise InputError(f"{name} does not compile, so it cannot be tried on any input:\n{error}") from None
    warnings: list[Diagnostic] = []  # held back, since they are the error if no input can be tried
    pool = Pool(programs, warnings.append, seed)
    result = Search(pool, contestant, Effort(runs=runs, steps=_STRESS_STEPS)).search(progress=progress)
    if not result.tried:
        raise JudgeError("\n".join(["no input could be tried", *map(str, warnings)]))
    for warning in warnings:
        programs.bench.warn(warning)
    if result.failure:
        pool.warn_if_unvalidated()
    return result


class _OutOfRuns(Exception):
    """The stage has used up its runs."""


class Search:
    """Looks for an input that one program fails.

    The program is run only on inputs that are `allowed`. What is found comes from an invocation that is `usable`.
    """

    def __init__(
        self,
        pool: Pool,
        contestant: Contestant,
        effort: Effort,
        allowed: Callable[[bytes], bool] = lambda data: True,
        usable: Callable[[Invocation], bool] = lambda invocation: True,
    ) -> None:
        self._pool = pool
        self._contestant = contestant
        self._effort = effort
        self._allowed = allowed
        self._usable = usable
        self._verdicts: dict[str, Verdict | None] = {}  # of each input that was tried; None unless it is a find
        self._left = 0

    def search(self, suspects: Sequence[str] = (), progress: Progress = lambda done, total: None) -> SearchResult:
        """Tries inputs until one fails, and shrinks that. `suspects` are the commands to try first at full size."""
        tried = largest = 0
        for candidate, as_written in self._candidates(suspects):
            if content_hash(candidate.data) in self._verdicts:
                continue
            trusted = self._effort.trusting and not as_written and self._pool.has_own_arguments(candidate.invocation)
            result = self._run(candidate.data, candidate.invocation.source, as_written=as_written, trusted=trusted)
            if result is None:
                continue
            tried += 1
            largest = max(largest, len(candidate.data))
            progress(tried, self._effort.runs)
            if self._is_find(result) and self._pool.is_valid(candidate.data) and self._usable(candidate.invocation):
                failure = self._shrink(candidate, result)
                return SearchResult(failure=failure, tried=tried, largest=largest, unshrunk=len(candidate.data))
        return SearchResult(failure=None, tried=tried, largest=largest)

    def check(self, data: bytes, source: str) -> FailingInput | None:
        """Tries one input, such as the one that another program failed."""
        result = self._run(data, source)
        return result if result and self._is_find(result) else None

    def _is_find(self, result: FailingInput) -> bool:
        return result.verdict in self._effort.verdicts or result.outscored_by is not None

    def _candidates(self, suspects: Sequence[str]) -> Iterator[tuple[Candidate, bool]]:
        """Small inputs, then full-size ones, while runs are left. Each says whether its command is as written."""
        full = math.ceil(self._effort.runs / _FULL_SIZE_SHARE)
        self._left = self._effort.runs - full
        misses = 0
        for candidate in self._built_ahead(self._pool.small()) if self._left else ():
            before = self._left
            yield candidate, False
            misses = misses + 1 if self._left == before else 0
            if self._left <= 0 or misses >= _MISSES:
                break
        # Where few small inputs exist, full-size ones take some of their place.
        self._left = full + min(max(self._left, 0), 2 * full)
        for made in self._built_ahead(filter(None, islice(self._pool.full(suspects), self._left))):
            yield made, True
            if self._left <= 0:
                break

    def _built_ahead(self, candidates: Iterator[Candidate]) -> Iterator[Candidate]:
        """Where calls have to be compiled, many share one build."""
        if not self._pool.compiles_inputs:
            yield from candidates
            return
        while batch := list(islice(candidates, _CALLS_PER_BUILD)):
            calls = [candidate.data for candidate in batch if self._allowed(candidate.data)]
            self._pool.prepare(calls)
            self._contestant.prepare(calls)
            yield from batch

    def _run(self, data: bytes, source: str, *, as_written: bool = False, trusted: bool = False) -> FailingInput | None:
        """Runs the program, whether it then fails or not. None means that the input cannot be used."""
        key = content_hash(data)
        origin = source if as_written else ""
        self._verdicts[key] = None
        if not self._allowed(data) or not (trusted or self._pool.is_valid(data, origin)):
            return None
        answer = self._pool.answer(data, source, origin)
        if answer is None:
            return None
        args = self._pool.options(source)
        if seconds := self._effort.seconds:
            attempt = self._contestant.attempt_within(data, answer, min(seconds, self._contestant.limits.time), args)
        else:
            attempt = self._contestant.attempt(data, answer, args)
        usual_cost = _MEMCHECK_COST if args.memcheck else 1
        self._left -= _TIME_OUT_COST if attempt.ruling.verdict is Verdict.TLE else usual_cost
        result = FailingInput(data, answer, attempt, source, self._outscored_by(attempt.ruling, data, answer, source))
        if self._is_find(result):
            self._verdicts[key] = result.verdict
        return result

    def _outscored_by(self, ruling: Ruling, data: bytes, answer: bytes, source: str) -> Ruling | None:
        """The ruling on the reference's answer, if an accepted output scores less than that."""
        if not (self._effort.lower_scores and ruling.verdict is Verdict.AC and is_partial(ruling)):
            return None
        reference = self._pool.reference_ruling(data, answer, source)
        return reference if reference.verdict is Verdict.AC and scores_lower(ruling, reference) else None

    def _shrink(self, candidate: Candidate, best: FailingInput) -> FailingInput:
        """Shrinks the draws, then the text. The verdict must stay the same, so that the fault is likely to."""

        def spend(runs: int = 1) -> None:
            if self._left <= 0 or len(best.data) <= self._effort.small_enough:
                raise _OutOfRuns
            self._left -= runs + len(best.data) // _BYTES_PER_RUN

        def fails(data: bytes, invocation: Invocation | None = None) -> bool:
            nonlocal best
            if data == best.data:
                return invocation is None or self._usable(invocation)
            if self._verdicts.get(content_hash(data), best.verdict) is not best.verdict:
                return False
            spend(_BUILD_COST if self._pool.compiles_inputs else 1)
            result = self._run(data, best.source)
            if result is None or result.verdict is not best.verdict or not self._is_find(result):
                return False
            if invocation and not self._usable(invocation):
                return False
            best = result
            return True

        steps = min(self._effort.steps, round(self._effort.steps_per_byte * len(best.data)))
        for_text = steps // 2 if self._pool.validated else 0
        self._left = steps - for_text
        with suppress(_OutOfRuns):
            spend(0)
            if len(best.data) > _TINY or not self._pool.validated:
                DrawShrinker(self._pool, candidate, lambda made: fails(made.data, made.invocation), spend).run()
        if self._pool.validated:
            self._left = max(self._left, 0) + for_text
            with suppress(_OutOfRuns):
                shrink_text(best.data, fails)
        return best
