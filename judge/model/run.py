"""One run of one command: what the sandbox is asked, and the facts that it reports."""

from enum import StrEnum
from typing import Annotated, Protocol

from msgspec import Meta, Struct

from judge.model.units import KIB, MIB, Seconds, Size

STDERR_KEPT = 64 * KIB  # the start and the end, half each; more is cut and never punished


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """What a program may use on one test."""

    time: Annotated[Seconds, Meta(gt=0, le=3600, description="CPU time per test, such as 2s or 500ms.")] = 2.0
    memory: Annotated[Size, Meta(gt=0, description="Peak resident memory, such as 256MiB.")] = 256 * MIB
    output: Annotated[Size, Meta(gt=0, description="Size of the output, such as 8MiB.")] = 8 * MIB

    @property
    def wall(self) -> float:
        """Seconds on the clock, not counting those spent queueing for a busy processor."""
        return self.time * 1.5 + 1

    def scaled(self, time_factor: float) -> "Limits":
        return Limits(self.time * time_factor, self.memory, self.output)


class Isolation(StrEnum):
    """The levels of protection, weakest first."""

    LIMITS = "limits"
    LANDLOCK = "landlock"
    NAMESPACES = "namespaces"

    def at_least(self, other: "Isolation") -> bool:
        levels = list(Isolation)
        return levels.index(self) >= levels.index(other)


class Profile(StrEnum):
    SUBMISSION = "submission"  # threads but no processes, and an allow-list of system calls
    BUILD = "build"  # compilers: may start processes
    TRUSTED = "trusted"  # generators, validators, references, checkers: may start processes


class Exceeded(StrEnum):
    CPU = "cpu"
    WALL = "wall"
    MEMORY = "memory"
    OUTPUT = "output"


class RunRequest(Struct, frozen=True, kw_only=True):
    """The command starts in a fresh work folder, which holds `files` and is gone afterwards."""

    argv: tuple[str, ...]
    profile: Profile
    limits: Limits
    stdin: bytes = b""
    env: tuple[tuple[str, str], ...] = ()  # beside HOME and TMPDIR, which name the work folder
    readable: tuple[str, ...] = ()  # host paths beyond the system's libraries, seen read-only at the same place
    files: tuple[tuple[str, bytes], ...] = ()  # relative names; one that ends in "/" makes an empty folder
    collect: tuple[str, ...] = ()  # glob patterns of regular files to bring back from the work folder
    warm: bool = False  # argv is `PYTHON [flags] SCRIPT [args]`, so a fork server may start it
    repeated: bool = False  # more runs of this command will follow, so a fork server pays from the first
    terminal: bool = False  # the input is typed line by line, as at a terminal, and the outcome has `waits`


class RunOutcome(Struct, frozen=True, kw_only=True):
    status: int  # the exit status, or minus the signal
    exceeded: Exceeded | None
    cpu_seconds: float
    wall_seconds: float
    memory_bytes: int
    stdout: bytes
    stderr: bytes
    files: dict[str, bytes] = {}  # those that `collect` matched
    warm: bool = False  # it was started by a fork server
    waits: tuple[int, ...] = ()  # how much of stdout was shown when it waited for each line (the first 2,000)
    final_waits: tuple[int, ...] = ()  # the same for its waits after the last line, which found the end of the input

    @property
    def ok(self) -> bool:
        return self.status == 0 and self.exceeded is None


class Dialogue(Struct, frozen=True):
    """The outcomes of a submission and an interactor whose standard streams were cross-connected."""

    submission: RunOutcome
    interactor: RunOutcome
    abandoned: bool  # the submission failed, and the interactor had read all it wrote and waited for more


class Runner(Protocol):
    """Runs commands under limits, from any number of threads. Its own failures raise JudgeError."""

    @property
    def isolation(self) -> Isolation: ...

    def run(self, request: RunRequest) -> RunOutcome: ...

    def interact(self, submission: RunRequest, interactor: RunRequest) -> Dialogue: ...
