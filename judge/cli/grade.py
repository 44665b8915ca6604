"""`judge grade`, and its summary for the terminal."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from judge.cli.session import Session
from judge.course.policy import POLICY_FILE
from judge.engine.parallel import cores
from judge.grading.reviewgroups import ReviewGroup, review_groups
from judge.grading.similargroups import similar_groups
from judge.model.grades import Mark
from judge.model.text import counted, listed, points, visible
from judge.service.grade import GradedClass, GradeRequest, grade_class
from judge.service.results import for_review

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SHOWN = 10


@click.command("grade")
@click.argument("download", metavar="PATH", type=click.Path(exists=True, path_type=Path))
@click.option("--assignment", metavar="NAME", help="Grade this assignment of course.yaml, by its deadline.")
@click.option(
    "--out", metavar="DIR", type=Path, help="Where the grades and pages go. Default, with --assignment: grades/NAME."
)
@click.option(
    "--problem",
    "problems",
    multiple=True,
    metavar="NAME",
    help="Grade this problem; repeatable. Default: the assignment's, or all that are public.",
)
@click.option("--roster", metavar="CSV", type=_FILE, help="The class list, CSV or .xlsx: finds who handed in nothing.")
@click.option(
    "--gradebook", metavar="CSV", type=_FILE, help="The LMS's exported sheet, CSV or .xlsx, to fill as upload.csv."
)
@click.option("--column", metavar="TITLE", help="The gradebook's column to fill, if several could be meant.")
@click.option("--policy", metavar="YAML", type=_FILE, help=f"Weights and deadlines. Default: the set's {POLICY_FILE}.")
@click.option("--encoding", metavar="CODEC", help="How to read source and sheets that are not Unicode, such as gbk.")
@click.option("--no-counterexamples", is_flag=True, help="Do not look for small inputs that break wrong programs.")
@click.option("--audit", is_flag=True, help="Look for inputs that break programs with full marks. Changes no grade.")
@click.option(
    "--jobs", metavar="N", type=click.IntRange(1), default=cores, help="Programs at a time. Default: one a core."
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@click.option("--allow-unisolated", is_flag=True, help="Grade even where the sandbox has limits but no isolation.")
@click.pass_obj
def grade_command(
    session: Session, /, jobs: int, allow_unisolated: bool, no_counterexamples: bool, **given: Any
) -> int:
    """Grade a class, from a folder, a zip, an LMS's download or the export of judge serve.

    A plain folder holds STUDENT/PROBLEM.EXT or STUDENT/PROBLEM/. Grading again runs only what changed, and goes on
    where an interrupted run stopped. The exit status is 0 whatever the students scored, and 3 after a judge error.
    """
    request = GradeRequest(counterexamples=not no_counterexamples, **given)
    if request.column and not request.gradebook:
        raise click.UsageError("--column goes with --gradebook")
    graded = grade_class(session.open_judge(jobs=jobs, allow_unisolated=allow_unisolated), request)
    click.echo(_summary_text(graded))
    return 3 if graded.judge_errors else 0


def _summary_text(graded: GradedClass) -> str:
    grades, ran, distinct = graded.grades, graded.ran, graded.distinct
    handed_in = sum(mark.report is not None for grade in grades.students for mark in grade.marks)
    lines = [
        f"Graded {counted(len(grades.students), 'student')} and {counted(handed_in, 'submission')}: "
        f"{ran:,} run, {distinct - ran:,} unchanged, {handed_in - distinct:,} identical to another."
    ]
    if graded.compared:
        lines.insert(0, f"Judged {counted(graded.compared, 'attempt')} of the server's export to find the best.")
    width = max(len(problem.name) for problem in grades.problems)
    for index, problem in enumerate(grades.problems):
        lines.append(f"  {problem.name:{width}}  {_tally([grade.marks[index] for grade in grades.students])}")
    lines.append(f"Deadline: {grades.deadline or 'none, so nothing is late'}")
    slip_days = [grade.slip_days for grade in grades.students if grade.slip_days]
    if slip_days:
        used = [own.used for own in slip_days if own.used]
        lines.append(f"Slip days: {sum(used):,} used by {counted(len(used), 'student')}")
    moved = [f"{m.student}, {m.problem}: {_score(m.before)} -> {_score(m.after)}" for m in grades.moved]
    lines += _listing(f"{counted(len(moved), 'score')} moved:", moved)
    review = [_review_text(group) for group in review_groups(for_review(grades))]
    lines += _listing(f"{counted(len(review), 'item')} to review:", review)
    if similar := similar_groups(grades.similar):
        students = counted(len({student for group in similar for student in group.students}), "student")
        lines.append(
            f"{counted(len(similar), 'group')} of similar programs ({students}), side by side in the overview."
        )
    if graded.out_of_date:
        lines.append(
            f"Now out of date, as the slip days left have changed: {', '.join(graded.out_of_date)}. Grade again."
        )
    lines.append(f"Wrote {', '.join(map(str, graded.written))}")
    return "\n".join(map(visible, lines))


def _review_text(group: ReviewGroup) -> str:
    item, *others = group.items
    if others:
        count = counted(len(group.subjects), "place" if group.is_for_class else "student")
        link = ", each of whom" if group.is_routine else ":"
        return f"{count} ({listed(group.subjects, _SHOWN)}){link} {group.reason}"
    path = "" if item.path == item.student else item.path
    return ": ".join(filter(None, (item.student, path, item.reason)))


def _tally(marks: list[Mark]) -> str:
    kinds = Counter(mark.outcome for mark in marks)
    scores = [mark.score for mark in marks if mark.score is not None]
    mean = f"mean {sum(scores) / len(scores):5.1f} of {points(marks[0].max_score)}" if scores else "no scores"
    return f"{mean}  {', '.join(f'{count} {kind}' for kind, count in kinds.most_common())}"


def _score(score: float | None) -> str:
    return "no score" if score is None else points(score)


def _listing(heading: str, items: list[str]) -> list[str]:
    lines = [f"  {' '.join(item.split())}" for item in items[:_SHOWN]]
    if len(items) > _SHOWN:
        lines.append(f"  and {len(items) - _SHOWN:,} more in the overview")
    return [heading, *lines] if items else []
