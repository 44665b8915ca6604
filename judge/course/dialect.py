"""Our dialect of Markdown, for packages and for the site: CommonMark with tables, footnotes and TeX formulas."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath.index import math_block_dollar, math_inline_dollar
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

_DOLLARS = math_inline_dollar(allow_space=False, allow_digits=False, allow_double=True)  # "$5 and $10" is text
_DOLLAR_BLOCK = math_block_dollar(allow_labels=False, allow_blank_lines=True)
_POLYGON = re.compile(r"(?P<open>\${6}|\${3})(?P<tex>(?:[^\\$]|\\.)+)(?P=open)", re.DOTALL)
_LATEX = re.compile(r"(?P<open>\\\()(?P<tex>(?:[^\\$`]|\\[^()])+)\\\)")
_LATEX_DISPLAY = re.compile(r"(?P<open>\\\[)(?P<tex>(?:[^\\$`]|\\[^\[\]])+)\\\]")
_SURELY_TEX = re.compile(r"\A\n|(?<!\\)(\\[A-Za-z]|\^)")


def dialect(markdown: MarkdownIt) -> MarkdownIt:
    """Adds our extensions to a CommonMark parser."""
    markdown.enable(["table", "strikethrough"]).use(front_matter_plugin).use(footnote_plugin, inline=False)
    markdown.inline.ruler.before("escape", "math_inline", formula)
    markdown.block.ruler.before("fence", "math_block", _formula_block)
    return markdown


def formula(state: StateInline, silent: bool) -> bool:
    """The inline rule for a formula between dollar signs, or between the brackets of LaTeX."""
    source, start = state.src, state.pos
    if source[start] not in "$\\":
        return False
    found = _POLYGON.match(source, start, state.posMax) or _LATEX.match(source, start, state.posMax)
    # a\[i\] is also how Markdown writes plain brackets.
    display = _LATEX_DISPLAY.match(source, start, state.posMax)
    if display and _SURELY_TEX.search(display["tex"]):
        found = display
    if not found:  # a price does not pair up with a dollar sign inside a later piece of code
        return (
            source[start] == "$" and "`" not in source[start : source.find("$", start + 1)] and _DOLLARS(state, silent)
        )
    if not silent:
        inline = found["open"] in ("\\(", "$$$")
        token = state.push("math_inline" if inline else "math_inline_double", "math", 0)
        token.content, token.markup = found["tex"].strip(), "$" if inline else "$$"
    state.pos = found.end()
    return True


def _formula_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    is_polygon = state.src.startswith("$$$", state.bMarks[start] + state.tShift[start])
    return not is_polygon and _DOLLAR_BLOCK(state, start, end, silent)
