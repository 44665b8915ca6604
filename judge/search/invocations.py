"""A recipe says how to run a generator for one input. Its numeric arguments are one of the ways to make it smaller."""

import re

from msgspec import Struct
from msgspec.structs import replace

# 100, -100, 1e9, -n100 and --most=100, but not a word such as case2.
_NUMBER = re.compile(r"(-[A-Za-z]|[-\w]+=|)(-?)([0-9]{1,30})(?:e([0-9]{1,2}))?")
_LOWER_BOUND = re.compile(r"(?i)min|low|least|from|\blo\b")
_UPPER_BOUND = re.compile(r"(?i)max|most|high|limit|value|\bhi\b")


class Recipe(Struct, frozen=True, kw_only=True):
    source: str  # the `generate` command of problem.yaml
    args: tuple[str, ...]  # with {seed} still in place
    seed: int
    size: int = 0  # how far most drawn amounts may lie from their simplest value; 0 for no cap
    tape: tuple[int, ...] = ()  # the first draws, each as its distance from the simplest value
    ordered: tuple[tuple[int, int], ...] = ()  # arguments that keep their order: each position and magnitude as written


class Draft(Struct, frozen=True):
    """What a generator printed, and the recipe that gives it again. It has not met the validator yet."""

    data: bytes
    recipe: Recipe


def numbers(args: tuple[str, ...], *, validated: bool) -> dict[int, int]:
    """The magnitudes of the arguments that may be lowered, by position.

    Lowering a lower bound widens what the generator makes, so that is left to problems with a validator.
    """
    found = {}
    for index, word in enumerate(args):
        if (match := _NUMBER.fullmatch(word)) and (validated or not _LOWER_BOUND.search(_name(args, index))):
            found[index] = int(match[3]) * 10 ** int(match[4] or 0)
    return found


def related(args: tuple[str, ...]) -> tuple[tuple[int, int], ...]:
    """The arguments that may depend on each other, as a graph's edges do on its nodes. A mere upper bound does not."""
    lowerable = numbers(args, validated=False).items()
    return tuple((index, value) for index, value in lowerable if not _UPPER_BOUND.search(_name(args, index)))


def with_number(recipe: Recipe, index: int, magnitude: int) -> Recipe:
    """An ordered argument stays at or below those that were larger, and takes down those that were not."""
    changes = {index: magnitude}
    if (own := dict(recipe.ordered).get(index)) is not None:
        now = numbers(recipe.args, validated=False)
        magnitude = min(magnitude, *(now[other] for other, value in recipe.ordered if value >= own))
        changes = {other: magnitude for other, value in recipe.ordered if value <= own and now[other] > magnitude}
    args = (_with_magnitude(word, changes[n]) if n in changes else word for n, word in enumerate(recipe.args))
    return replace(recipe, args=tuple(args))


def _with_magnitude(word: str, magnitude: int) -> str:
    return _NUMBER.sub(lambda match: f"{match[1]}{match[2] * (magnitude > 0)}{magnitude}", word, count=1)


def _name(args: tuple[str, ...], index: int) -> str:
    return _NUMBER.sub(r"\1", args[index], count=1) or (args[index - 1] if index else "")
