"""One piece of grading, and the interface of whatever does it: this machine's threads, or a cluster."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from msgspec import Struct

from judge.engine.evaluate import Known, evaluate, unjudged
from judge.engine.parallel import as_finished, own_core
from judge.engine.workbench import Workbench
from judge.model.errors import JudgeError
from judge.model.program import Program, digest
from judge.model.report import Report, Verdict
from judge.model.suite import Suite


class Job(Struct, frozen=True):
    suite: Suite
    program: Program
    known: dict[str, Known]  # earlier results, by the setup that gave them


class Done(Struct, frozen=True):
    report: Report
    setup: str = ""  # empty if the program could not be run at all

    @classmethod
    def failed(cls, job: Job, cause: str) -> "Done":
        return cls(unjudged(job.suite, job.program, Verdict.JE, cause))


class Graders(Protocol):
    def setups(self, language: str) -> set[str]:
        """The setups under which a program in this language could be run now."""

    def grade(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Done]]:
        """Each job once, as it finishes."""


def setup_of(bench: Workbench, language: str) -> str:
    """Names all that a machine adds to a result. Raises JudgeError if the toolchain is missing."""
    return digest(bench.builder.toolchain(language), bench.runner.isolation, bench.machine.warm)


def do_job(bench: Workbench, job: Job) -> Done:
    """The grading function, the same on a thread and on a cluster's worker."""
    try:
        setup = setup_of(bench, job.program.language)
    except JudgeError:
        setup = ""  # `evaluate` knows whether that matters: the problem may not allow the language anyway
    with own_core():
        return Done(evaluate(bench, job.suite, job.program, job.known.get(setup)), setup)


class LocalGraders:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench

    def setups(self, language: str) -> set[str]:
        try:
            return {setup_of(self._bench, language)}
        except JudgeError:
            return set()

    def grade(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Done]]:
        return as_finished(self._do, jobs, self._bench.machine.jobs)

    def _do(self, job: Job) -> Done:
        with self._bench.runner.background():
            return do_job(self._bench, job)
