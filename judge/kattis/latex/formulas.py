"""A statement's formulas as Markdown that `judge publish` will take."""

import re

from math_core import LatexError, LatexToMathML

_MAX_CHARACTERS = 4000  # the converter recurses without a limit
# What LaTeX and MathJax take, in the words that the site's converter knows.
_RESPELLINGS = {
    r"\\(mbox|hbox|textnormal|textsc)\b": r"\\text",
    r"\\(emph)\b": r"\\textit",
    r"\\(ensuremath|xspace|nolimits|allowbreak|displaybreak|small|large|Large|normalsize)\b": "",
    r"\\(textellipsis|dotsc|dotsb|dotso|hdots)\b": r"\\dots",
    r"\{\s*\\(rm|bf|it|tt|sf|cal)\b\s*([^{}]*)\}": r"{\\math\1{\2}}",
    r"\\(leq|geq)\{\}": r"\\\1 ",
    r"\\verbatimblock\b": r"\\texttt",
}


def formula(tex: str, *, display: bool) -> tuple[str, bool]:
    """The Markdown, and whether it is a formula. One that cannot be typeset is shown as its source."""
    tex = " ".join(tex.split())
    for pattern, replacement in _RESPELLINGS.items():
        tex = re.sub(pattern, replacement, tex)
    tex = re.sub(r"(?<!\\)\\$", "", tex.strip()).strip()
    # A dollar sign would end the formula, so one inside \text{...} steps out of the text instead.
    tex = re.sub(r"(?<!\\)\$([^$]*)\$", r"}\1\\text{", tex)
    if not tex:
        return "", True
    if not _can_typeset(tex):
        return f"`{tex.replace('`', '')}`", False
    return f"\n\n$$\n{tex}\n$$\n\n" if display else f"${tex}$", True


def _can_typeset(tex: str) -> bool:
    try:
        return len(tex) <= _MAX_CHARACTERS and bool(
            LatexToMathML(allow_unreliable_rendering=True).convert_with_global_state(tex, displaystyle=False)
        )
    except LatexError:
        return False
