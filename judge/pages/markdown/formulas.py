"""TeX formulas as MathML, so that a page needs no script or font to show them."""

import re

from math_core import LatexError, LatexToMathML

from judge.pages.site.findings import mistake

MAX_CHARACTERS = 4000  # the converter recurses without a limit, and would take the process down
_FITS_A_PHONE = 20  # symbols; browsers do not break a formula across lines
_MACROS = {"mbox": r"\text{#1}", "hbox": r"\text{#1}"}


class Formulas:
    """The formulas of one text. They share equation numbers, and what \\newcommand defines."""

    def __init__(self) -> None:
        self._converter = LatexToMathML(
            macros=_MACROS, global_group=True, fancy_error=False, allow_unreliable_rendering=True
        )

    def html(self, tex: str, *, display: bool) -> str:
        if len(tex) > MAX_CHARACTERS:
            raise mistake(f"a formula is longer than {MAX_CHARACTERS:,} characters", "split it, or look for a lost $")
        try:
            math = self._converter.convert_with_global_state(tex.strip(), displaystyle=display)
        except LatexError as error:
            cause = re.sub(r"^\d+: ", "", str(error)).rstrip(".")
            shown = " ".join(tex.split())[:60]
            raise mistake(f"bad formula ${shown}$: {cause}", "mend it, or write \\$ for a dollar sign") from None
        if display or len(re.sub(r"<[^>]*>", "", math)) > _FITS_A_PHONE:
            return f'<span class="formula{" display" * display}" tabindex="0">{math}</span>'
        return math
