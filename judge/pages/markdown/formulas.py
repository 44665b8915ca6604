"""TeX formulas as MathML that fits a phone.

Browsers do not break a <math> element across lines. So a long formula becomes several, and what cannot be divided
gets a frame that scrolls.
"""

import re
from collections.abc import Iterator, Sequence
from html import unescape

from math_core import LatexError, LatexToMathML

from judge.pages.errors import mistake

_MAX_CHARACTERS = 4000  # the converter recurses without a limit, and would take the process down
_FITS_A_PHONE = 12  # symbols
_LONG_DISPLAY = 30  # symbols; a shorter formula on a line of its own stays whole
_MACROS = {"mbox": r"\text{#1}", "hbox": r"\text{#1}"}
# A line may end after these operators. A later set is used only where the earlier ones leave too long a piece.
_BREAKS = (",;", "=≠<>≤≥⩽⩾≈≡∼∈∉⊂⊆⊃⊇→←↔⇒⇐⇔↦⟶⟵⟷⟹⟸⟺⟼∣", "+−×⋅·∧∨∪∩⊕")
_TAG = re.compile(r"<(/?)[^<>]*?(/?)>")
_OPERATOR = re.compile(r'<mo(?![^>]*(?:form=|lspace="0" rspace="0"))(?: [^>]*)?>([^<]+)</mo>')  # not a sign, as in -1
_SPACE = re.compile(r'<mspace [^>]*width="([\d.]+)(em)?')


class Formulas:
    """The formulas of one text. They share equation numbers, and what \\newcommand defines."""

    def __init__(self) -> None:
        self._converter = LatexToMathML(
            macros=_MACROS, global_group=True, fancy_error=False, allow_unreliable_rendering=True
        )

    def pieces(self, tex: str, *, display: bool) -> list[str]:
        """The HTML of a formula, in pieces between which a line may end."""
        math = self._convert(tex, display=display)
        elements = list(_elements(math.partition(">")[2].removesuffix("</math>")))
        rows = ["".join(row) for row in _divided(elements, _BREAKS)]
        if not display:
            return list(map(_inline, rows))
        if len(rows) == 1 or _width(math) <= _LONG_DISPLAY:
            return [f'<span class="formula display" tabindex="0">{math}</span>']
        math = "".join(f'<math displaystyle="true">{row}</math>' for row in rows)
        return [f'<span class="formula display divided" tabindex="0">{math}</span>']

    def _convert(self, tex: str, *, display: bool) -> str:
        if len(tex) > _MAX_CHARACTERS:
            fix = "split it, or look for a lost $"
            raise mistake(f"a formula is longer than {_MAX_CHARACTERS:,} characters", fix)
        try:
            return self._converter.convert_with_global_state(tex.strip(), displaystyle=display)
        except LatexError as error:
            cause = re.sub(r"^\d+: ", "", str(error)).rstrip(".")
            shown = " ".join(tex.split())[:60]
            raise mistake(f"bad formula ${shown}$: {cause}", "mend it, or write \\$ for a dollar sign") from None


def _inline(row: str) -> str:
    math = f"<math>{row}</math>"
    return f'<span class="formula" tabindex="0">{math}</span>' if _width(row) > _FITS_A_PHONE else math


def _width(row: str) -> float:
    """A rough width in symbols, where a long arrow counts as two."""
    text = unescape(_TAG.sub("", row))
    long_arrows = sum("\u27f5" <= char <= "\u27ff" for char in text)
    spaces = sum(float(size) if is_em else _FITS_A_PHONE for size, is_em in _SPACE.findall(row))
    return len(text) + long_arrows + spaces


def _elements(row: str) -> Iterator[str]:
    """The outermost elements of some MathML."""
    start = depth = 0
    for tag in _TAG.finditer(row):
        is_end, is_empty = tag.groups()
        if not is_empty:
            depth += -1 if is_end else 1
        if depth == 0:
            yield row[start : tag.end()]
            start = tag.end()


def _divided(elements: list[str], breaks: Sequence[str]) -> list[list[str]]:
    if not breaks or _width("".join(elements)) <= _FITS_A_PHONE:
        return [elements]
    rows: list[list[str]] = [[]]
    for element in elements[:-1]:
        operator = _OPERATOR.fullmatch(element)
        if operator and rows[-1] and unescape(operator[1]) in breaks[0]:
            rows[-1].append(element.replace("<mo", '<mo form="infix"', 1))  # it keeps its spacing at the end of a row
            rows.append([])
        else:
            rows[-1].append(element)
    rows[-1].append(elements[-1])
    return [piece for row in rows for piece in _divided(row, breaks[1:])]
