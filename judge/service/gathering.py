"""Gathers the public data of problems: the samples, the shown tests and the kit. It may run the problems' programs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from judge.course.layout import answer_file
from judge.course.public import Public
from judge.course.spec import matching_files, spec_path
from judge.engine.kinds import call_runner
from judge.engine.parallel import as_finished, cores, own_core
from judge.model.errors import Diagnostic, JudgeError, Warn
from judge.model.problem import SAMPLE, Problem, TestSource
from judge.model.suite import Suite, Test
from judge.model.text import clean, listed
from judge.pages.errors import ErrorCollector, SourceLocation
from judge.pages.site.problem import ProblemData, SampleCase
from judge.pages.site.shown_tests import PublicTests, on_page
from judge.pages.site.sources import MAX_TEXT_BYTES, SiteSources, media_fault
from judge.practice.assembly import kit_files
from judge.service.judge import Judge
from judge.testgen.programs import ProblemPrograms

_Samples = dict[str, list[SampleCase]]  # by problem


def gather_problems(
    judge: Judge, problems: Sequence[Problem], public: Public, sources: SiteSources, errors: ErrorCollector, warn: Warn
) -> list[ProblemData]:
    """The data of each problem, in their order. If that of any cannot be had, it raises all that is in `errors`."""
    samples: _Samples = {}
    for problem in problems:
        samples[problem.name] = _read_samples(problem, judge.problem_set.sample_folder(problem.name), sources, errors)
        if problem.library:
            samples[problem.name] = [_as_call(judge, problem, case) for case in samples[problem.name]]
    samples |= _complete_samples(judge, problems, samples)
    gathered = []
    for problem in problems:
        with errors.at(SourceLocation(spec_path(problem.folder))):
            tests = _public_tests(judge, problem, public, sources, warn)
            kit = _kit(judge, problem, public, samples[problem.name])
            gathered.append(ProblemData(problem, samples[problem.name], tests, kit))
    if len(gathered) < len(problems):  # links to the missing pages would only add false errors
        errors.raise_any()
    return gathered


def _kit(judge: Judge, problem: Problem, public: Public, samples: list[SampleCase]) -> dict[str, bytes]:
    """There is none if a sample was refused, since the kit would take that too. The refusal stops the publishing."""
    if len(samples) < len(_sample_files(problem, judge.problem_set.sample_folder(problem.name))):
        return {}
    return kit_files(judge.programs(problem), public, partial(judge.suite, problem.name))


def _sample_files(problem: Problem, folder: Path) -> list[Path]:
    return matching_files(folder, f"*{problem.kind.sample_suffix}")


def _read_samples(problem: Problem, folder: Path, sources: SiteSources, errors: ErrorCollector) -> list[SampleCase]:
    cases = []
    for path in _sample_files(problem, folder):
        with errors.at(SourceLocation(path)):
            cases.append(_read_sample(problem, path, sources))
    return cases


def _read_sample(problem: Problem, path: Path, sources: SiteSources) -> SampleCase:
    if not problem.kind.has_answers:
        return SampleCase(path, clean(sources.read(path, max_bytes=MAX_TEXT_BYTES)))
    data = clean(sources.read(path))
    answer = answer_file(path)
    return SampleCase(path, data, clean(sources.read(answer)) if answer else None)


def _as_call(judge: Judge, problem: Problem, case: SampleCase) -> SampleCase:
    """An answer file may hold just what a call prints. The page gives it as it gives every call's result."""
    if case.answer is None:
        return case
    runner = call_runner(judge.catalog.get(problem.library_language))
    return replace(case, answer=runner.typed_answer(TestSource(answer=case.answer.decode(errors="replace"))))


def _complete_samples(judge: Judge, problems: Sequence[Problem], samples: _Samples) -> _Samples:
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


def _public_tests(judge: Judge, problem: Problem, public: Public, sources: SiteSources, warn: Warn) -> PublicTests:
    """Only a problem with a group to show has its tests made."""
    groups = [group for group in problem.groups if public.shows_tests(problem, group.name)]
    if not (groups and problem.kind.has_answers):
        return PublicTests()
    entries = [source for group in groups for source in group.tests]
    for source in entries:
        for path in _data_files(problem, source):
            sources.check_test_data(path)
    secret_file = judge.problem_set.secret_file
    lacks_secret = not (judge.settings.secret or secret_file.exists())
    try:
        whole = judge.suite(problem.name)
    except JudgeError as error:
        raise JudgeError(f"{problem.name} has tests to show, but its tests cannot be made: {error}") from None
    if lacks_secret and any("{seed}" in (source.command or "") for source in entries):
        message = f"did not exist, so the random tests on the page of {problem.name} come from a new secret"
        warn(Diagnostic(message, str(secret_file), fix="grade with the same one, or set JUDGE_SECRET"))
    tests = [test for test in public.suite(whole).tests if test.group != SAMPLE]
    if repeated := _given_away(whole, tests):
        message = f"shown tests give away {listed(repeated, 3)}, since the same command makes the same tests"
        warn(Diagnostic(message, str(spec_path(problem.folder)), fix="vary the arguments between the groups"))
    hashes = {blob for test in on_page(tests) for blob in test.blobs}
    return PublicTests(tests, {blob: judge.bench.cache.blob(blob) for blob in hashes})


def _given_away(whole: Suite, shown: list[Test]) -> list[str]:
    """The names of the random tests that are hidden, but have the same origin and input as a shown one."""
    groups = {test.group for test in shown}
    known = {(test.origin, test.input) for test in shown if "{seed}" in test.origin}
    return [test.name for test in whole.tests if test.group not in groups and (test.origin, test.input) in known]


def _data_files(problem: Problem, source: TestSource) -> list[Path]:
    paths = [problem.folder / name for name in (*source.given.values(), *source.writes.values())]
    inputs = matching_files(problem.folder, source.files) if source.files else []
    return [*paths, *inputs, *filter(None, map(answer_file, inputs))]
