"""A graded class in a few lines of terminal text."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from judge.model.grades import ClassGrades, Mark
from judge.model.text import counted, points, visible
from judge.service.results import for_review

_SHOWN = 10


def summary_text(grades: ClassGrades, ran: int, distinct: int, written: Sequence[Path]) -> str:
    handed_in = sum(mark.report is not None for grade in grades.students for mark in grade.marks)
    lines = [
        f"Graded {counted(len(grades.students), 'student')} and {counted(handed_in, 'submission')}: "
        f"{ran:,} run, {distinct - ran:,} unchanged, {handed_in - distinct:,} identical to another."
    ]
    width = max(len(problem.name) for problem in grades.problems)
    for index, problem in enumerate(grades.problems):
        lines.append(f"  {problem.name:{width}}  {_tally([grade.marks[index] for grade in grades.students])}")
    moved = [f"{m.student}, {m.problem}: {_score(m.before)} -> {_score(m.after)}" for m in grades.moved]
    lines += _listing(f"{counted(len(moved), 'score')} moved:", moved)
    review = [": ".join(filter(None, (item.path or item.student, item.reason))) for item in for_review(grades)]
    lines += _listing(f"{counted(len(review), 'item')} to review:", review)
    if grades.similar:
        lines.append(f"{counted(len(grades.similar), 'pair')} of similar programs, side by side in the overview.")
    lines.append(f"Wrote {', '.join(map(str, written))}")
    return "\n".join(map(visible, lines))


def _tally(marks: list[Mark]) -> str:
    kinds = Counter(
        mark.report.verdict.value if mark.report else "unreadable" if mark.submission else "missing" for mark in marks
    )
    scores = [mark.score for mark in marks if mark.score is not None]
    mean = f"mean {sum(scores) / len(scores):5.1f} of {points(marks[0].max_score)}" if scores else "no scores"
    return f"{mean}  {', '.join(f'{count} {kind}' for kind, count in kinds.most_common())}"


def _score(score: float | None) -> str:
    return "no score" if score is None else points(score)


def _listing(heading: str, items: list[str]) -> list[str]:
    lines = [f"  {' '.join(item.split())[:300]}" for item in items[:_SHOWN]]
    if len(items) > _SHOWN:
        lines.append(f"  and {len(items) - _SHOWN:,} more in the overview")
    return [heading, *lines] if items else []
