"""The comparison modes of problem.yaml, but for `checker`, which needs a program."""

from typing import NamedTuple, Protocol

from judge.compare import lines, words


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


class Compared(NamedTuple):
    verdict: str  # AC, WA or PE
    message: str = ""


ACCEPTED = Compared("AC")


def compare(expected: bytes, output: bytes, settings: CompareSettings) -> Compared:
    if settings.ignore_case:
        expected, output = expected.lower(), output.lower()
    if expected == output:
        return ACCEPTED
    match settings.compare:
        case "exact":
            return _exact(expected, output)
        case "lines":
            difference = lines.in_order(expected, output)
        case "unordered":
            difference = lines.in_any_order(expected, output)
        case "tokens":
            difference = words.in_order(expected, output)
        case "float":
            tolerance = words.Tolerance.of(settings.tolerance, settings.tolerance_kind)
            difference = words.in_order(expected, output, tolerance)
        case _:
            raise ValueError("a checker program has to judge this output")
    return Compared("WA", difference) if difference else ACCEPTED


def _exact(expected: bytes, output: bytes) -> Compared:
    difference = lines.first_difference(expected, output)
    if words.differ_in_white_space_alone(expected, output):
        return Compared("PE", f"only white space differs; {difference}")
    return Compared("WA", difference)
