"""All that the templates get to know. Pages are made from these values alone, so a template cannot leak a spec."""

import re

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from judge.languages.highlight import highlight
from judge.model.run import Limits
from judge.model.text import visible
from judge.pages.markdown.prose import Prose

MAX_LINES = 200
MAX_CHARACTERS = 20_000
PAPER_FACTOR = 5  # paper has no links, so it takes a text that is this many times as long
_UNSHOWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\udc80-\udcff]")


class ShownFile(Struct, frozen=True, kw_only=True):
    name: str
    href: str
    size: int
    html: Markup = Markup()
    cut: bool = False  # the text is only the file's start
    exact: bool = False  # the text is the file
    on_paper: Markup = Markup()  # the whole of a text that is cut, unless it is too long for paper too

    @property
    def is_cut_on_paper(self) -> bool:
        return self.cut and not self.on_paper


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


class ShownPart(Struct, frozen=True):
    """One text of a test, such as its call, its arguments or a file. The file's `href` is empty if it is too large."""

    label: str
    file: ShownFile


class ShownTest(Struct, frozen=True, kw_only=True):
    name: str
    given: tuple[ShownPart, ...] = ()
    expected: tuple[ShownPart, ...] = ()
    exit: int | None = None
    is_unit: bool = False  # a case of a file of unit tests, which has only its name


class ShownGroup(Struct, frozen=True):
    name: str
    points: float
    rule: str
    visibility: str = ""  # whether and when its tests are shown; empty where that is never so for any group
    tests: tuple[ShownTest, ...] = ()
    more_tests: int = 0  # public, but too many for the page


class ShownTime(Struct, frozen=True):
    words: str  # with its zone and offset
    iso: str


class ShownAssignment(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    anchor: str  # on the index
    is_released: bool  # false only ever in a preview
    due: ShownTime | None
    closes: ShownTime | None  # only if that is after `due`
    late_rule: str
    marking: str  # its weights, and the points that are given by hand


class ShownPractice(Struct, frozen=True, kw_only=True):
    """The editor on a problem's page."""

    worker: str  # the address of the script that runs Python
    file_name: str
    starter: str
    example: str  # an input or a call, for the student to change
    lacks_setup: bool  # whether tests give arguments or files, which an input of one's own does not


class ShownProblem(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    href: str
    draft: bool  # only ever in a preview
    assignment: ShownAssignment | None
    limits: Limits
    points: float
    comparison: str
    library: str  # the name that students' code is loaded under; empty for a whole program
    input_label: str
    answer_label: str
    statement: Prose
    judging: tuple[Markup, ...]
    samples: tuple[ShownSample, ...]
    groups: tuple[ShownGroup, ...]
    starter: tuple[ShownFile, ...]
    attachments: tuple[ShownFile, ...]
    download: ShownFile | None  # a zip of the samples, the shown tests, the starter, the attachments and the kit
    download_contents: str
    title_html: Markup = Markup()  # the title with its formulas
    practice: ShownPractice | None = None


class ShownCourse(Struct, frozen=True, kw_only=True):
    title: str
    language: str
    introduction: Prose
    problems: tuple[ShownProblem, ...]  # by assignment, and then those that are in none
    assignments: tuple[ShownAssignment, ...]  # in the order of their due times
    slip_rule: str
    calendar: str  # an address; empty if there is no deadline
    as_of: ShownTime | None  # the time that the site was made for, if that was not the present
    guide: str  # the address of the page on checking and handing in
    hand_in: Prose


def listing(
    name: str, href: str, data: bytes, lexer: str = "", *, lines: int = MAX_LINES, characters: int = MAX_CHARACTERS
) -> ShownFile:
    """A file as a page shows it. What is not shown whole and unchanged cannot be copied, only downloaded."""
    start, is_whole = _start(data, lines, characters)
    text = _UNSHOWABLE.sub(_escape, start)
    file = ShownFile(name=name, href=href, size=len(data), html=highlight(text, lexer))
    if is_whole:
        return replace(file, exact=text == start)
    longer, is_whole = _start(data, PAPER_FACTOR * lines, PAPER_FACTOR * characters)
    return replace(
        file, cut=True, on_paper=highlight(_UNSHOWABLE.sub(_escape, longer), lexer) if is_whole else Markup()
    )


def _start(data: bytes, lines: int, characters: int) -> tuple[str, bool]:
    """The start of a text, and whether that is all of it."""
    whole = data[: 4 * characters + 4].decode(errors="surrogateescape")
    rows = whole[:characters].split("\n", lines)
    start = "\n".join([*rows[:lines], ""] if len(rows) > lines else rows)
    return start, start == whole


def _escape(match: re.Match[str]) -> str:
    return visible(match[0].encode(errors="surrogateescape").decode(errors="backslashreplace"))
