"""A problem as problem.yaml states it. The reader and the JSON Schema are both derived from these types."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from judge.model.run import Limits

SAMPLE = "sample"  # the group that the samples form
RANDOM, RANDOM_SEED = "random: ", " with {seed}"  # stand around a template in `TestSource.command`
MANIFEST = "manifest.json"  # lies among the folders of the hidden groups

CompareMode = Literal["exact", "unordered", "lines", "tokens", "float", "numbers", "checker"]
ToleranceKind = Literal["either", "absolute", "relative"]
Protocol = Literal["kattis", "testlib"]
Scoring = Literal["all", "each"]
Show = Literal["never", "after_due", "always"]
Publishable = Literal["checker", "interactor", "include", "unit_support"]


class Kind(StrEnum):
    """A kind of test. engine/kinds runs each, and the other packages ask these properties."""

    STREAMS = "streams"
    INTERACTION = "interaction"
    CALL = "call"
    UNIT = "unit"

    @property
    def has_answers(self) -> bool:
        """Whether a test has an expected output, which the reference can give for any input."""
        return self in (Kind.STREAMS, Kind.CALL)

    @property
    def sample_suffix(self) -> str:
        """That of the sample files which students see. An interactor's input may hold what they must find out."""
        return ".interaction" if self is Kind.INTERACTION else ".in"


def _doc(text: str) -> Meta:
    return Meta(description=text)


def _shape(fix: str) -> Meta:
    """What the reader advises when the key is given something other than keys with values."""
    return Meta(extra={"fix": fix})


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A mapping in a YAML file."""

    meant: ClassVar[dict[str, str]] = {}  # for a key that people expect, the one that there is


class TestSource(Section, frozen=True, kw_only=True):
    """Where some tests come from: give one of input, call, random, unit, generate and files."""

    meant: ClassVar[dict[str, str]] = dict.fromkeys(("output", "out", "expected", "expected_output"), "answer")

    name: Annotated[str, _doc("What students read as the test's title, where its group is shown.")] = ""
    input: Annotated[str | None, _doc("The text of one test, exactly as typed.")] = None
    answer: Annotated[str | None, _doc("With input or call: what is printed, instead of the reference's.")] = None
    generate: Annotated[str | None, _doc("A generator and its arguments; {seed} becomes the seed.")] = None
    count: Annotated[int, Meta(ge=1, le=10_000, description="With generate or random: how many tests to make.")] = 1
    files: Annotated[str | None, _doc("A pattern of input files; NAME.ans or NAME.out answers NAME.in.")] = None
    call: Annotated[str | None, _doc("Source text that uses the student's library.")] = None
    returns: Annotated[str | None, _doc("With call, in Python: the value, as a Python literal.")] = None
    raises: Annotated[str | None, _doc("With call, in Python: the name of the exception.")] = None
    random: Annotated[str | None, _doc("A call with placeholders, such as f($int(1, 9)).")] = None
    unit: Annotated[str | None, _doc("A file of pytest, unittest or JUnit tests; each case is one test.")] = None
    args: Annotated[tuple[str, ...] | None, _doc("The program's command-line arguments.")] = None
    given: Annotated[dict[str, str], _doc("Files for the working folder: each name, with the file to copy.")] = {}
    writes: Annotated[dict[str, str], _doc("Files that must be written: each name, with the file to match.")] = {}
    exit: Annotated[Annotated[int, Meta(ge=0, le=255)] | None, _doc("The exit status to end with; 0 by default.")] = (
        None
    )
    matches: Annotated[str | None, _doc("A regular expression that must be found in standard output.")] = None

    @property
    def command(self) -> str | None:
        """What names the generator of these tests, if they have one. `random` stands for a generator of ours."""
        return self.generate if self.random is None else f"{RANDOM}{self.random.strip()}{RANDOM_SEED}"

    @property
    def has_setup(self) -> bool:
        """Whether the test says more about a whole program's run than its input and answer."""
        return bool(self.given or self.writes) or (self.args, self.exit, self.matches) != (None, None, None)


class Group(Section, frozen=True, kw_only=True):
    """Tests that earn points together."""

    name: Annotated[str, _doc("Shown to students, and used as a folder name.")]
    points: Annotated[float, Meta(ge=0, description="What the group is worth.")]
    tests: Annotated[tuple[TestSource, ...], Meta(min_length=1, description="The hidden tests, in order.")]
    scoring: Annotated[Scoring, _doc("all: every test must pass. each: pro rata.")] = "all"
    hint: Annotated[str, _doc("Shown to a student who fails the group.")] = ""
    requires: Annotated[tuple[str, ...], _doc("Earlier groups, or sample, that must pass first.")] = ()
    validator: Annotated[tuple[str, ...], _doc("Further validators, for this group's tests alone.")] = ()
    checker_args: Annotated[
        tuple[str, ...] | None, _doc("Replaces the arguments of the checker and the interactor for this group.")
    ] = None
    show: Annotated[Show, _doc("When students may see these tests, and what their program did on them.")] = "never"
    memcheck: Annotated[bool, _doc("C and C++: a bad access, undefined behaviour or a leak fails a test.")] = False


