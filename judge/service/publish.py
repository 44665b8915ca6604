"""Publishes a course: chooses what is public, has the problems' programs complete the samples, and writes the site."""

from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.course.coursefile import Course, load_course
from judge.course.layout import ProblemSet, answer_file
from judge.course.public import PrivateFiles, Public, what_is_public
from judge.course.spec import matching_files
from judge.engine.parallel import as_finished, cores, own_core
from judge.model.errors import JudgeError, Warn
from judge.model.problem import SAMPLE, Problem
from judge.model.text import clean
from judge.pages.errors import ErrorCollector, SourceLocation
from judge.pages.site.build import render_site
from judge.pages.site.problem import SampleCase
from judge.pages.site.sources import MAX_TEXT_BYTES, SiteSources, media_fault
from judge.service.judge import Judge
from judge.service.sitefolder import write_site
from judge.testgen.programs import ProblemPrograms

_Samples = dict[str, list[SampleCase]]  # by problem


class Site(Struct, frozen=True):
    files: dict[str, bytes]  # by path, with "/" between folders
    problems: int
    drafts: int  # left out


def publish(judge: Judge, out: Path | None, warn: Warn, *, with_drafts: bool = False) -> Site:
    """Makes the site, and writes it if `out` is given. It is whole before that, so a mistake harms no earlier site."""
    problem_set = judge.problem_set
    course = load_course(problem_set)
    public = what_is_public(course, datetime.now(UTC), with_drafts=with_drafts)
    problems = _load_problems(problem_set, course, public, warn)
    sources = SiteSources(problem_set, problems, PrivateFiles(problem_set, problems, public.withheld))

    errors = ErrorCollector()
    samples: _Samples = {problem.name: [] for problem in problems}
    for problem in problems:
        if public.shows_tests(problem, SAMPLE):
            samples[problem.name] = _read_samples(problem, problem_set.sample_folder(problem.name), sources, errors)
    samples |= _complete_samples(judge, problems, samples)

    files = render_site(course, problems, samples, catalog=judge.catalog, sources=sources, errors=errors, warn=warn)
    if out is not None:
        write_site(files, out, warn)
    return Site(files, problems=len(problems), drafts=len(public.withheld))


def _load_problems(problem_set: ProblemSet, course: Course, public: Public, warn: Warn) -> list[Problem]:
    if not course.order:
        return problem_set.problems()  # it refuses an empty set
    errors = ErrorCollector()
    for unknown in course.unknown:
        if unknown.key.startswith("drafts"):  # a misspelt draft would be published
            errors.add(unknown)
        else:
            warn(unknown)
    problems = []
    for name in public.problems:
        with errors.at(SourceLocation(problem_set.problem_folder(name))):
            problems.append(problem_set.problem(name))
    errors.raise_any()
    return problems


def _read_samples(problem: Problem, folder: Path, sources: SiteSources, errors: ErrorCollector) -> list[SampleCase]:
    cases = []
    for path in matching_files(folder, f"*{problem.kind.sample_suffix}"):
        with errors.at(SourceLocation(path)):
            cases.append(_read_sample(problem, path, sources))
    return cases


def _read_sample(problem: Problem, path: Path, sources: SiteSources) -> SampleCase:
    if not problem.kind.has_answers:
        return SampleCase(path, clean(sources.read(path, max_bytes=MAX_TEXT_BYTES)))
    data = clean(sources.read(path))
    answer = answer_file(path)
    return SampleCase(path, data, clean(sources.read(answer)) if answer else None)


def _complete_samples(judge: Judge, problems: list[Problem], samples: _Samples) -> _Samples:
    """The samples of the problems that lack an answer or a picture, with those added. Only these start a sandbox."""

    @own_core()
    def complete(programs: ProblemPrograms) -> list[SampleCase]:
        cases = samples[programs.problem.name]
        return [_completed(case, programs, repeated=len(cases) > 1) for case in cases]

    needed = [judge.programs(problem) for problem in problems if _is_incomplete(problem, samples[problem.name])]
    return {programs.problem.name: cases for programs, cases in as_finished(complete, needed, cores())}


def _is_incomplete(problem: Problem, cases: list[SampleCase]) -> bool:
    return problem.kind.has_answers and any(problem.visualiser or case.answer is None for case in cases)


def _completed(case: SampleCase, programs: ProblemPrograms, *, repeated: bool) -> SampleCase:
    answer = programs.answer(case.data) if case.answer is None else case.answer
    picture = programs.picture(case.data, answer, repeated=repeated).encode()
    fault = media_fault(".svg", picture) if picture else ""
    if fault:
        raise JudgeError(f"what the visualiser of {programs.problem.name} drew for sample {case.path.stem} {fault}")
    return replace(case, answer=answer, picture=picture)
