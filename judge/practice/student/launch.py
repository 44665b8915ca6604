"""The seam between the kit and its host: how one command is started, and how it ended.

`processes.Processes` starts real processes. A browser has none, and runs Python scripts in its own way.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from judge.model.errors import JudgeError

Limit = Literal["", "time", "output", "memory"]


class CannotDecide(JudgeError):
    """This machine cannot give the judge's verdict. The message is a sentence for the student, and blames nobody."""


class Launch(NamedTuple):
    argv: tuple[str, ...]
    folder: Path  # the working folder, which is ready and is removed afterwards
    env: Mapping[str, str]  # beside the host's own
    stdin: bytes
    seconds: float  # on the clock
    output_bytes: int
    memory_bytes: int
    typed: bool  # the input is to be given line by line, and the waits for it noted
    is_submission: bool  # and not a compiler, a checker or a helper of ours
    script: tuple[str, ...]  # for Python, `argv` from the script on; otherwise empty
    packages: tuple[str, ...]  # for Python, the paths of all that may be imported beside the standard library


class Ended(NamedTuple):
    status: int  # the exit status, or minus the signal
    stdout: bytes = b""
    stderr: bytes = b""
    exceeded: Limit = ""  # the limit at which it was stopped
    waits: tuple[int, ...] = ()  # if typed: how much of stdout was written when it waited for each line
    final_waits: tuple[int, ...] = ()  # the same for the waits that found the end of the input
    misses_waits: bool = False  # it was to be typed, and this host cannot see where such a program waits


class Conversation(NamedTuple):
    submission: Ended
    interactor: Ended
    abandoned: bool  # the submission failed while the interactor waited for it


class Launcher(Protocol):
    """Either method raises CannotDecide for what its host cannot do."""

    def run(self, launch: Launch) -> Ended: ...

    def interact(self, submission: Launch, interactor: Launch) -> Conversation:
        """Runs two commands, each with the other's output as its input."""
