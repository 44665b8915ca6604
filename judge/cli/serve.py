"""`judge serve` and `judge account`."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from judge.cli.session import Session
from judge.course.layout import ProblemSet
from judge.engine.parallel import cores
from judge.model.errors import Diagnostic, InputError
from judge.model.text import counted, visible
from judge.web.hosting.address import DEFAULT_PORT, Address

data_option = click.option(
    "--data", metavar="DIR", type=Path, help="Where the server keeps its data. Default: the course's .judge-server."
)
database_option = click.option(
    "--database", metavar="URL", envvar="JUDGE_DATABASE", help="A PostgreSQL database to use in place of SQLite."
)


@click.command("serve")
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", help="The address to listen on. Default: 127.0.0.1.")
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=DEFAULT_PORT, help="Default: 8000.")
@click.option("--url", metavar="URL", help="Where students reach the server, such as https://judge.example.edu/cs1.")
@data_option
@click.option(
    "--roster",
    metavar="CSV",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The class list, CSV or .xlsx. Each new student gets an account and a link.",
)
@click.option("--encoding", metavar="CODEC", help="How to read a roster that is not Unicode, such as gbk.")
@click.option(
    "--jobs", metavar="N", type=click.IntRange(1), help="Attempts at a time. Default: one a core, or a worker's thread."
)
@click.option("--scheduler", metavar="ADDRESS", help="Judge on the workers of this Dask scheduler.")
@database_option
@click.option(
    "--oidc", metavar="ISSUER", help="Let people sign in at this OpenID provider. The secret is in JUDGE_OIDC_SECRET."
)
@click.option("--oidc-client", metavar="ID", help="The client id that the provider gave this server.")
@click.option("--oidc-claim", metavar="NAME", help="The claim that holds the roster's ids. Default: a verified email.")
@click.option("--demo", is_flag=True, help="Try it out on throwaway data, with a small course if there is none here.")
@click.pass_obj
def serve_command(session: Session, /, **given: Any) -> int:
    """Run an online judge for the course, until Ctrl-C.

    Students hand in on its pages and get a verdict at once. Staff mark, extend, regrade and export there.
    """
    require_server()
    from judge.web.attempts.queue import most_at_once
    from judge.web.hosting.demo import make_demo_course
    from judge.web.hosting.launch import ServeOptions, serve
    from judge.web.hosting.logs import log_warning_once, start_logging

    options = ServeOptions(**given)
    if options.demo and (options.data or options.database):
        raise click.UsageError("--demo keeps nothing, so it goes with neither --data nor --database")
    start_logging()
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        if options.demo:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="judge-demo-")))
            options = replace(options, data=scratch / "data")
            if not (session.root or ProblemSet.nearest(Path.cwd())):
                make_demo_course(scratch / "course")
                session.root = scratch / "course"
        jobs_here = cores() if options.scheduler else options.jobs or cores()
        judge = stack.enter_context(session.open_judge(jobs=most_at_once(jobs_here), warn=log_warning_once))
        serve(judge, options, lambda text: click.echo(visible(text, keep="\n")))
    logging.getLogger("judge").info("stopped")
    return 0


@click.command("account")
@click.argument("key", metavar="ID")
@data_option
@database_option
@click.option("--staff", is_flag=True, help="Make it a teacher's account.")
@click.option("--assistant", is_flag=True, help="Make it an assistant's, who can mark but cannot manage staff.")
@click.option("--token", is_flag=True, help="Print a token for the API in place of a link.")
@click.option("--revoke", is_flag=True, help="Revoke the account's tokens, and print nothing new.")
@click.pass_obj
def account_command(
    session: Session,
    key: str,
    data: Path | None,
    database: str | None,
    staff: bool,
    assistant: bool,
    token: bool,
    revoke: bool,
) -> int:
    """Make an account on the server if it is new, or open a closed one, and print a one-time sign-in link.

    It works whether or not the server runs. The link or token is the last line.
    """
    if staff and assistant:
        raise click.UsageError("give --staff or --assistant, not both")
    if revoke and (staff or assistant or token):
        raise click.UsageError("--revoke goes with no other change")
    with open_data(session, data, database) as address:
        from judge.web.models.accounts import Role
        from judge.web.people import accounts

        if revoke:
            if (known := accounts.find_account(key)) is None:
                raise InputError(f"there is no account {key}")
            click.echo(f"Revoked {counted(accounts.revoke_tokens(known), 'token')}.")
            return 0
        known = accounts.account_with_key(key)
        account = accounts.ensure_account(key, Role.TEACHER if staff else Role.ASSISTANT if assistant else None)
        whose = visible(f"{account.key} ({Role(account.role).label.lower()})")
        if known is None or not known.is_active:
            change = "was closed, and is open again" if known else "is new"
            click.echo(f"The account of {whose} {change}.", err=True)
        if token:
            click.echo(f"A new token for {whose}:", err=True)
            click.echo(accounts.issue_token(account, "from the command line"))
        else:
            click.echo(f"A link for {whose}, which works once within {accounts.LINK_LIFE.days} days:", err=True)
            click.echo(accounts.issue_links([account], address)[0])
    return 0


def require_server() -> None:
    if not (find_spec("django") and find_spec("waitress")):
        fix = "install the extra: pip install '.[server]' in a clone of course-judge"
        raise InputError(Diagnostic("the server needs Django and waitress", fix=fix))


@contextmanager
def open_data(session: Session, data: Path | None, database: str | None) -> Iterator[Address]:
    """Opens a server's database from outside the server, and gives where that is reached."""
    require_server()
    from judge.web.hosting.datafolder import DataFolder
    from judge.web.hosting.startup import set_up

    folder = DataFolder.of(session.judge.problem_set, data)
    address = Address.parse(folder.address) if folder.address else Address.local()
    with set_up(folder, database, address).plain_errors():
        yield address
