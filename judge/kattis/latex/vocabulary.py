"""The LaTeX that statements use: its macros and environments, their parser, and the formulas that the site can typeset.

In the tables, { stands for a required argument and [ for an optional one.
"""

import logging
import re
from functools import cache
from typing import Any

from math_core import LatexError, LatexToMathML
from pylatexenc import latex2text, latexwalker, macrospec

LatexNode = Any  # pylatexenc has no types

HEADINGS = {"section": "##", "subsection": "###", "subsubsection": "####", "paragraph": "####"}
STYLES = {"textbf": "**", "emph": "*", "textit": "*", "textsl": "*", "sout": "~~"}
TAGS = {"underline": "u", "textsuperscript": "sup", "textsubscript": "sub"}
SWITCHES = {"bf": "**", "bfseries": "**", "it": "*", "em": "*", "itshape": "*", "sl": "*", "tt": "`", "ttfamily": "`"}
# Macros with their arguments. Of the first kind the last argument is kept, and of the second nothing.
PLAIN = {
    **dict.fromkeys(("textsc", "textrm", "textsf", "textnormal", "textup", "text", "mbox", "fbox", "centerline"), "{"),
    "textcolor": "[{{",
    "colorbox": "[{{",
    "multicolumn": "{{{",
    "multirow": "{{{",
    "makecell": "[{",
    "scalebox": "{{",
    "resizebox": "{{{",
    "raisebox": "{{",
    "parbox": "[{{",
    "makebox": "[[{",
    "subfloat": "[{",
}
LAYOUT = {
    **dict.fromkeys(("noindent", "indent", "centering", "raggedright", "protect", "relax", "xspace", "-", "/"), ""),
    **dict.fromkeys(("hline", "toprule", "midrule", "bottomrule", "smallskip", "medskip", "bigskip", "@"), ""),
    **dict.fromkeys(("newpage", "clearpage", "pagebreak", "nopagebreak", "vfill", "hfill", "rm", "sc", "sf"), ""),
    **dict.fromkeys(("tiny", "scriptsize", "footnotesize", "small", "normalsize", "large", "Large", "LARGE"), ""),
    **dict.fromkeys(("huge", "Huge", "normalfont", "nextsample", "remainingsamples", "problemyamlname"), ""),
    **dict.fromkeys(("label", "cline", "phantom", "usetikzlibrary", "plainproblemname"), "{"),
    **dict.fromkeys(("color", "usepackage", "captionsetup"), "[{"),
    "vspace": "*{",
    "hspace": "*{",
    "setlength": "{{",
    "definecolor": "{{{",
}
SIGNATURES = {
    **dict.fromkeys((*STYLES, *TAGS, "texttt", "url", "problemname", "verbatimblock", "lstinline"), "{"),
    **dict.fromkeys(HEADINGS, "*[{"),
    "illustration": "{{{",
    "href": "{{",
    "caption": "*[{",
    "subcaption": "*[{",
    "pageref": "{",
    "epigraph": "{{",
}
SYMBOLS = {
    "textasciicircum": "^",
    "textbackslash": "\\",
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textasciitilde": "~",
    ",": " ",
}
SPECIALS = {"~": "\u00a0", "``": "“", "''": "”", "--": "–", "---": "—"}
SECTIONS = ("Input", "Output", "Interaction", "Scoring")
TABLES = {"tabular": "[{", "tabular*": "{[{", "tabularx": "{[{", "longtable": "[{"}
FIGURES = {"figure": "[", "figure*": "[", "table": "[", "wrapfigure": "[{[{", "subfigure": "[{"}
FIGURES |= {"table*": "[", "wraptable": "[{[{", "subtable": "[{"}
FRAMES = {"minipage": "[[[{", "multicols": "{"} | dict.fromkeys(
    ("center", "centering", "flushleft", "flushright", "document", "samepage", "small"), ""
)
LISTS = ("itemize", "enumerate", "description")
FORMULAS = ("equation", "displaymath", "align", "eqnarray", "gather", "multline", "math")
DRAWINGS = ("tikzpicture", "picture", "comment")
_MAX_FORMULA_CHARACTERS = 4000  # the converter recurses without a limit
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


def parse(tex: str) -> list[LatexNode]:
    logging.getLogger("pylatexenc").setLevel(logging.ERROR)  # what it cannot convert is reported in our own words
    nodes: list[LatexNode] = latexwalker.LatexWalker(tex, _context(), tolerant_parsing=True).get_latex_nodes()[0]
    return nodes


def plain_text(nodes: list[LatexNode]) -> str | None:
    """The text, with accents and symbols as Unicode. None if a macro lacks its arguments."""
    try:
        return str(_converter().nodelist_to_text(nodes))
    except (LookupError, AttributeError, TypeError, ValueError):
        return None


def symbol(node: LatexNode) -> str | None:
    """The text that a macro stands for, if it is one of LaTeX's own."""
    if node.macroname in SYMBOLS:
        return SYMBOLS[node.macroname]
    return plain_text([node]) if _converter().latex_context.get_macro_spec(node.macroname) else None


@cache
def _context() -> Any:
    context = latexwalker.get_default_latex_context_db()
    environments = TABLES | FIGURES | FRAMES | dict.fromkeys(LISTS, "[")
    context.add_context_category(
        "statements",
        macros=[macrospec.MacroSpec(name, spec) for name, spec in (SIGNATURES | PLAIN | LAYOUT).items()],
        environments=[macrospec.EnvironmentSpec(name, spec) for name, spec in environments.items()],
        prepend=True,
    )
    return context


@cache
def _converter() -> Any:
    return latex2text.LatexNodes2Text()


def formula(tex: str, *, display: bool) -> tuple[str, bool]:
    """A formula as Markdown, and whether it can be typeset. One that cannot is shown as its source."""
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
    if len(tex) > _MAX_FORMULA_CHARACTERS:
        return False
    converter = LatexToMathML(allow_unreliable_rendering=True)
    try:
        return bool(converter.convert_with_global_state(tex, displaystyle=False))
    except LatexError:
        return False
