"""`judge publish`."""

import errno
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from judge.cli.session import Session, say, warn
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.text import counted, visible
from judge.service.judge import Judge

if TYPE_CHECKING:
    from judge.pages.site.preview import Preview
    from judge.service.publish import Site

USUAL_PORT = 8000


@click.command("publish")
@click.option("--out", metavar="DIR", type=click.Path(path_type=Path), help="Write the site to this folder.")
@click.option("--serve", is_flag=True, help="Preview the site on this machine, and rebuild it when a file changes.")
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    help=f"With --serve. Default: {USUAL_PORT}, or any free port if that one is taken.",
)
@click.option("--drafts", is_flag=True, help="With --serve and no --out: show the drafts too.")
@click.pass_obj
def publish_command(session: Session, out: Path | None, serve: bool, port: int | None, drafts: bool) -> None:
    """Make a static site of the problems.

    It has an index, a page for each problem and a booklet to print. Hidden tests, the secret, solutions and drafts are
    never published. Files in DIR that the judge did not make are left alone.
    """
    from judge.service.publish import publish
    from judge.service.sitefolder import check_destination

    if out is None and not serve:
        raise click.UsageError("give --out DIR to write the site, or --serve to preview it")
    if port is not None and not serve:
        raise click.UsageError("--port goes with --serve")
    if drafts and out is not None:
        raise click.UsageError("--drafts does not go with --out, since drafts are never written to a site")
    judge = session.judge
    if out is not None:
        check_destination(out, judge.problem_set)
    if serve:
        _serve(judge, out, port, drafts=drafts)
    else:
        warnings: list[Diagnostic] = []
        site = publish(judge, out, warnings.append)
        _report(site, warnings, out)


def _report(site: "Site", warnings: list[Diagnostic], out: Path | None) -> None:
    from judge.pages.site.links import INDEX

    for warning in warnings:
        warn(warning)
    made = counted(site.problems, "problem") + (f" ({counted(site.drafts, 'draft')} left out)" if site.drafts else "")
    click.echo(visible(f"Published {made}: {out / INDEX}" if out else f"Built {made}"))


def _serve(judge: Judge, out: Path | None, port: int | None, *, drafts: bool) -> None:
    from judge.pages.site.preview import snapshot, wait_for_change
    from judge.service.publish import publish

    problem_set = judge.problem_set

    def refresh() -> None:
        """Rebuilds the site. It prints only after a change, since its own log may be among the watched files."""
        warnings: list[Diagnostic] = []
        try:
            site = publish(judge, out, warnings.append, with_drafts=drafts)
        except (InputError, JudgeError, OSError) as error:  # the next save may mend it
            if preview.show(preview.state.files, str(error)):
                say(f"error: {error}")
        else:
            if preview.show(site.files):
                _report(site, warnings, out)

    with _listen(port) as preview, suppress(KeyboardInterrupt):
        seen = snapshot(problem_set, out)
        refresh()
        preview.start()
        click.echo(f"Serving {preview.url} until you press Ctrl-C")
        while True:
            seen = wait_for_change(problem_set, out, seen)
            refresh()


def _listen(port: int | None) -> "Preview":
    from judge.pages.site.preview import Preview

    try:
        return Preview(USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return Preview(0)
        raise InputError(f"cannot serve on this port ({error.strerror}); choose another with --port") from None
