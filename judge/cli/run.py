"""`judge run`."""

from pathlib import Path

import click

from judge.cli.session import Session
from judge.cli.terminal import report_text
from judge.languages.reading.source import load_program
from judge.model.report import Verdict


@click.command("run")
@click.argument("name", metavar="PROBLEM")
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--language", metavar="NAME", help="The program's language. Default: told by the file's suffix.")
@click.option("--encoding", metavar="CODEC", help="How to read source that is not Unicode, such as gbk.")
@click.pass_obj
def run_command(
    session: Session, name: str, file: Path, as_json: bool, language: str | None, encoding: str | None
) -> int:
    """Judge one program, a file or a folder, on one problem.

    The output is for staff: it quotes hidden tests. The exit status is 0 if the program is accepted, and 1 if not.
    """
    judge = session.judge
    catalog = judge.bench.catalog  # the sandbox starts while we read the problem
    problem = judge.problem_set.problem(name)
    report = judge.try_out(problem, load_program(file, catalog, problem=problem, language=language, encoding=encoding))
    if as_json:
        from judge.service.results import report_json, to_json

        click.echo(to_json(report_json(report)))
    else:
        click.echo(report_text(report))
    return {Verdict.AC: 0, Verdict.JE: 3}.get(report.verdict, 1)
