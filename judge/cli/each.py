"""Takes a command through several problems, so that a mistake in one does not hold up the others."""

from collections.abc import Callable, Sequence

from judge.cli.session import Session, say
from judge.course.coursefile import load_course
from judge.model.errors import InputError, JudgeError
from judge.model.problem import Problem


def each_problem(
    session: Session, names: Sequence[str], work: Callable[[Problem], int], *, strict: bool = False
) -> int:
    """The worst exit status. A draft that was not named may be unfinished, and what is `strict` fails on warnings."""
    problem_set = session.problem_set
    drafts: frozenset[str] = frozenset()
    statuses = [0]
    if not names:
        course = load_course(problem_set)
        drafts = course.drafts
        for doubt in course.unknown:
            session.warn(doubt)
            statuses.append(int(strict))
    for name in problem_set.chosen(names):
        try:
            statuses.append(work(problem_set.problem(name)))
        except InputError as error:
            say(f"warning: the draft {name} is left out: {error}" if name in drafts else f"error: {error}")
            statuses.append(int(strict) if name in drafts else 2)
        except JudgeError as error:
            say(f"judge error: {error}")
            statuses.append(3)
    return max(statuses)
