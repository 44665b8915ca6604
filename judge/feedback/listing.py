"""A student's source as highlighted lines, with the staff's comments."""

from collections.abc import Sequence

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from judge.languages.catalog import Catalog
from judge.languages.highlight import mark_up
from judge.languages.lexing import MAX_BYTES, tokens
from judge.model.grades import Comment
from judge.model.program import Program
from judge.model.text import visible

_MAX_LINES = 3000  # of one submission


class SourceListing(Struct, frozen=True):
    name: str
    lines: tuple[Markup, ...]
    first: int  # the lines of the earlier files, counted as similarity counts them
    cut: bool  # the end is left out
    line_comments: dict[int, list[Comment]] = {}  # by line, from 1
    comments: tuple[Comment, ...] = ()  # on the file as a whole, or on a line that is not shown


def listings(program: Program, catalog: Catalog) -> tuple[SourceListing, ...]:
    lexer = catalog.get(program.language).lexer
    found = []
    first, budget = 0, MAX_BYTES
    for file in program.files:
        data = file.data[:budget]
        lines = mark_up(tokens(data, lexer)).split("\n")
        if not lines[-1]:
            lines.pop()
        shown = tuple(Markup(visible(line, keep="\t")) for line in lines[: max(0, _MAX_LINES - first)])
        found.append(SourceListing(file.name, shown, first, cut=len(shown) < len(lines) or len(data) < len(file.data)))
        first += file.data.count(b"\n") + 1
        budget -= len(data)
    return tuple(found)


def with_comments(source: SourceListing, comments: Sequence[Comment]) -> SourceListing:
    """A comment stands beside its line, or under the file if it has no line or the listing lacks that line."""
    by_line: dict[int, list[Comment]] = {}
    on_file = []
    for comment in comments:
        if comment.file != source.name:
            continue
        if comment.line is not None and comment.line <= len(source.lines):
            by_line.setdefault(comment.line, []).append(comment)
        else:
            on_file.append(comment)
    return replace(source, line_comments=by_line, comments=tuple(on_file))
