"""A problem's samples, as the judge runs them, with their pictures.

They are read through `Sources`, and a sample that lacks nothing starts no sandbox.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.course.spec import matching_files
from judge.engine.parallel import as_finished, cores, own_core
from judge.model.errors import JudgeError
from judge.model.problem import Problem
from judge.model.text import clean
from judge.pages.site import media
from judge.pages.site.findings import Findings, Place
from judge.pages.site.sources import MAX_TEXT_BYTES, Sources
from judge.testgen.programs import ProblemPrograms


class Case(Struct, frozen=True):
    path: Path
    data: bytes  # the input; in an interactive problem, the dialogue
    answer: bytes | None = None
    picture: bytes = b""


def read_cases(problem: Problem, folder: Path, sources: Sources, findings: Findings) -> list[Case]:
    cases = []
    for path in matching_files(folder, f"*{problem.kind.sample_suffix}"):
        with findings.at(Place(path)):
            if not problem.kind.has_answers:
                cases.append(Case(path, clean(sources.read(path, most=MAX_TEXT_BYTES))))
                continue
            answer = next((file for end in (".ans", ".out") if (file := path.with_suffix(end)).is_file()), None)
            cases.append(Case(path, clean(sources.read(path)), clean(sources.read(answer)) if answer else None))
    return cases


def complete(
    problems: list[Problem], cases: Mapping[str, list[Case]], programs: Callable[[Problem], ProblemPrograms]
) -> dict[str, list[Case]]:
    """The cases of each problem, with the missing answers and the pictures. It works on all cores."""
    needed = [
        programs(problem)
        for problem in problems
        if problem.kind.has_answers and any(problem.visualiser or case.answer is None for case in cases[problem.name])
    ]
    made = as_finished(lambda own: _all_completed(cases[own.problem.name], own), needed, cores())
    return {**cases, **{own.problem.name: completed for own, completed in made}}


@own_core()
def _all_completed(cases: list[Case], programs: ProblemPrograms) -> list[Case]:
    return [_completed(case, programs, repeated=len(cases) > 1) for case in cases]


def _completed(case: Case, programs: ProblemPrograms, *, repeated: bool) -> Case:
    answer = programs.answer(case.data) if case.answer is None else case.answer
    picture = programs.picture(case.data, answer, repeated=repeated).encode()
    if picture and (fault := media.fault(".svg", picture)):
        raise JudgeError(f"what the visualiser of {programs.problem.name} drew for sample {case.path.stem} {fault}")
    return replace(case, answer=answer, picture=picture)
