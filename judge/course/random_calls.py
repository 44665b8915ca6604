"""The generator behind `random:`, which fills the placeholders of a call such as `mean($list($int(1, 6), 1, 8))`.

The judge imports it to check a template. It also runs as a problem's generator, in the Python that submissions get,
so it needs only the standard library and judge.kit. The calls that a seed gives must never change.
"""

from __future__ import annotations

import json
import re
import sys

from judge.kit import Random

FORMS = {
    "int": "$int(LOW, HIGH)",
    "float": "$float(LOW, HIGH)",
    "word": "$word(SHORTEST, LONGEST) or $word(SHORTEST, LONGEST, LETTERS)",
    "choice": "$choice(ONE, ANOTHER, ...)",
    "list": "$list(ITEM, SHORTEST, LONGEST)",
    "sorted": "$sorted(ITEM, SHORTEST, LONGEST)",
    "length": "$length(), after a list",
}
MAX_PLACEHOLDERS = 100_000  # that are filled for one call
_PLACEHOLDER = re.compile(r"\$\$|\$(\w+)(\(?)")
_PART = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|.""", re.DOTALL)
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


class TemplateError(ValueError):
    """Its arguments are what is wrong, and the fix."""


class Template:
    """`brackets` stand around a list in the call's language."""

    def __init__(self, random: Random, brackets: str = "[]") -> None:
        self._random = random
        self._brackets = brackets
        self._length: int | None = None  # of the last list
        self.filled = 0

    def fill(self, text: str) -> str:
        parts, position = [], 0
        while found := _PLACEHOLDER.search(text, position):
            parts.append(text[position : found.start()])
            if found[0] == "$$":
                parts.append("$")
                position = found.end()
                continue
            if found[1] not in FORMS:
                raise TemplateError(f"there is no placeholder ${found[1]}", f"choose from ${', $'.join(FORMS)}")
            try:
                arguments, position = _arguments(text, found.end()) if found[2] else ([], found.end())
                parts.append(self._value(found[1], arguments))
            except TemplateError:
                raise
            except (ValueError, OverflowError):
                raise TemplateError(f"cannot use this ${found[1]}", f"write {FORMS[found[1]]}") from None
        return "".join([*parts, text[position:]])

    def _value(self, name: str, arguments: list[str]) -> str:
        self.filled += 1
        if self.filled > MAX_PLACEHOLDERS:
            raise TemplateError(f"asks for more than {MAX_PLACEHOLDERS:,} values", "make its lists shorter")
        if name == "int":
            return str(self._between(*_pair(arguments)))
        if name == "float":
            low, high = (round(float(bound) * 100) for bound in arguments)
            return repr(self._between(low, high) / 100)
        if name == "word":
            return self._word(arguments)
        if name == "choice":
            return self.fill(arguments[self._between(0, len(arguments) - 1)])
        if name == "length":
            if arguments or self._length is None:
                raise ValueError
            return str(self._length)
        return self._list(arguments, in_order=name == "sorted")

    def _word(self, arguments: list[str]) -> str:
        letters = arguments.pop() if len(arguments) == 3 else _LETTERS
        if len(letters) > 1 and letters[0] == letters[-1] and letters[0] in "'\"":
            letters = letters[1:-1]
        word = "".join(letters[self._between(0, len(letters) - 1)] for _ in range(self._count(arguments)))
        return json.dumps(word, ensure_ascii=False)

    def _list(self, arguments: list[str], *, in_order: bool) -> str:
        item, *bounds = arguments
        items = [self.fill(item) for _ in range(self._count(bounds))]
        if in_order:
            items.sort(key=json.loads)
        self._length = len(items)
        return self._brackets[0] + ", ".join(items) + self._brackets[1]

    def _count(self, bounds: list[str]) -> int:
        shortest, longest = _pair(bounds)
        if shortest < 0 or longest > MAX_PLACEHOLDERS:
            raise ValueError
        return self._between(shortest, longest)

    def _between(self, low: int, high: int) -> int:
        if low > high:
            raise ValueError
        return self._random.randint(low, high)


def _pair(arguments: list[str]) -> tuple[int, int]:
    low, high = map(int, arguments)
    return low, high


def _arguments(text: str, start: int) -> tuple[list[str], int]:
    """The arguments that begin at `start`, and the place after their closing bracket."""
    arguments, depth = [""], 0
    for part in _PART.finditer(text, start):
        if part[0] == ")" and not depth:
            return [argument.strip() for argument in arguments if argument.strip()], part.end()
        depth += (part[0] in "([{") - (part[0] in ")]}")
        if part[0] == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += part[0]
    raise ValueError


def check(text: str) -> None:
    """Raises TemplateError. Several seeds are tried, since a mistake may lie in a choice that one does not take."""
    for seed in range(8):
        template = Template(Random(seed))
        template.fill(text)
        if not template.filled:
            raise TemplateError("has no placeholder, so every call is the same", "use one such as $int(1, 100)")
        if template.filled > MAX_PLACEHOLDERS // 100:
            return


if __name__ == "__main__":
    with open("template.json", encoding="utf-8") as file:  # noqa: PTH123 (pathlib is slow to import)
        call, list_brackets = json.load(file)
    print(Template(Random(int(sys.argv[1])), list_brackets).fill(call).strip())
