"""Imports a package into a problem set. The set changes only once everything has gone well."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import Struct

from judge.authoring.draft import drafting
from judge.course.coursefile import load_course
from judge.course.layout import ProblemSet
from judge.engine.parallel import Progress
from judge.engine.workbench import Workbench
from judge.kattis.importing.kattis import KattisImporter
from judge.kattis.importing.package import Package, open_package
from judge.kattis.importing.plain import import_plain
from judge.kattis.importing.runner import DraftRunner
from judge.languages.catalog import Catalog
from judge.model.problem import Problem
from judge.model.text import listed

_MAX_NAMED = 40


class ImportResult(Struct, frozen=True):
    problem: Problem
    samples: int
    tests: int
    notes: tuple[str, ...]  # what was chosen, and what was left out


def import_problem(
    source: Path,
    problem_set: ProblemSet,
    name: str | None,
    catalog: Catalog,
    workbench: Callable[[], Workbench],
    progress: Progress,
) -> ImportResult:
    """Adds the package to the set as a new problem. A plain folder has no programs, so it needs no workbench."""
    with open_package(source) as package:
        if name is None:
            name = re.sub(r"[^\w-]+", "-", package.name).strip("-_")[:60]
        with drafting(problem_set, name) as draft:
            is_kattis = _is_kattis(package)
            if is_kattis:
                prepare = partial(DraftRunner, package, draft, workbench(), progress)
                spec = KattisImporter(package, draft, catalog).run(prepare, load_course(problem_set).language)
            else:
                spec = import_plain(package, draft)
            draft.write_spec(spec)
            samples = len(list(draft.problem_set.sample_folder(name).glob("*.in")))
            tests = len(list(draft.folder.glob("data/*/*.in")))
        if unused := package.unused():
            reason = "they play no part in judging" if is_kattis else "they were not recognised as tests"
            package.note(f"left out, as {reason}: {listed(unused, _MAX_NAMED)}")
        return ImportResult(problem_set.problem(name), samples, tests, tuple(package.notes))


def _is_kattis(package: Package) -> bool:
    """Whether it is a Kattis package, which in the legacy format needs no problem.yaml. Refuses a set of packages."""
    if "problem.yaml" in package or "domjudge-problem.ini" in package:
        return True
    nested = [path.removesuffix("/problem.yaml") for path in package.under("") if path.endswith("/problem.yaml")]
    if nested:
        raise package.error("", f"holds packages ({', '.join(nested[:5])}) but is none", "import each by itself")
    if package.under("data/secret") and (package.under("output_validators") or package.under("output_validator")):
        raise package.error("problem.yaml", "is missing, so it is not known how to use the output validator", "add it")
    return bool(package.under("data/secret"))