class Restrictions(Section, frozen=True, kw_only=True):
    """What a program's source must avoid and must do. One that breaks a rule earns nothing."""

    forbid: Annotated[tuple[str, ...], _doc("Names, .methods, imports and statements that may not be used.")] = ()
    recursive: Annotated[tuple[str, ...], _doc("Functions that must call themselves.")] = ()


class LanguageSettings(Section, frozen=True, kw_only=True):
    """How one language is treated in this problem."""

    flags: Annotated[tuple[str, ...], _doc("Further flags for the compiler or interpreter.")] = ()
    time_factor: Annotated[float, Meta(gt=0, le=100, description="Multiplies the time limit.")] = 1.0
    include: Annotated[str | None, _doc("A folder whose files are added to every submission.")] = None


class Files(Section, frozen=True, kw_only=True):
    """Files that a program may use instead of its standard streams."""

    input: Annotated[str | None, _doc("The file that also holds the input.")] = None
    output: Annotated[str | None, _doc("The file that is judged, if the program makes it.")] = None


class Spec(Section, frozen=True, kw_only=True):
    """A course-judge problem. Paths are relative to the problem's folder."""

    meant: ClassVar[dict[str, str]] = {
        **dict.fromkeys(("time", "time_limit", "timeout"), "limits: {time: ...}"),
        **dict.fromkeys(("memory", "memory_limit"), "limits: {memory: ...}"),
    }

    title: Annotated[str, _doc("Shown on pages; the folder's name by default.")] = ""
    library: Annotated[str | None, _doc("Students hand in functions or classes, loaded under this name.")] = None
    rules: Restrictions = Restrictions()
    limits: Limits = Limits()
    compare: Annotated[CompareMode, _doc("How output is compared.")] = "exact"
    tolerance: Annotated[float, Meta(ge=0, description="With float: the error that is allowed.")] = 1e-6
    tolerance_kind: Annotated[ToleranceKind, _doc("With float: how the error is measured.")] = "either"
    exact_integers: Annotated[bool, _doc("With float: a whole number in the answer allows no error.")] = False
    ignore_case: Annotated[bool, _doc("Treat ASCII capitals and small letters as equal.")] = False
    allow_prompts: Annotated[bool, _doc("Ignore prompts for input in the program's output.")] = False
    checker: Annotated[str | None, _doc("With compare: checker, the program and its arguments.")] = None
    interactor: Annotated[str | None, _doc("The program that talks to the submission.")] = None
    protocol: Annotated[Protocol, _doc("How checker and interactor are called.")] = "kattis"
    validator: Annotated[tuple[str, ...], _doc("Programs that exit with 0 or 42 on a valid input.")] = ()
    visualiser: Annotated[str | None, _doc("A program that draws an input and its answer as SVG.")] = None
    starter: Annotated[str | None, _doc("A file for students to start from; it is published.")] = None
    attachments: Annotated[tuple[str, ...], _doc("Patterns of further files to publish.")] = ()
    publish: Annotated[tuple[Publishable, ...], _doc("The problem's own code that goes into the students' kit.")] = ()
    files: Annotated[Files, _shape("write {input: NAME, output: NAME}; test files go in a group's tests")] = Files()
    allowed_languages: Annotated[tuple[str, ...], _doc("The languages to accept; all by default.")] = ()
    languages: Annotated[
        dict[str, LanguageSettings],
        _doc("Settings by language."),
        _shape("to accept only some languages, list them under allowed_languages"),
    ] = {}
    groups: Annotated[tuple[Group, ...], Meta(min_length=1, description="The hidden tests and their points.")]

    @property
    def library_language(self) -> str:
        """The one language of a library problem."""
        return self.allowed_languages[0] if self.allowed_languages else "python"


class Problem(Spec, frozen=True, kw_only=True):
    """A spec, with the place where it was found."""

    name: str
    folder: Path

    @property
    def kind(self) -> Kind:
        """That of its samples and generated tests. A library problem may have unit tests too."""
        if self.library:
            return Kind.CALL
        return Kind.INTERACTION if self.interactor else Kind.STREAMS

    @property
    def max_score(self) -> float:
        return round(sum(group.points for group in self.groups), 6)

    @property
    def gives_arguments_or_files(self) -> bool:
        """Whether some test gives a program more than its standard input."""
        return any(source.args or source.given for group in self.groups for source in group.tests)

    def allows(self, language: str) -> bool:
        return not self.allowed_languages or language in self.allowed_languages

    def settings(self, language: str) -> LanguageSettings:
        return self.languages.get(language, LanguageSettings())

    def limits_for(self, language: str) -> Limits:
        return self.limits.scaled(self.settings(language).time_factor)


class Sample(Struct, frozen=True):
    name: str
    input: bytes
    answer: bytes | None  # None where the reference has to answer it
    explanation: Path | None  # a Markdown file
