"""`judge grade`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from msgspec import Struct
from msgspec.structs import replace

from judge.cli.graders import open_graders
from judge.cli.output.summary import summary_text
from judge.cli.session import Session, progress_bar
from judge.course.coursefile import load_course
from judge.engine.batch import Batch, grade_batch
from judge.engine.parallel import SummedProgress, as_finished, cores
from judge.grading.marks import Marker, dropped_students, moved_scores
from judge.grading.overrides import load_overrides
from judge.grading.policy import POLICY_FILE, Policy, load_policy
from judge.grading.similarity import find_similar
from judge.grading.suspects import suspect_answers
from judge.languages.reading.decoding import check_encoding
from judge.lms.downloads.read import read_class
from judge.lms.sheets.apply import apply_sheets
from judge.lms.sheets.gradebook import Gradebook
from judge.model.errors import Diagnostic
from judge.model.grades import ClassGrades, Similar
from judge.model.intake import Intake
from judge.model.problem import Problem
from judge.model.program import Program
from judge.model.report import Counterexample, Verdict
from judge.model.run import Isolation
from judge.model.suite import Suite
from judge.search.counterexamples import find_counterexamples
from judge.service.gradefolder import GradeFolder

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_Inputs = dict[tuple[str, str], Counterexample]  # by the problem's name and the program's digest


class _Options(Struct, frozen=True):
    path: Path
    out: Path
    problem: tuple[str, ...]
    roster: Path | None
    gradebook: Path | None
    column: str | None
    policy: Path | None
    encoding: str | None
    no_counterexamples: bool
    audit: bool
    jobs: int
    scheduler: str | None
    allow_unisolated: bool


@click.command("grade")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, metavar="DIR", type=Path, help="Where the grades and pages go.")
@click.option(
    "--problem", multiple=True, metavar="NAME", help="Grade this problem; repeatable. Default: all but drafts."
)
@click.option("--roster", metavar="CSV", type=_FILE, help="The class list: finds who handed in nothing.")
@click.option("--gradebook", metavar="CSV", type=_FILE, help="The LMS's exported sheet, to fill as upload.csv.")
@click.option("--column", metavar="TITLE", help="The gradebook's column to fill, if several could be meant.")
@click.option("--policy", metavar="YAML", type=_FILE, help=f"Weights and deadlines. Default: the set's {POLICY_FILE}.")
@click.option("--encoding", metavar="CODEC", help="How to read source that is not Unicode, such as gbk.")
@click.option("--no-counterexamples", is_flag=True, help="Do not look for small inputs that break wrong programs.")
@click.option("--audit", is_flag=True, help="Look for inputs that break programs with full marks. Changes no grade.")
@click.option(
    "--jobs", metavar="N", type=click.IntRange(1), default=cores, help="Programs at a time. Default: one a core."
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@click.option("--allow-unisolated", is_flag=True, help="Grade even where the sandbox has limits but no isolation.")
@click.pass_obj
def command(session: Session, /, **given: Any) -> int:
    """Grade a class, from a folder, a zip or an LMS's download.

    A plain folder holds STUDENT/PROBLEM.EXT or STUDENT/PROBLEM/. Grading again runs only what changed, and goes on
    where an interrupted run stopped. The exit status is 0 whatever the students scored, and 3 after a judge error.
    """
    options = _Options(**given)
    problem_set, folder = session.problem_set, GradeFolder(options.out)
    session.hidden += [options.path, options.out]

    # Everything that the teacher can get wrong is read before the long work starts.
    course = load_course(problem_set)
    for doubt in () if options.problem else course.unknown:
        session.warn(doubt)
    problems = problem_set.problems(options.problem or [name for name in course.order if name not in course.drafts])
    folder.check(options.path, filter(None, (options.roster, options.gradebook)))
    earlier = folder.earlier_scores()
    if earlier is None:
        session.warn(Diagnostic(f"{folder.results} is damaged, so the scores that moved cannot be listed"))
    policy, overrides = _policy(session, options), load_overrides(folder.overrides, problem_set.names())
    if options.column and not options.gradebook:
        raise click.UsageError("--column goes with --gradebook")
    gradebook = Gradebook.open(options.gradebook, options.column) if options.gradebook else None
    overridden = [student for student, _ in overrides]
    intake = apply_sheets(_intake(session, options, problems), options.roster, gradebook, overridden)

    batch, inputs = _judge(session, options, problems, intake)

    marker = Marker(batch, inputs, policy, overrides)
    students = marker.mark_class(intake, problems)
    doubts = (*suspect_answers(batch.reports.values()), *intake.review, *marker.review)
    grades = ClassGrades(
        title=course.title,
        problems=tuple(problems),
        students=students,
        review=(*doubts, *dropped_students(earlier or {}, students)),
        similar=_similar(session, problems, intake),
        moved=moved_scores(earlier or {}, students),
    )
    upload = None
    if gradebook:
        upload, unmatched = gradebook.fill(grades)
        grades = replace(grades, review=(*grades.review, *unmatched))
    elif folder.upload.exists():
        session.warn(Diagnostic(f"{folder.upload} is from an earlier grading; give --gradebook to fill it again"))
    written = folder.write(grades, session.catalog, problem_set.root, upload=upload, moodle=intake.source == "moodle")
    click.echo(summary_text(grades, batch.ran, len(batch.reports), written))
    return 3 if any(report.verdict is Verdict.JE for report in batch.reports.values()) else 0


def _policy(session: Session, options: _Options) -> Policy:
    path = options.policy or session.problem_set.root / POLICY_FILE
    found = next(filter(Path.exists, (path, path.with_suffix(".yml"))), None)
    return load_policy(found, session.problem_set.names()) if found else Policy()


def _intake(session: Session, options: _Options, problems: Sequence[Problem]) -> Intake:
    if options.encoding:
        check_encoding(options.encoding)
    others = sorted(set(session.problem_set.names()) - {problem.name for problem in problems})
    ours = [path for path in (options.out, options.roster, options.gradebook, options.policy) if path]
    return read_class(options.path, problems, session.catalog, encoding=options.encoding, others=others, skip=ours)


def _judge(session: Session, options: _Options, problems: Sequence[Problem], intake: Intake) -> tuple[Batch, _Inputs]:
    programs = {
        problem: [s.program for s in intake.submissions if s.problem == problem and s.program]
        for problem in (problem.name for problem in problems)
    }
    languages = {program.language for handed_in in programs.values() for program in handed_in}
    with open_graders(
        session, languages, scheduler=options.scheduler, jobs=options.jobs, unisolated=options.allow_unisolated
    ) as graders:
        suites = [session.prepare(problem, options.jobs).suite for problem in problems if programs[problem.name]]
        work = [(suite, program) for suite in suites for program in programs[suite.name]]
        with progress_bar("Grading") as progress:
            batch = grade_batch(work, graders, session.bench.cache, progress)
    return batch, _search(session, options, suites, programs, batch)


def _search(
    session: Session, options: _Options, suites: list[Suite], programs: dict[str, list[Program]], batch: Batch
) -> _Inputs:
    """Counterexamples and the audit run on this machine, also when a cluster grades."""
    if options.no_counterexamples and not options.audit:
        return {}
    if session.bench.runner.isolation is Isolation.LIMITS and not options.allow_unisolated:
        session.warn(Diagnostic("no counterexamples or audit: they run on this machine, which has no isolation"))
        return {}

    def search(suite: Suite) -> _Inputs:
        name = suite.name
        distinct = {program.digest: program for program in programs[name]}.values()
        found = find_counterexamples(
            session.programs(session.problem_set.problem(name)),
            suite,
            [(program, batch.report(name, program)) for program in distinct],
            feedback=not options.no_counterexamples,
            audit=options.audit,
            jobs=options.jobs,
            progress=overall.part(name),
        )
        return {(name, program): counterexample for program, counterexample in found.items()}

    # Side by side, since one problem seldom has enough searches to keep every core busy.
    with progress_bar("Looking for failing inputs") as progress:
        overall = SummedProgress(progress)
        return {key: value for _, found in as_finished(search, suites, options.jobs) for key, value in found.items()}


def _similar(session: Session, problems: Sequence[Problem], intake: Intake) -> tuple[Similar, ...]:
    pairs: list[Similar] = []
    for problem in problems:
        pairs += find_similar(problem, [s for s in intake.submissions if s.problem == problem.name], session.catalog)
    return tuple(sorted(pairs, key=lambda pair: -pair.score))
