"""Finds text that was meant as a picture, a link, a formula or a table, and that Markdown takes for something else."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_BARS = "in a formula write \\lvert x \\rvert for |x|, and elsewhere \\| for a bar"
_SPACED = "put an address with spaces in angle brackets, as in (<my figure.svg>)"
_SLIPS = (
    (re.compile(r"!\[[^\[\]]*\]\([^()\n]*\)"), "picture", _SPACED),
    (re.compile(r"(?<!!)\[[^\[\]]*\]\([^()\n]* [^()\n]*\.[A-Za-z]{2,4}\)"), "link", _SPACED),
    (
        re.compile(r"\$(?: +[A-Za-z] +|(?=[^$`]*?(?:\\[A-Za-z]|[\^_<=>]))(?!\d[\d.,]* +[a-z]{2})[^$`]+)(?<!\\)\$"),
        "formula",
        "leave no space inside the dollar signs and no digit beside them, or write \\( … \\); \\$ is a dollar sign",
    ),
)
_RULER = re.compile(r"(?m)^(?=.*\|)(?=.*--)[-|: \t]+$")


def mark_slip(state: StateInline, silent: bool) -> bool:
    """The last inline rule. It leaves a mark, and the text stays as it is."""
    for pattern, kind, fix in () if silent else _SLIPS:
        if found := pattern.match(state.src, state.pos, state.posMax):
            message = f"{' '.join(found[0].split())[:60]} is shown as text, not as a {kind}"
            state.push("html_inline", "", 0).meta["slip"] = state.src.count("\n", 0, state.pos), message, fix
    return False


def slips(tokens: Sequence[Token], text: str) -> Iterator[tuple[int, str, str]]:
    """The line of each, counted from 0, with the message and the fix."""
    lines, columns = text.split("\n"), 0
    for token in tokens:
        line = token.map[0] if token.map else 0
        if token.type == "table_open":
            columns = _cells(lines[line + 1])
        elif token.type == "tr_open" and _cells(lines[line]) > columns:
            yield line, "this row has more cells than its table, so the last are not shown", _BARS
        elif token.type == "inline":
            if (ruler := _RULER.search(token.content)) and ruler.start():
                head = line + token.content.count("\n", 0, ruler.start()) - 1
                yield head, "this is shown as text, since a table's first two rows need equally many cells", _BARS
            for below, message, fix in (child.meta["slip"] for child in token.children or () if "slip" in child.meta):
                yield line + below, message, fix


def _cells(row: str) -> int:
    return len(re.split(r"(?<!\\)\|", row.lstrip("> \t").removeprefix("|").rstrip("| \t")))
