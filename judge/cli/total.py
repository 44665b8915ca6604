"""`judge total`."""

from pathlib import Path
from typing import Any

import click

from judge.cli.session import Session
from judge.model.text import counted, listed, points, visible
from judge.service.total import TotalRequest, total_term

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SHOWN = 10


@click.command("total")
@click.option("--roster", metavar="CSV", type=_FILE, help="The class list: joins students whose ids differ.")
@click.option("--gradebook", metavar="CSV", type=_FILE, help="The LMS's exported sheet, to fill as upload.csv.")
@click.option("--column", metavar="TITLE", help="The gradebook's column for the total. Default: none gets it.")
@click.option("--encoding", metavar="CODEC", help="How to read a sheet that is not Unicode, such as cp1251.")
@click.pass_obj
def total_command(session: Session, /, **given: Any) -> None:
    """Add up the term, from the folders in grades/.

    It writes total.csv and index.html there, for staff alone, and runs no program.
    """
    request = TotalRequest(**given)
    if request.column and not request.gradebook:
        raise click.UsageError("--column goes with --gradebook")
    term, written = total_term(session.judge, request)
    names = ", ".join(assignment.name for assignment in term.assignments)
    lines = [f"Added up {names} for {counted(len(term.rows), 'student')}, out of {points(term.maximum)} points."]
    if term.drops:
        lines.append(f"Each total leaves out the lowest {counted(term.drops, 'assignment')}.")
    if stopped := [row.student.id for row in term.stopped]:
        lines.append(f"{counted(len(stopped), 'student')} stopped handing in: {listed(stopped, _SHOWN)}")
    if term.review:
        lines.append(f"{counted(len(term.review), 'item')} to review:")
    for item in term.review[:_SHOWN]:
        lines.append("  " + ": ".join(filter(None, (item.student, item.path, item.reason))))
    if len(term.review) > _SHOWN:
        lines.append(f"  and {len(term.review) - _SHOWN:,} more on the page")
    lines.append(f"Wrote {', '.join(map(str, written))}")
    click.echo("\n".join(map(visible, lines)))
