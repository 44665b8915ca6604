"""All that the templates get to know. Pages are made from these values alone, so a template cannot leak a spec."""

import re

from markupsafe import Markup
from msgspec import Struct

from judge.languages.highlight import highlight
from judge.model.run import Limits
from judge.model.text import visible
from judge.pages.markdown.prose import Prose

MAX_LINES = 200
MAX_CHARACTERS = 20_000
_UNSHOWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\udc80-\udcff]")


class ShownFile(Struct, frozen=True, kw_only=True):
    name: str
    href: str
    size: int
    html: Markup = Markup()
    cut: bool = False  # the text is only the file's start
    exact: bool = False  # the text is the file


class DialogueTurn(Struct, frozen=True):
    """Lines that one side of an interactive problem writes in a row."""

    yours: bool
    text: str


class ShownSample(Struct, frozen=True, kw_only=True):
    name: str
    input: ShownFile | None = None
    output: ShownFile | None = None
    dialogue: tuple[DialogueTurn, ...] = ()  # instead of input and output, in an interactive problem
    picture: str = ""  # an address
    explanation: Prose = Prose()


class ShownGroup(Struct, frozen=True):
    name: str
    points: float
    rule: str


class ShownProblem(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    href: str
    draft: bool  # only ever in a preview
    limits: Limits
    points: float
    comparison: str
    answer_label: str
    statement: Prose
    judging: tuple[Markup, ...]
    samples: tuple[ShownSample, ...]
    groups: tuple[ShownGroup, ...]
    starter: tuple[ShownFile, ...]
    attachments: tuple[ShownFile, ...]
    download: ShownFile | None  # a zip of the samples, the starter and the attachments


class ShownCourse(Struct, frozen=True, kw_only=True):
    title: str
    language: str
    introduction: Prose
    problems: tuple[ShownProblem, ...]


def listing(name: str, href: str, data: bytes, lexer: str = "") -> ShownFile:
    """A file as a page shows it. What is not shown whole and unchanged cannot be copied, only downloaded."""
    whole = data[: 4 * MAX_CHARACTERS + 4].decode(errors="surrogateescape")
    lines = whole[:MAX_CHARACTERS].split("\n", MAX_LINES)
    start = "\n".join([*lines[:MAX_LINES], ""] if len(lines) > MAX_LINES else lines)
    text = _UNSHOWABLE.sub(_escape, start)
    html = highlight(text, lexer)
    return ShownFile(name=name, href=href, size=len(data), html=html, cut=start != whole, exact=text == whole)


def _escape(match: re.Match[str]) -> str:
    return visible(match[0].encode(errors="surrogateescape").decode(errors="backslashreplace"))
