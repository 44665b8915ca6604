"""Makes a problem's kit: check.py, the judge's own modules, and the public tests."""

from collections.abc import Callable
from functools import cache

import msgspec

from judge.course.public import Public
from judge.model.errors import InputError
from judge.model.suite import Suite
from judge.practice.contents import kit_problem
from judge.practice.modules import ROOT, portable_source, with_imports
from judge.practice.student.problem import FOLDER, PROBLEM_FILE, blob_path
from judge.testgen.programs import ProblemPrograms
from judge.testgen.suite import sample_suite

_STARTS = ("judge/practice/student/main.py", "judge/practice/student/hook/typed_input.py", "judge/kit.py")
# The kit replaces what these do. They are imported only inside functions that it never calls.
_JUDGE_ONLY = (
    "judge/languages/building/cache.py",
    "judge/languages/building/finder.py",
    "judge/languages/catalog_file.py",
)
# What the engine reads as files.
_RESOURCES = (
    "judge/engine/kinds/junit/*.java",
    "judge/engine/kinds/python_harness/*.py",
    "judge/engine/kinds/pyunit/*.py",
    "judge/languages/building/crt.pas",
    "judge/languages/building/scripts/*.py",
    "judge/languages/calls/*.cjs",
    "judge/languages/rules/*.py",
)
_STAND_IN = "judge/practice/stand_in"


def kit_files(programs: ProblemPrograms, public: Public, whole_suite: Callable[[], Suite]) -> dict[str, bytes]:
    """The files of the kit, by their paths beside check.py. The same problem always gives the same bytes.

    `whole_suite` is called only if the problem has a group to show. Raises InputError if the problem is not public.
    """
    problem = programs.problem
    if problem.name not in public.problems:
        raise InputError(f"{problem.name} is not public")
    shows_groups = any(public.shows_tests(problem, group.name) for group in problem.groups)
    has_inputs = problem.kind.has_answers or "interactor" in problem.publish
    known = kit_problem(programs, public, whole_suite() if shows_groups and has_inputs else sample_suite(programs))
    files = {PROBLEM_FILE: msgspec.json.encode(known), **_code()}
    files |= {blob_path(name): programs.bench.cache.blob(name) for name in sorted(known.suite.blobs)}
    start = (ROOT / "judge/practice/check.py").read_bytes()
    return {"check.py": start} | {f"{FOLDER}/{path}": data for path, data in files.items()}


@cache
def _code() -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for pattern in _RESOURCES:
        files |= {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in sorted(ROOT.glob(pattern))}
    files |= with_imports(_STARTS, without=_JUDGE_ONLY)
    for path in sorted((ROOT / _STAND_IN).glob("*.py")):
        files[f"msgspec/{path.name}"] = portable_source(f"{_STAND_IN}/{path.name}")
    return files
