"""The site's parser for our dialect of Markdown, with a lint for text that it takes for something unintended.

Links, images, formulas and raw HTML carry `meta["line"]`: how many lines into their paragraph they start.
An image with a title in quotes also carries `meta["typed_title"]`.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from judge.course.dialect import dialect, formula

_InlineRule = Callable[[StateInline, bool], bool]

_AUTOLINK = re.compile(r"<(https?://|ftp://|mailto:|[^\s:<>]+@)", re.IGNORECASE)
_BARS = "in a formula write \\lvert x \\rvert for |x|, and elsewhere \\| for a bar"
_SPACED = "put an address with spaces in angle brackets, as in (<my figure.svg>)"
_UNPARSED = (
    (re.compile(r"!\[[^\[\]]*\]\([^()\n]*\)"), "picture", _SPACED),
    (re.compile(r"(?<!!)\[[^\[\]]*\]\([^()\n]* [^()\n]*\.[A-Za-z]{2,4}\)"), "link", _SPACED),
    (
        re.compile(r"\$(?: +[A-Za-z] +|(?=[^$`]*?(?:\\[A-Za-z]|[\^_<=>]))(?!\d[\d.,]* +[a-z]{2})[^$`]+)(?<!\\)\$"),
        "formula",
        "leave no space inside the dollar signs and no digit beside them, or write \\( … \\); \\$ is a dollar sign",
    ),
)
_TEX_COMMAND = re.compile(r"\\[a-z]{2,}\*?\{[^{}\n]{0,40}\}?")
_TEX_FIX = "put a formula between $ or $$, code between backticks, and write other text in Markdown"
_TYPED_TITLE = re.compile(r"""\s(["'])((?:(?!\1)[^\\]|\\.)*)\1\s*\)\Z""")
# Keys with values, as other tools write them: "author: Ann", with lists, indented lines and comments below.
_SETTINGS = re.compile(r"(?:#.*\n)*(?:[a-z][\w-]*:(?: .*)?\n(?:(?:[-# \t].*)?\n)*+)*+")
_RULER = re.compile(r"(?m)^(?=.*\|)(?=.*--)[-|: \t]+$")


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Every address is checked later, where a bad one gets a message."""
        return True


@cache
def parser() -> MarkdownIt:
    markdown = dialect(_Markdown("commonmark", {"xhtmlOut": False, "maxNesting": 100}))
    rules: dict[str, _InlineRule] = {
        "link": rules_inline.link,
        "image": _image,
        "html_inline": rules_inline.html_inline,
        "math_inline": formula,
    }
    for name, rule in rules.items():
        markdown.inline.ruler.at(name, _with_line(rule))
    markdown.inline.ruler.at("autolink", _autolink)
    markdown.inline.ruler.at("emphasis", _emphasis)
    markdown.inline.ruler.before("escape", "lint_tex", _mark_tex)
    markdown.inline.ruler.push("lint", _mark_unparsed)
    return markdown


def is_wide(char: str) -> bool:
    """Chinese and Japanese characters and their punctuation, which are written without spaces."""
    return bool(char) and unicodedata.east_asian_width(char) in "WF" and not "\uac00" <= char <= "\ud7a3"


def _with_line(rule: _InlineRule) -> _InlineRule:
    def run(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        for token in state.tokens[count:]:
            token.meta.setdefault("line", state.src.count("\n", 0, start))
        return True

    return run


def _image(state: StateInline, silent: bool) -> bool:
    start = state.pos
    if not rules_inline.image(state, silent):
        return False
    if not silent and (title := _TYPED_TITLE.search(state.src, start, state.pos)):
        state.tokens[-1].meta["typed_title"] = title[2]
    return True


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


def _mark_unparsed(state: StateInline, silent: bool) -> bool:
    """The last inline rule. It marks text that looks like a picture, a link or a formula, for `lint` to report."""
    if silent:
        return False
    for pattern, kind, fix in _UNPARSED:
        if found := pattern.match(state.src, state.pos, state.posMax):
            message = f"{' '.join(found[0].split())[:60]} is shown as text, not as a {kind}"
            _mark(state, message, fix)
    return False


def _mark_tex(state: StateInline, silent: bool) -> bool:
    """Marks TeX outside a formula, such as a bare \\begin{align}, unless its paragraph has a mark already."""
    found = None if silent else _TEX_COMMAND.match(state.src, state.pos, state.posMax)
    if found and not any("lint" in token.meta for token in state.tokens):
        _mark(state, f"{found[0]} is shown as text, since it stands outside a formula", _TEX_FIX)
    return False


def _mark(state: StateInline, message: str, fix: str) -> None:
    state.push("html_inline", "", 0).meta["lint"] = state.src.count("\n", 0, state.pos), message, fix


def lint(tokens: Sequence[Token], text: str) -> Iterator[tuple[int, str, str]]:
    """Finds text that is lost or shown raw. Each find has its line, counted from 0, a message and a fix."""
    lines, columns = text.split("\n"), 0
    for token in tokens:
        line = token.map[0] if token.map else 0
        if token.type == "front_matter" and token.content.strip() and not _SETTINGS.fullmatch(f"{token.content}\n"):
            message = "the text from this --- to the next is taken for settings, and is not shown"
            yield line, message, "write *** for a rule at the top"
        elif token.type == "table_open":
            columns = _cells(lines[line + 1])
        elif token.type == "tr_open" and _cells(lines[line]) > columns:
            yield line, "this row has more cells than its table, so the last are not shown", _BARS
        elif token.type == "inline":
            ruler = _RULER.search(token.content)
            if ruler and ruler.start():
                head = line + token.content.count("\n", 0, ruler.start()) - 1
                yield head, "this is shown as text, since a table's first two rows need equally many cells", _BARS
            for child in token.children or ():
                if "lint" in child.meta:
                    below, message, fix = child.meta["lint"]
                    yield line + below, message, fix


def _cells(row: str) -> int:
    return len(re.split(r"(?<!\\)\|", row.lstrip("> \t").removeprefix("|").rstrip("| \t")))
