"""Shrinks an input by changing what its generator is given and draws, so that the counts in it stay true.

With a validator only sizes are lowered here, since the text is the cheaper place to drop items and lower values.
"""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from judge import kit
from judge.search.invocations import Draft, Recipe, numbers, with_number
from judge.search.pool import Pool
from judge.search.steps import descend, stretches

_LEADING = 4  # the first draws, which mostly are the sizes
_BATCH = 16  # recipes
_BATCHES = 5  # in a row that come to nothing
_BATCH_COST = 5  # in runs


class Redrawing:
    """`spend` is told of the generator's runs. It and `fails` may raise to end the work."""

    def __init__(self, pool: Pool, start: Draft, fails: Callable[[bytes], bool], spend: Callable[[int], None]) -> None:
        self._pool = pool
        self._best = start
        self._fails = fails
        self._spend = spend
        self._random = kit.Random(start.recipe.seed)

    def run(self) -> None:
        if not self._tape and (recorded := self._pool.replay(self._best.recipe, len(self._best.data))):
            self._best = recorded if recorded.data == self._best.data else self._best
        before = None
        while before != len(self._best.data):
            self._lower_draws(_LEADING)
            self._lower_arguments()
            before = len(self._best.data)
            if not self._pool.validated:
                self._drop_items()
                stretches(lambda: len(self._tape), self._try_zeros)
                self._lower_draws(len(self._tape))
            self._redraw()

    @property
    def _tape(self) -> tuple[int, ...]:
        return self._best.recipe.tape

    def _numbers(self, recipe: Recipe) -> dict[int, int]:
        return numbers(recipe.args, validated=self._pool.validated)

    def _rank(self, draft: Draft) -> tuple[object, ...]:
        if self._pool.validated:
            return (len(draft.data),)
        tape = draft.recipe.tape
        return len(draft.data), sum(self._numbers(draft.recipe).values()), len(tape), [*map(abs, tape)]

    def _try(self, recipe: Recipe) -> bool:
        if recipe == self._best.recipe:
            return False
        self._spend(1)
        return self._offer(self._pool.replay(recipe, len(self._best.data)))

    def _offer(self, draft: Draft | None) -> bool:
        if draft and self._rank(draft) < self._rank(self._best) and self._fails(draft.data):
            self._best = draft
            return True
        return False

    def _lower_arguments(self) -> None:
        for index, value in self._numbers(self._best.recipe).items():
            descend(value, partial(self._try_argument, index), floor=0 if self._pool.validated else 1)

    def _try_argument(self, index: int, magnitude: int) -> bool:
        return self._try(with_number(self._best.recipe, index, magnitude))

    def _lower_draws(self, count: int) -> None:
        for index in range(count):
            if index < len(self._tape):
                descend(abs(self._tape[index]), partial(self._try_draw, index))

    def _try_draw(self, index: int, magnitude: int) -> bool:
        return index < len(self._tape) and self._try(_with_draw(self._best.recipe, index, magnitude))

    def _try_zeros(self, start: int, count: int) -> bool:
        tape = (*self._tape[:start], *[0] * count, *self._tape[start + count :])
        return self._try(replace(self._best.recipe, tape=tape))

    def _redraw(self) -> None:
        """A change of size shifts all later draws and mostly loses the fault, so try the change on many seeds."""
        misses = 0
        while misses < _BATCHES:
            self._spend(_BATCH_COST)
            drafts = self._pool.replay_all([self._smaller() for _ in range(_BATCH)], len(self._best.data) - 1)
            if not drafts:
                return
            misses = 0 if any(map(self._offer, drafts)) else misses + 1

    def _smaller(self) -> Recipe:
        """The best recipe's sizes, one of them lower, and another seed for all the rest."""
        random = self._random
        recipe = replace(self._best.recipe, seed=random.randint(0, 2**31 - 1), tape=self._tape[:_LEADING])
        floor = 0 if self._pool.validated else 1
        choices = [(with_number, *item, floor) for item in self._numbers(recipe).items() if item[1] > floor]
        choices += [(_with_draw, index, abs(value), 0) for index, value in enumerate(recipe.tape) if value]
        if not choices:
            return recipe
        change, index, value, least = random.choice(choices)
        recipe = change(
            recipe, index, random.randint(least, min(value - 1, 2 ** random.randint(1, value.bit_length())))
        )
        if random.chance(0.5):  # one size may have to grow for another to fall
            kept = recipe.tape[: index + 1] if change is _with_draw else ()
            recipe = replace(recipe, tape=kept, size=random.randint(2, 8))
        return recipe

    def _drop_items(self) -> None:
        """Guesses that a number counts the items that the later draws make, and drops items as it lowers the number."""
        for index in self._numbers(self._best.recipe):
            self._drop_counted(index, is_argument=True)
        for index in range(_LEADING):
            self._drop_counted(index, is_argument=False)

    def _drop_counted(self, index: int, *, is_argument: bool) -> None:
        def items(recipe: Recipe) -> int:
            return self._numbers(recipe).get(index, 0) if is_argument else sum(recipe.tape[index : index + 1]) + 1

        def drop(start: int, count: int) -> bool:
            recipe, total = self._best.recipe, items(self._best.recipe)
            draws = len(recipe.tape) - (0 if is_argument else index + 1)
            if not count < total <= draws + 1:
                return False
            width = max(1, draws // total)
            first = max(len(recipe.tape) - draws, len(recipe.tape) - width * total) + start * width
            recipe = replace(recipe, tape=recipe.tape[:first] + recipe.tape[first + count * width :])
            left = total - count
            return self._try(with_number(recipe, index, left) if is_argument else _with_draw(recipe, index, left - 1))

        if items(self._best.recipe) <= len(self._tape):
            stretches(lambda: items(self._best.recipe), drop)


def _with_draw(recipe: Recipe, index: int, magnitude: int) -> Recipe:
    value = -magnitude if recipe.tape[index] < 0 else magnitude
    return replace(recipe, tape=(*recipe.tape[:index], value, *recipe.tape[index + 1 :]))
