"""A student's source as highlighted lines."""

from markupsafe import Markup
from msgspec import Struct

from judge.languages.catalog import Catalog
from judge.languages.highlight import mark_up
from judge.languages.lexing import MAX_BYTES, tokens
from judge.model.program import Program
from judge.model.text import visible

_MAX_LINES = 3000  # of one submission


class SourceListing(Struct, frozen=True):
    name: str
    lines: tuple[Markup, ...]
    first: int  # the lines of the earlier files, counted as similarity counts them
    cut: bool  # the end is left out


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
