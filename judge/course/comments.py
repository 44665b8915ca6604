"""Takes the teacher's comments out of Markdown, for packages and for the site.

CommonMark ends a comment with its paragraph, list item or table cell, and would show the rest. Here it ends at -->.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from judge.course.dialect import dialect
from judge.model.errors import Diagnostic, InputError

_EMPTY = "<!---->"
_IN_HTML = re.compile(r"(?P<comment><!--)")
_IN_TEXT = re.compile(r"(?P<comment><!--)|\\.|(?P<ticks>`++)(?:.*?(?<!`)(?P=ticks)(?!`))?", re.DOTALL)


def without_comments(text: str, file: Path, first_line: int = 1) -> tuple[str, list[int]]:
    """The text without comments, and the original number of each of its lines, counted from 0."""
    text = re.sub(r"\r\n?", "\n", text)
    origins = list(range(text.count("\n") + 1))
    while "<!--" in text and (comments := list(_comments(text))):
        for start, end in reversed(comments):
            line = text.count("\n", 0, start)
            if end is None:
                fix = "end it with -->, or write &lt;!-- to show these characters"
                raise InputError(Diagnostic("this comment never ends", str(file), first_line + origins[line], fix=fix))
            del origins[line + 1 : line + 1 + text.count("\n", start, end)]
            text = _joined(text[:start], text[end:])
    return text, origins


def _joined(before: str, after: str) -> str:
    """A comment on lines of its own still divides two lists, and one that starts a line does not indent it."""
    if before.rpartition("\n")[2].strip():
        return before + after
    return before + (after.lstrip(" \t") if after.partition("\n")[0].strip() else _EMPTY + after)


def _comments(text: str) -> Iterator[tuple[int, int | None]]:
    """The start and end of each comment. It stops after one that leaves its block, as the rest may parse anew."""
    for place, limit, pattern in _stretches(text):
        while found := pattern.search(text, place, limit):
            place = found.end()
            if found["comment"] and not text.startswith(_EMPTY, found.start()):
                close = text.find("-->", place)
                place = close + len("-->")
                yield found.start(), place if close >= 0 else None
                if close < 0 or place > limit:
                    return


def _stretches(text: str) -> Iterator[tuple[int, int, re.Pattern[str]]]:
    """All that is no block of code, with the pattern that finds a comment there."""
    tokens: list[Token] = []
    _parser().block.parse(text, _parser(), {}, tokens)
    starts = [0, *(found.end() for found in re.finditer("\n", text)), len(text)]
    done = 0
    for token in tokens:
        if token.map and not token.nesting and starts[token.map[0]] >= done:  # the cells of a row share its line
            start, end = (starts[min(line, len(starts) - 1)] for line in token.map)
            yield done, start, _IN_HTML
            if token.type not in ("fence", "code_block", "front_matter"):
                yield start, end, _IN_TEXT if token.type == "inline" else _IN_HTML
            done = end
    yield done, len(text), _IN_HTML


@cache
def _parser() -> MarkdownIt:
    return dialect(MarkdownIt("commonmark", {"maxNesting": 100}))
