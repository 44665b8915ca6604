"""The site's parser for our dialect of Markdown.

Links, images, formulas and raw HTML carry `meta["line"]`: how many lines into their paragraph they start.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline

from judge.course.dialect import dialect, formula
from judge.pages.markdown.lint import mark_slip

Rule = Callable[[StateInline, bool], bool]

_AUTOLINK = re.compile(r"<(https?://|ftp://|mailto:|[^\s:<>]+@)", re.IGNORECASE)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Every address is checked later, where a bad one gets a message."""
        return True


@cache
def parser() -> MarkdownIt:
    markdown = dialect(_Markdown("commonmark", {"xhtmlOut": False, "maxNesting": 100}))
    rules: dict[str, Rule] = {
        "link": rules_inline.link,
        "image": rules_inline.image,
        "html_inline": rules_inline.html_inline,
        "math_inline": formula,
    }
    for name, rule in rules.items():
        markdown.inline.ruler.at(name, _with_line(rule))
    markdown.inline.ruler.at("autolink", _autolink)
    markdown.inline.ruler.at("emphasis", _emphasis)
    markdown.inline.ruler.push("slip", mark_slip)
    return markdown


def is_wide(char: str) -> bool:
    """Chinese and Japanese characters and their punctuation, which are written without spaces."""
    return bool(char) and unicodedata.east_asian_width(char) in "WF" and not "\uac00" <= char <= "\ud7a3"


def _with_line(rule: Rule) -> Rule:
    def run(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        for token in state.tokens[count:]:
            token.meta.setdefault("line", state.src.count("\n", 0, start))
        return True

    return run


def _autolink(state: StateInline, silent: bool) -> bool:
    """<std::string> is no address."""
    return bool(_AUTOLINK.match(state.src, state.pos)) and rules_inline.autolink(state, silent)


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space beside punctuation, which leaves the stars of **注意。**这里 on the page."""
    start, count = state.pos, len(state.delimiters)
    if not rules_inline.emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    if state.src[start] == "*" and (is_wide(before) or is_wide(after)):
        for delimiter in state.delimiters[count:]:
            delimiter.open, delimiter.close = bool(after.strip()), bool(before.strip())
    return True
