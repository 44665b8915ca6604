"""A recipe says how to run a generator for one input. Its numeric arguments are one of the ways to make it smaller."""

import re

from msgspec import Struct
from msgspec.structs import replace

# 100, -100, 1e9, -n100 and --most=100, but not a word such as case2.
_NUMBER = re.compile(r"(-[A-Za-z]|[-\w]+=|)(-?)([0-9]{1,30})(?:e([0-9]{1,2}))?")
_LOWER_BOUND = re.compile(r"(?i)min|low|least|from|\blo\b")


class Recipe(Struct, frozen=True, kw_only=True):
    source: str  # the `generate` command of problem.yaml
    args: tuple[str, ...]  # with {seed} still in place
    seed: int
    size: int = 0  # how far most drawn amounts may lie from their simplest value; 0 for no cap
    tape: tuple[int, ...] = ()  # the first draws, each as its distance from the simplest value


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
        if match := _NUMBER.fullmatch(word):
            name = match[1] or (args[index - 1] if index else "")
            if validated or not _LOWER_BOUND.search(name):
                found[index] = int(match[3]) * 10 ** int(match[4] or 0)
    return found


def with_number(recipe: Recipe, index: int, magnitude: int) -> Recipe:
    word = _NUMBER.sub(lambda match: f"{match[1]}{match[2] * (magnitude > 0)}{magnitude}", recipe.args[index], count=1)
    return replace(recipe, args=(*recipe.args[:index], word, *recipe.args[index + 1 :]))
