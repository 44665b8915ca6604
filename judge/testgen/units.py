"""Finds the cases in a teacher's file of unit tests."""

from collections.abc import Callable, Iterator

from judge.model.errors import JudgeError
from judge.model.suite import TestOptions
from judge.testgen.plans import TestPlan
from judge.testgen.programs import ProblemPrograms


def unit_plans(
    programs: ProblemPrograms, path: str, options: TestOptions, put: Callable[[bytes], str]
) -> Iterator[TestPlan]:
    """A plan for each case of the file at `path` in the problem's folder. `put` stores a blob and gives its hash."""
    raise JudgeError(f"unit tests are not supported in {programs.problem.library_language}")
