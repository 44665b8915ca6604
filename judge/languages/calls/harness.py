"""What the harnesses of all languages share: their interface, the marks that they print, and their words."""

import difflib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Enum, auto
from pathlib import PurePosixPath

from msgspec import Struct

from judge.languages.building.executable import Executable
from judge.languages.language import Language
from judge.languages.reading.copies import copy_number
from judge.languages.reading.definitions import used_names
from judge.languages.reading.driver import is_named_like
from judge.model.guess import Guess
from judge.model.program import Program, SourceFile
from judge.model.run import Limits, RunRequest
from judge.model.text import listed, visible

# A harness prints these on standard output. They are no secret, since forging one earns nothing.
START = "<judge:call-starts>"
END = "<judge:call-ends>"
MISSING = "<judge:missing>"  # followed by the name that the call reached, and that is not defined
INVALID = "<judge:invalid>"  # followed by why the call does not parse
_MAX_NAMES = 2000  # among which a misspelling is looked for
_MAX_COLUMNS = 300


class Cause(Enum):
    INVALID = auto()
    UNDECLARED = auto()  # it uses a name that nothing declares
    UNDEFINED = auto()  # it uses a name that is declared, and has no body


class CallFault(Struct, frozen=True):
    """Why a call cannot run. The message may quote that call, and those that were compiled with it."""

    message: str
    cause: Cause = Cause.INVALID


class CallProgram(Struct, frozen=True):
    program: Program
    options: tuple[str, ...] = ()  # for the compiler


class Harness(ABC):
    """Writes the program that runs one of several calls on a student's files."""

    compiles_calls = True  # otherwise a call is handed over when it runs

    def __init__(
        self, program: Program, included: Sequence[SourceFile], library: str, language: Language, calls: Sequence[str]
    ) -> None:
        """The names in `calls` tell which of the student's files are the library."""
        self.notes: list[str] = []  # they name files and the library, and nothing of a call
        self.guesses: list[Guess] = []
        self.language = language
        self.library = library
        self._calls = calls
        self.wanted = used_names("\n".join(calls), language.family)
        replaced = {PurePosixPath(file.name).name for file in included}
        own = [file for file in program.files if PurePosixPath(file.name).name not in replaced]
        self.own = self._texts(own)
        self.included = self._texts(included)
        self._data = tuple(file for file in (*own, *included) if not language.is_code(file.name))
        self._choose_files()

    @abstractmethod
    def _choose_files(self) -> None:
        """Leaves in `own` the files that make up the library, the likeliest first."""

    @abstractmethod
    def program(self, calls: Sequence[str], undefined: Collection[str] = ()) -> CallProgram:
        """`undefined` are the linker's symbols that need a stand-in."""

    def build_alone(self, build: Callable[[CallProgram], Executable]) -> Executable:
        """Builds the student's files with no call, or raises CompileError. Later programs may differ for it."""
        return build(self.program([]))

    def known_fault(self, call: str) -> CallFault | None:
        """What `build_alone` has shown to be wrong with a call."""
        return None

    def faults(self, calls: Sequence[str], output: str) -> dict[str, CallFault]:
        """The calls that a compiler's output blames."""
        return {}

    def undefined(self, output: str) -> set[str]:
        """The symbols that a linker's output misses."""
        return set()

    def undefined_fault(self, call: str, undefined: Collection[str]) -> CallFault | None:
        """The fault of a call that names one of these symbols."""
        return None

    def advice(self, call: str) -> str:
        """A likely reason why a call failed, where no compiler has checked it."""
        return ""

    def missing(self, name: str) -> str:
        """The message for a name that the student's code does not define."""
        close = closest(name.rpartition("::")[2], self._defined() - self.wanted)
        return misspelt(name, close) if close else shortened(f"{name} is not defined")

    @abstractmethod
    def _defined(self) -> set[str]:
        """The names that the student's files define."""

    def request(self, executable: Executable, number: int, call: str, limits: Limits) -> RunRequest:
        """The run of a call, which has this number in its program."""
        return executable.request(limits, args=(str(number),))

    def own_trace(self, error: bytes) -> bytes:
        """Error text without the harness's own lines."""
        return error

    def _texts(self, files: Iterable[SourceFile]) -> dict[str, str]:
        return {file.name: file.data.decode(errors="replace") for file in files if self.language.is_code(file.name)}

    def _with_data(self, texts: Iterable[tuple[str, str]]) -> Program:
        return Program(self.language.name, (*(SourceFile(name, text.encode()) for name, text in texts), *self._data))

    def _rank(self, name: str, defined: set[str], is_program: bool) -> tuple[int, bool, bool, int, int, str]:
        """A sort key that puts the likeliest library first, in whatever order the files came."""
        is_named = is_named_like(name, self.library)
        copy = copy_number(PurePosixPath(name).stem)
        return -len(defined & self.wanted), not is_named, is_program, name.count("/"), -copy, name

    def _leave_out(self, unused: Sequence[str], versions: Sequence[str]) -> None:
        """Drops files. The `versions` define again what another file does."""
        for name in (*unused, *versions):
            del self.own[name]
            self.notes.append(f"{name} was left out, since the tests do not need it")
        if versions:
            what = f"was tested without {listed(versions)}, which repeats what another file defines"
            self.guesses.append(Guess(what, "if that is the student's answer, remove the other file and grade again"))


def closest(name: str, names: Collection[str]) -> str | None:
    """The likeliest misspelling of a name."""
    by_spelling = {other.lower(): other for other in sorted(names)[:_MAX_NAMES] if other != name and len(other) < 100}
    close = difflib.get_close_matches(name.lower()[:100], by_spelling, n=1)
    return by_spelling[close[0]] if close else None


def misspelt(name: str, written: str) -> str:
    return shortened(f"{name} is not defined; did you mean {name} where you wrote {written}?")


def shortened(line: str) -> str:
    return visible(line[:_MAX_COLUMNS]) + ("…" if len(line) > _MAX_COLUMNS else "")
