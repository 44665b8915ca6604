"""Files as a page shows them. What is not shown whole and unchanged cannot be copied, only downloaded."""

import re

from markupsafe import Markup
from msgspec import Struct

from judge.languages.highlight import highlight
from judge.model.text import visible
from judge.pages.site.findings import Findings, Place

MAX_LINES = 200
MAX_CHARACTERS = 20_000
_UNSHOWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\udc80-\udcff]")


class Listing(Struct, frozen=True, kw_only=True):
    name: str
    href: str
    size: int
    html: Markup = Markup()
    cut: bool = False  # the text is only the file's start
    exact: bool = False  # the text is the file


class Turn(Struct, frozen=True):
    """Lines that one side of an interactive problem writes in a row."""

    yours: bool
    text: str


def listing(name: str, href: str, data: bytes, lexer: str = "") -> Listing:
    whole = data[: 4 * MAX_CHARACTERS + 4].decode(errors="surrogateescape")
    lines = whole[:MAX_CHARACTERS].split("\n", MAX_LINES)
    start = "\n".join([*lines[:MAX_LINES], ""] if len(lines) > MAX_LINES else lines)
    text = _UNSHOWABLE.sub(_escape, start)
    html = highlight(text, lexer)
    return Listing(name=name, href=href, size=len(data), html=html, cut=start != whole, exact=text == whole)


def _escape(match: re.Match[str]) -> str:
    return visible(match[0].encode(errors="surrogateescape").decode(errors="backslashreplace"))


def dialogue(text: str, place: Place, findings: Findings) -> tuple[Turn, ...]:
    """Reads an .interaction file: `>` starts a line from the submission, and `<` one from the judge."""
    turns: list[Turn] = []
    for number, line in enumerate(text.split("\n")):
        if not line.strip():
            continue
        if line[0] not in "<>":
            fix = "start it with > if the program writes it, or < if the judge does"
            findings.errors.append(place.below(number).diagnostic("this line belongs to neither side", fix))
        elif turns and turns[-1].yours == (line[0] == ">"):
            turns[-1] = Turn(turns[-1].yours, f"{turns[-1].text}\n{line[1:]}")
        else:
            turns.append(Turn(line[0] == ">", line[1:]))
    return tuple(turns)
