"""`judge backup` and `judge restore`."""

import os
from pathlib import Path

import click

from judge.cli.serve import data_option, database_option, require_server
from judge.cli.session import Session, say
from judge.model.errors import Diagnostic, InputError
from judge.model.text import counted, visible
from judge.service.sitefolder import refuse_publishable
from judge.web.hosting.address import Address
from judge.web.hosting.datafolder import DataFolder


@click.command("backup")
@click.argument("path", metavar="FILE", type=Path)
@data_option
@database_option
@click.pass_obj
def backup_command(session: Session, path: Path, data: Path | None, database: str | None) -> int:
    """Save the server's accounts, attempts and marks in one zip. The server may go on running.

    If FILE is a folder, the backup gets a name with the date. The course's own files and its secret are not in it.
    """
    require_server()
    from judge.web.hosting import schema
    from judge.web.hosting.backup import dated, write_backup
    from judge.web.hosting.database import Database
    from judge.web.hosting.startup import configure

    problem_set = session.judge.problem_set
    folder = DataFolder.at(problem_set, data)
    nothing = InputError(Diagnostic("holds no server's data", str(folder.path), fix="check -C, --data and --database"))
    if not folder.key_file.exists():
        raise nothing
    if path.is_dir():
        path = dated(path, "judge")
    elif os.path.lexists(path):
        raise InputError(Diagnostic("exists already", str(path), fix="give a new name, or a folder"))
    elif not path.absolute().parent.is_dir() or not path.suffix:  # such as a disk that is not mounted
        missing = path.parent if path.suffix else path
        raise InputError(Diagnostic("is not a folder", str(missing), fix="make it, or name a file, as in term.zip"))
    refuse_publishable(path, problem_set, "a backup holds students' work, so put it somewhere private")
    chosen = Database.of(folder, database)
    chosen.refuse_if_not_moved(folder)
    configure(folder, chosen, Address.local())
    with chosen.plain_errors():
        if not schema.has_tables(schema.applied_steps()):
            raise nothing
        saved = write_backup(path, folder, chosen)
    click.echo(
        visible(f"Saved {counted(saved.accounts, 'account')} and {counted(saved.attempts, 'attempt')} in {path}")
    )
    if secret := _place_of_secret(session):
        click.echo(visible(f"Keep the course's files too, and its secret, which makes the hidden tests: {secret}"))
    else:
        click.echo("Keep the course's files too.")
    return 0


@click.command("restore")
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_option
@database_option
@click.option("--replace", is_flag=True, help="Go on although there is data already. That is saved first.")
@click.pass_obj
def restore_command(session: Session, path: Path, data: Path | None, database: str | None, replace: bool) -> int:
    """Put back a backup, while the server is stopped. It may go into the other kind of database."""
    require_server()
    from judge.web.hosting.database import Database
    from judge.web.hosting.restore import restore
    from judge.web.hosting.startup import configure

    problem_set = session.judge.problem_set
    folder = DataFolder.of(problem_set, data)
    chosen = Database.of(folder, database)
    configure(folder, chosen, Address.local())
    with chosen.plain_errors():
        restored = restore(path, folder, chosen, replace=replace)
    saved = restored.manifest
    contents = f"{counted(saved.accounts, 'account')} and {counted(saved.attempts, 'attempt')}"
    click.echo(f"Restored {contents}, as of {saved.made:%Y-%m-%d %H:%M:%S} UTC.")
    if restored.replaced:
        click.echo(visible(f"What was there before is in {restored.replaced}"))
    if not _place_of_secret(session):
        say(f"note: if the course had {problem_set.secret_file}, put it back too, or its random tests will be new ones")
    return 0


def _place_of_secret(session: Session) -> Path | str | None:
    """A course without random tests never gets one."""
    if session.judge.settings.secret:
        return "JUDGE_SECRET"
    path = session.judge.problem_set.secret_file
    return path if path.exists() else None
