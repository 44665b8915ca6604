"""Titles and captions: plain text, in which only formulas have a meaning."""

import re
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from judge.course.dialect import formula
from judge.pages.markdown.formulas import Formulas

_STACKED = re.compile(r"<m(sub|sup|frac|sqrt|root|over|under|table)")


def has_formula(text: str) -> bool:
    return any(token.tag == "math" for token in _tokens(text))


def label_html(text: str, formulas: Formulas) -> Markup:
    if not has_formula(text):
        return Markup.escape(text)
    parts = []
    for token in _tokens(text):
        parts += formulas.pieces(token.content, display=False) if token.tag == "math" else [escape(token.content)]
    return Markup("".join(parts))


def label_words(text: str) -> str:
    """For a place without markup, such as a browser's tab. A power stays in TeX, since 105 is not 10^5."""
    if not has_formula(text):
        return text
    formulas, parts = Formulas(), []
    for token in _tokens(text):
        math = "".join(formulas.pieces(token.content, display=False)) if token.tag == "math" else ""
        parts.append(Markup(math).striptags() if math and not _STACKED.search(math) else token.content)
    return "".join(parts)


def _tokens(text: str) -> list[Token]:
    return _parser().parseInline(text)[0].children or []


@cache
def _parser() -> MarkdownIt:
    markdown = MarkdownIt("zero").enable(["escape", "entity"])
    markdown.inline.ruler.before("escape", "math_inline", formula)
    return markdown
