"""The comparison modes of problem.yaml, but for `checker`, which needs a program."""

from typing import NamedTuple, Protocol

from judge.compare import lines, words
from judge.compare.blocks import SMALL_LETTERS, Span, alike


class CompareSettings(Protocol):
    """The keys of a spec that say how output is compared."""

    @property
    def compare(self) -> str: ...
    @property
    def ignore_case(self) -> bool: ...
    @property
    def tolerance(self) -> float: ...
    @property
    def tolerance_kind(self) -> str: ...
    @property
    def exact_integers(self) -> bool: ...


class Compared(NamedTuple):
    verdict: str  # AC, WA or PE
    message: str = ""


ACCEPTED = Compared("AC")


def compare(expected: bytes, output: bytes, settings: CompareSettings) -> Compared:
    table = SMALL_LETTERS if settings.ignore_case else None
    wanted, got = Span(expected, table), Span(output, table)
    if len(wanted) == len(got) and alike(wanted.blocks(), got.blocks()):
        return ACCEPTED
    if settings.compare == "exact":
        return _exact(wanted, got)
    difference = _difference(wanted, got, settings)
    return _wrong(wanted, got, difference) if difference else ACCEPTED


def _difference(expected: Span, output: Span, settings: CompareSettings) -> str:
    if settings.compare == "lines":
        return lines.in_order(expected, output)
    if settings.compare == "unordered":
        return lines.in_any_order(expected, output)
    if settings.compare == "tokens":
        return words.in_order(expected, output)
    tolerance = words.Tolerance.of(settings.tolerance, settings.tolerance_kind, exact_integers=settings.exact_integers)
    if settings.compare == "float":
        return words.in_order(expected, output, tolerance)
    if settings.compare == "numbers":
        from judge.compare import numbers  # its patterns take time to compile

        return numbers.difference(expected.data, output.data, tolerance, ignore_case=settings.ignore_case)
    raise ValueError("a checker program has to judge this output")


def _exact(expected: Span, output: Span) -> Compared:
    difference = lines.first_difference(expected, output)
    if words.differ_in_white_space_alone(expected, output):
        return Compared("PE", f"only white space differs; {difference}")
    return _wrong(expected, output, difference)


def _wrong(expected: Span, output: Span, difference: str) -> Compared:
    if lines.are_reordered(expected, output):
        return Compared("WA", f"the lines are in the wrong order; {difference}")
    return Compared("WA", difference)
