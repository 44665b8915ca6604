"""Imports a package into a problem set. The set changes only once everything has gone well."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from msgspec import Struct

from judge.authoring.datalint import unended_inputs
from judge.authoring.draft import Draft, drafting
from judge.course.coursefile import load_course
from judge.course.layout import ProblemSet
from judge.engine.parallel import Progress
from judge.engine.workbench import Workbench
from judge.kattis.importing.exercises import find_exercises
from judge.kattis.importing.kattis import KattisImporter
from judge.kattis.importing.package import Package, open_package
from judge.kattis.importing.plain import import_plain
from judge.kattis.importing.runner import DraftRunner
from judge.languages.catalog import Catalog
from judge.model.problem import CompareMode, Problem
from judge.model.text import listed

_MAX_NAMED = 40


class ImportOptions(Struct, frozen=True, kw_only=True):
    name: str | None = None  # of the problem, or the start of each name if there are several
    compare: CompareMode | None = None  # for plain tests
    split: bool | None = None  # whether each subfolder is a problem; None to guess
    show: int = 0  # how many of each problem's hidden tests students may see


class ImportedProblem(Struct, frozen=True):
    problem: Problem
    samples: int
    tests: int
    shown: int  # how many of those tests students may see
    notes: tuple[str, ...]  # what was chosen, and what was left out


class ImportResult(Struct, frozen=True):
    problems: tuple[ImportedProblem, ...]
    notes: tuple[str, ...]  # on a folder of several problems as a whole


class Importer:
    """Adds problems to a set. A plain folder has no programs, so it needs no workbench."""

    def __init__(
        self, problem_set: ProblemSet, catalog: Catalog, workbench: Callable[[], Workbench], progress: Progress
    ) -> None:
        self._problem_set = problem_set
        self._catalog = catalog
        self._workbench = workbench
        self._progress = progress

    def run(self, source: Path, options: ImportOptions) -> ImportResult:
        """Adds every problem in the folder or zip, or none."""
        with open_package(source) as whole:
            packages = _by_name(whole, find_exercises(whole, options.split), options.name)
            with ExitStack() as stack:
                drafts = [stack.enter_context(drafting(self._problem_set, name)) for name in packages]
                for draft in drafts:
                    self._fill(draft, packages[draft.name], options)
            problems = tuple(self._imported(name, package) for name, package in packages.items())
            if whole in packages.values():
                return ImportResult(problems, ())
            _note_unused(whole, "they belong to no exercise")
            return ImportResult(problems, tuple(whole.notes))

    def _fill(self, draft: Draft, package: Package, options: ImportOptions) -> None:
        if not _is_kattis(package):
            import_plain(package, draft, options.compare, options.show)
            _note_unused(package, "they were not recognised as tests")
            return
        if options.compare:
            fix = "import it without --compare, and then edit problem.yaml"
            raise package.error("", "is a Kattis package, which says itself how output is compared", fix)
        prepare = partial(DraftRunner, package, draft, self._workbench(), self._progress)
        language = load_course(self._problem_set).language
        KattisImporter(package, draft, self._catalog, options.show).run(prepare, language)
        _note_unused(package, "they play no part in judging")

    def _imported(self, name: str, package: Package) -> ImportedProblem:
        problem = self._problem_set.problem(name)
        samples = len(list(self._problem_set.sample_folder(name).glob("*.in")))
        tests = len(list(problem.folder.glob("data/*/*.in")))
        for warning in unended_inputs(self._problem_set, problem):
            package.note(f"warning: {warning.message}; add the line break")
        patterns = [source.files for group in problem.groups if group.show != "never" for source in group.tests]
        shown = sum(len(list(problem.folder.glob(pattern))) for pattern in patterns if pattern)
        return ImportedProblem(problem, samples, tests, shown, tuple(package.notes))


def _by_name(whole: Package, packages: list[Package], given: str | None) -> dict[str, Package]:
    """Each package by the name of its problem."""
    if packages == [whole] and given is not None:
        return {given: whole}
    named: dict[str, Package] = {}
    for package in packages:
        own = re.sub(r"[^\w-]+", "-", package.name).strip("-_")[:60]
        name = f"{given}-{own}" if given else own
        if name.casefold() in map(str.casefold, named):
            raise package.error("", f"would be the second problem named {name}", "rename the folder")
        named[name] = package
    return named


def _note_unused(package: Package, reason: str) -> None:
    if unused := package.unused():
        package.note(f"left out, as {reason}: {listed(unused, _MAX_NAMED)}")


def _is_kattis(package: Package) -> bool:
    """Whether it is a Kattis package, which in the legacy format needs no problem.yaml."""
    if "problem.yaml" in package or "domjudge-problem.ini" in package:
        return True
    if package.under("data/secret") and (package.under("output_validators") or package.under("output_validator")):
        raise package.error("problem.yaml", "is missing, so it is not known how to use the output validator", "add it")
    return bool(package.under("data/secret"))
