"""The result of a Python call as readable text, which is the form of its answer too, and how two results compare.

The text has a line such as `returns [1, 2]` or `raises ValueError`, then the line `prints` and what was printed.
Either part may be absent, and an answer asks only for the parts that it has.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from judge.compare.literals import parse, shortened
from judge.compare.modes import ACCEPTED, Compared, CompareSettings, compare
from judge.compare.values import value_difference
from judge.compare.words import Tolerance
from judge.model.text import visible

_FORM = re.compile(
    rb"(?:returns ([^\n]*)(?:\n|\Z)|raises ([\w.\x80-\xff]*) *(?:\n|\Z))?(?:prints(?:\n|\Z)(.*)|\s*)", re.S
)
# A right value's text is no longer than this, even with 17 digits for each 0. So the answer bounds our work.
_GROWTH, _SLACK = 10, 100_000


class CallResult(NamedTuple):
    value: str | None = None  # as a literal
    exception: str | None = None  # the name of its class
    printed: bytes | None = None

    @staticmethod
    def is_one(text: bytes) -> bool:
        return bool(text.strip() and _FORM.fullmatch(text))

    @classmethod
    def parse(cls, text: bytes) -> CallResult:
        """Text of any other form is taken as what was printed."""
        match = _FORM.fullmatch(text)
        if match is None or not text.strip():
            return cls(printed=text)
        value, exception = (None if part is None else part.decode(errors="replace") for part in match.group(1, 2))
        return cls(value, exception, match[3])

    def text(self) -> bytes:
        first_line = ""
        if self.exception is not None:
            first_line = f"raises {self.exception}\n"
        elif self.value is not None:
            first_line = f"returns {self.value}\n"
        return first_line.encode() + (b"" if self.printed is None else b"prints\n" + self.printed)


def compare_results(expected: CallResult, got: CallResult, settings: CompareSettings) -> Compared:
    """An exception in `got` must be the expected one. Raises ValueError if the expected value cannot be read."""
    if expected.exception is not None and got.exception is None:
        message = f"expected the exception {expected.exception}, but returned {visible(shortened(got.value or ''))}"
        is_returned = got.value == f"<{expected.exception} object>"
        return Compared("WA", f"{message}; use raise, not return" if is_returned else message)
    if expected.value is not None and expected.value != got.value:
        difference = _returned_difference(expected.value, got, settings)
        if difference:
            return Compared("WA", visible(difference))
    if expected.printed is None:
        return ACCEPTED
    compared = compare(expected.printed, got.printed or b"", settings)
    if compared.verdict == "AC":
        return compared
    if not got.printed and got.value not in (None, "None", expected.value):
        return Compared("WA", f"returned {visible(shortened(got.value or ''))} but printed nothing; use print")
    return Compared(compared.verdict, f"in what was printed, {compared.message}")


def _returned_difference(expected: str, got: CallResult, settings: CompareSettings) -> str:
    wanted, text = parse(expected), got.value or ""
    if text == "None" and wanted.kind != "None":
        if got.printed:
            printed = shortened(got.printed[:1000].decode(errors="replace").strip())
            return f"printed {printed} but returned None, and {wanted.text} was expected; use return, not print"
        return f"expected {wanted.text}, got None; is a return statement missing?"
    if len(text) > _GROWTH * len(expected) + _SLACK:
        return f"expected {wanted.text}, got {shortened(text)}, which is far larger"
    try:
        value = parse(text)
    except ValueError:
        return f"expected {wanted.text}, got {shortened(text)}"
    tolerance = Tolerance.of(settings.tolerance, settings.tolerance_kind, exact_integers=settings.exact_integers)
    return value_difference(wanted, value, tolerance)
