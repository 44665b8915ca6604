"""All that the templates get to know. Pages are made from these values alone, so a template cannot leak a spec."""

from markupsafe import Markup
from msgspec import Struct

from judge.model.run import Limits
from judge.pages.markdown.prose import Prose
from judge.pages.site.listing import Listing, Turn


class ShownSample(Struct, frozen=True, kw_only=True):
    name: str
    input: Listing | None = None
    output: Listing | None = None
    dialogue: tuple[Turn, ...] = ()  # instead of input and output, in an interactive problem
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
    starter: tuple[Listing, ...]
    attachments: tuple[Listing, ...]
    download: Listing | None  # a zip of the samples, the starter and the attachments


class ShownCourse(Struct, frozen=True, kw_only=True):
    title: str
    language: str
    introduction: Prose
    problems: tuple[ShownProblem, ...]
