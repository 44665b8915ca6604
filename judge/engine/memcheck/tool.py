"""The interface of a tool that watches a run."""

from abc import ABC, abstractmethod

from msgspec import Struct

from judge.model.run import RunOutcome, RunRequest

# A tool reports in a file and by this exit status, so that nothing printed and no closed stream changes its findings.
REPORT = ".memcheck"
FAULT_STATUS = 97
REPORT_BYTES = 200_000  # the first fault is at the start, and the rest is not read

Stack = tuple[tuple[str, int], ...]  # paths and lines, the innermost first


class MemoryFault(Struct, frozen=True):
    what: str  # follows "the program"
    stack: Stack = ()
    freed: Stack = ()  # where the memory was freed before
    made: Stack = ()  # where it was allocated or declared
    is_leak: bool = False


UNNAMED_FAULT = MemoryFault("misused memory")


class MemoryTool(ABC):
    """Making one raises JudgeError, with the fix, if it is not installed."""

    name: str
    install: str
    flags: tuple[str, ...] = ()  # for the build that it watches

    @abstractmethod
    def request(self, plain: RunRequest) -> RunRequest:
        """The same run under the tool."""

    @abstractmethod
    def fault(self, report: str, outcome: RunOutcome) -> MemoryFault | None:
        """The first fault of a run. Raises JudgeError if the tool failed."""
