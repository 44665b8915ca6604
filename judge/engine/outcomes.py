"""What a run's facts mean: which verdict they call for, and how to say so."""

import re
import signal

from judge.languages.building.builder import Executable
from judge.model.problem import Files
from judge.model.report import Ruling, Verdict
from judge.model.run import Exceeded, Limits, RunOutcome
from judge.model.text import excerpt
from judge.model.units import show_seconds, show_size

_SIGNALS = {
    "SIGSEGV": "it used memory that is not its own, or recursed too deeply",
    "SIGFPE": "it probably divided by zero",
    "SIGABRT": "it aborted, perhaps on a failed assertion or an uncaught exception",
    "SIGSYS": "it made a system call that the sandbox forbids",
}
NO_MORE_INPUT = (
    'it asked for more input than there is; if it ends with a wait such as "Press Enter to exit", remove that, '
    "and otherwise read only what the statement describes"
)
# Causes that the end of the error output shows.
_ERRORS = {
    rb"(?m)^EOFError: EOF when reading a line": NO_MORE_INPUT,
    rb"NoSuchElementException.{0,20}\n\tat \S{0,20}java\.util\.Scanner\.": NO_MORE_INPUT,
    rb"No module named '(?:msvcrt|winsound)'": "that module exists only on Windows; remove it and what needs it",
}


def solver_output(files: Files, outcome: RunOutcome) -> bytes:
    return outcome.files.get(files.output or "", outcome.stdout)


def failure(executable: Executable, outcome: RunOutcome, limits: Limits) -> Ruling | None:
    """Why a run failed, whatever it printed. None if it ended well and within the limits."""
    if outcome.exceeded is Exceeded.MEMORY or (outcome.status != 0 and executable.ran_out_of_memory(outcome)):
        return _out_of_memory(limits)
    if executable.crashed_on_its_size(outcome, limits):
        return _out_of_memory(limits)
    if outcome.exceeded is Exceeded.OUTPUT:
        start = excerpt(outcome.stdout[:60]).replace("\n", "\\n")
        return Ruling(Verdict.OLE, f"printed more than {show_size(limits.output)}" + (start and f', from "{start}…"'))
    if outcome.exceeded is Exceeded.CPU or outcome.cpu_seconds > limits.time:
        return Ruling(Verdict.TLE, f"needed more than {show_seconds(limits.time)} of CPU time")
    if outcome.exceeded is Exceeded.WALL:
        waited = f"{outcome.wall_seconds:.1f} s of wall time"
        return Ruling(Verdict.TLE, f"was stopped after {waited}, most of it spent asleep or waiting")
    if outcome.status != 0:
        headline = ending(outcome.status) + _cause(executable, outcome)
        return Ruling(Verdict.RE, "\n".join(filter(None, (headline, error_text(executable, outcome)))))
    return None


def thread_failure(executable: Executable, outcome: RunOutcome, limits: Limits) -> Ruling | None:
    """Why a run that ended well gave no acceptable output, if one of its threads died."""
    if not executable.lost_a_thread(outcome):
        return None
    if executable.ran_out_of_memory(outcome):
        return _out_of_memory(limits)
    return Ruling(Verdict.RE, f"a thread ended with an uncaught exception\n{error_text(executable, outcome)}")


def _out_of_memory(limits: Limits) -> Ruling:
    return Ruling(Verdict.MLE, f"needed more than {show_size(limits.memory)} of memory")


def _cause(executable: Executable, outcome: RunOutcome) -> str:
    if executable.language.family != "pascal":
        said = outcome.stderr[-2000:]
        return next((f": {cause}" for pattern, cause in _ERRORS.items() if re.search(pattern, said)), "")
    from judge.languages.building.pascal import run_time_error

    cause = run_time_error(outcome.status, outcome.stderr)
    return cause and f": {cause}"


def ending(status: int) -> str:
    if status >= 0:
        return f"ended with exit status {status}"
    name = next((known.name for known in signal.Signals if known == -status), f"signal {-status}")
    cause = f": {_SIGNALS[name]}" if name in _SIGNALS else ""
    return f"was stopped by {name}{cause}"


def error_text(executable: Executable, outcome: RunOutcome, limit: int = 600) -> str:
    return excerpt(executable.tidy(outcome.stderr).rstrip(), limit, tail=True)
