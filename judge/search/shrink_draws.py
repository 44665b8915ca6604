"""Shrinks an input by changing what its generator is given and draws, so that the counts in it stay true.

With a validator only sizes are lowered here, since the text is the cheaper place to drop items and lower values.
"""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from judge import kit
from judge.search.generators import Candidate, Invocation, with_number
from judge.search.pool import MAX_SEED, Pool
from judge.search.steps import lower_number, try_chunks

_LEADING = 4  # the first draws, which mostly are the sizes
_BATCH = 16  # invocations
_BATCHES = 5  # in a row that come to nothing
_BATCH_COST = 5  # in runs


class _Size(Struct, frozen=True):
    """An argument or a leading draw that may set the size of the input."""

    position: int
    value: int
    is_argument: bool


class DrawShrinker:
    """Offers smaller inputs to `fails`, and tells `spend` of the generator's runs. Either may raise to end the work."""

    def __init__(
        self, pool: Pool, start: Candidate, fails: Callable[[Candidate], bool], spend: Callable[[int], None]
    ) -> None:
        self._pool = pool
        self._best = start
        self._fails = fails
        self._spend = spend
        self._random = kit.Random(start.invocation.seed)
        self._min_argument = 0 if pool.validated else 1

    def run(self) -> None:
        """Repeats all passes until the input gets no shorter."""
        if not self._draws:
            self._record_draws()
        before = None
        while before != len(self._best.data):
            self._lower_draws(_LEADING)
            self._lower_arguments()
            before = len(self._best.data)
            if not self._pool.validated:
                self._drop_items()
                try_chunks(lambda: len(self._draws), self._try_zeros)
                self._lower_draws(len(self._draws))
            self._try_other_seeds()

    @property
    def _draws(self) -> tuple[int, ...]:
        return self._best.invocation.draws

    def _record_draws(self) -> None:
        """Runs a full-size input's generator again under the driver, to learn its draws."""
        recorded = self._pool.replay(self._best.invocation, len(self._best.data))
        if recorded and recorded.data == self._best.data:
            self._best = recorded

    def _rank(self, candidate: Candidate) -> tuple[object, ...]:
        """A key by which simpler inputs come first."""
        if self._pool.validated:
            return (len(candidate.data),)
        arguments = self._pool.numeric_arguments(candidate.invocation)
        magnitudes = [abs(draw) for draw in candidate.invocation.draws]
        return len(candidate.data), sum(arguments.values()), len(magnitudes), magnitudes

    def _try(self, invocation: Invocation) -> bool:
        if invocation == self._best.invocation:
            return False
        self._spend(1)
        return self._offer(self._pool.replay(invocation, len(self._best.data)))

    def _offer(self, candidate: Candidate | None) -> bool:
        if candidate and self._rank(candidate) < self._rank(self._best) and self._fails(candidate):
            self._best = candidate
            return True
        return False

    def _lower_arguments(self) -> None:
        for index, value in self._pool.numeric_arguments(self._best.invocation).items():
            lower_number(value, partial(self._try_argument, index), floor=self._min_argument)

    def _try_argument(self, index: int, magnitude: int) -> bool:
        return self._try(with_number(self._best.invocation, index, magnitude))

    def _lower_draws(self, count: int) -> None:
        for index in range(count):
            if index < len(self._draws):
                lower_number(abs(self._draws[index]), partial(self._try_draw, index))

    def _try_draw(self, index: int, magnitude: int) -> bool:
        return index < len(self._draws) and self._try(_with_draw(self._best.invocation, index, magnitude))

    def _try_zeros(self, start: int, count: int) -> bool:
        draws = self._draws[:start] + (0,) * count + self._draws[start + count :]
        return self._try(replace(self._best.invocation, draws=draws))

    def _try_other_seeds(self) -> None:
        """A change of size shifts all later draws and mostly loses the fault, so try the change on many seeds."""
        misses = 0
        while misses < _BATCHES:
            self._spend(_BATCH_COST)
            batch = [self._smaller() for _ in range(_BATCH)]
            candidates = self._pool.replay_all(batch, len(self._best.data) - 1)
            if not candidates:
                return
            improved = any(self._offer(candidate) for candidate in candidates)
            misses = 0 if improved else misses + 1

    def _smaller(self) -> Invocation:
        """The best invocation's sizes, one of them lower, and another seed for all the rest."""
        random = self._random
        invocation = replace(self._best.invocation, seed=random.randint(0, MAX_SEED), draws=self._draws[:_LEADING])
        sizes = self._lowerable_sizes(invocation)
        if not sizes:
            return invocation
        size = random.choice(sizes)
        ceiling = min(size.value - 1, 2 ** random.randint(1, size.value.bit_length()))
        if size.is_argument:
            invocation = with_number(invocation, size.position, random.randint(self._min_argument, ceiling))
        else:
            invocation = _with_draw(invocation, size.position, random.randint(0, ceiling))
        if random.chance(0.5):  # one size may have to grow for another to fall
            kept = () if size.is_argument else invocation.draws[: size.position + 1]
            invocation = replace(invocation, draws=kept, size=random.randint(2, 8))
        return invocation

    def _lowerable_sizes(self, invocation: Invocation) -> list[_Size]:
        sizes = []
        for position, value in self._pool.numeric_arguments(invocation).items():
            if value > self._min_argument:
                sizes.append(_Size(position, value, is_argument=True))
        for position, value in enumerate(invocation.draws):
            if value:
                sizes.append(_Size(position, abs(value), is_argument=False))
        return sizes

    def _drop_items(self) -> None:
        """Guesses that a number counts the items that the later draws make, and drops items as it lowers the number."""
        for index in self._pool.numeric_arguments(self._best.invocation):
            self._drop_counted(index, is_argument=True)
        for index in range(_LEADING):
            self._drop_counted(index, is_argument=False)

    def _drop_counted(self, index: int, *, is_argument: bool) -> None:
        """Drops the items that the argument or the draw at `index` may count."""

        def items() -> int:
            if is_argument:
                return self._pool.numeric_arguments(self._best.invocation).get(index, 0)
            # A count mostly starts at 1, and a draw is recorded as its distance from there.
            return self._draws[index] + 1 if index < len(self._draws) else 1

        def drop(start: int, count: int) -> bool:
            draws = self._draws
            total = items()
            item_draws = len(draws) if is_argument else len(draws) - index - 1
            if not count < total <= item_draws + 1:
                return False
            per_item = max(1, item_draws // total)
            first_item = len(draws) - min(item_draws, per_item * total)  # the items are taken to be drawn last
            cut = first_item + start * per_item
            shorter = replace(self._best.invocation, draws=draws[:cut] + draws[cut + count * per_item :])
            if is_argument:
                return self._try(with_number(shorter, index, total - count))
            return self._try(_with_draw(shorter, index, total - count - 1))

        if items() <= len(self._draws):
            try_chunks(items, drop)


def _with_draw(invocation: Invocation, index: int, magnitude: int) -> Invocation:
    value = -magnitude if invocation.draws[index] < 0 else magnitude
    return replace(invocation, draws=(*invocation.draws[:index], value, *invocation.draws[index + 1 :]))
