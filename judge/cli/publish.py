"""`judge publish`."""

import errno
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from judge.cli.session import Session, say, warn
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.text import counted, listed, visible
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
@click.option("--drafts", is_flag=True, help="With --serve and no --out: show the drafts and unreleased problems too.")
@click.option("--at", metavar="TIME", help="Make the site as it is at this time, such as '2026-02-01 09:00'.")
@click.option(
    "--pyodide",
    metavar="FILE",
    envvar="JUDGE_PYODIDE",
    type=click.Path(path_type=Path),
    help="With practice: true, a copy of npm's pyodide package to use instead of fetching it.",
)
@click.pass_obj
def publish_command(
    session: Session,
    out: Path | None,
    serve: bool,
    port: int | None,
    drafts: bool,
    at: str | None,
    pyodide: Path | None,
) -> None:
    """Make a static site of the problems.

    It has an index, a page for each problem and a booklet to print. Hidden tests, the secret, solutions, grades and
    drafts are never published, and an assignment only from its release. Files in DIR that the judge did not make are
    left alone.
    """
    from judge.service.publish import publish
    from judge.service.sitefolder import check_destination

    if out is None and not serve:
        raise click.UsageError("give --out DIR to write the site, or --serve to preview it")
    if port is not None and not serve:
        raise click.UsageError("--port goes with --serve")
    if drafts and out is not None:
        raise click.UsageError("--drafts does not go with --out, since drafts are never written to a site")
    warnings: list[Diagnostic] = []
    judge = session.open_judge(warn=warnings.append)
    if out is not None:
        check_destination(out, judge.problem_set)
    build = partial(publish, judge, out, warnings.append, with_drafts=drafts, at=at, pyodide=pyodide)
    if serve:
        _serve(judge, build, warnings, out, port)
        return
    try:
        site = build()
    finally:
        _print_warnings(warnings)
    if site.revealed:
        _warn_of_server_extensions(judge, site)
    _report(site, out)


def _warn_of_server_extensions(judge: Judge, site: "Site") -> None:
    from judge.web.hosting.datafolder import DataFolder

    if DataFolder.at(judge.problem_set, None).path.exists():
        shown = f"the site shows the after_due tests of {listed(list(site.revealed))}"
        fix = "if one still runs, write it in course.yaml too, and publish again before you upload the site"
        warn(Diagnostic(f"{shown}, and does not know the extensions that were given on the server", fix=fix))


def _print_warnings(warnings: list[Diagnostic]) -> None:
    for warning in dict.fromkeys(warnings):
        warn(warning)


def _report(site: "Site", out: Path | None) -> None:
    from judge.model.grades import show_time
    from judge.pages.site.links import INDEX

    made = counted(len(site.public.problems), "problem")
    if site.drafts:
        made += f" ({counted(site.drafts, 'draft')} left out)"
    if site.as_of:
        made += f" as of {show_time(site.as_of)}"
    click.echo(visible(f"Published {made}: {out / INDEX}" if out else f"Built {made}"))
    upcoming = site.public.upcoming
    if upcoming and upcoming.release:
        advice = ": publish again then" if out else ""
        click.echo(visible(f"The next release is {upcoming.name}, at {show_time(upcoming.release)}{advice}"))


def _serve(
    judge: Judge, build: Callable[[], "Site"], warnings: list[Diagnostic], out: Path | None, port: int | None
) -> None:
    """`warnings` is where the judge and `build` put theirs."""
    from judge.pages.site.preview import snapshot, wait_for_change

    problem_set = judge.problem_set

    def refresh() -> Callable[[], bool]:
        """Rebuilds the site, and gives the test of whether time has outdated it.

        It prints only after a change, since its own log may be among the watched files.
        """
        try:
            site = build()
        except (InputError, JudgeError, OSError) as error:  # the next save may mend it
            if preview.show(preview.state.files, str(error)):
                say(f"error: {error}")
            return lambda: False
        else:
            if preview.show(site.files, warnings=[str(warning) for warning in dict.fromkeys(warnings)]):
                _print_warnings(warnings)
                _report(site, out)
            return site.is_outdated
        finally:
            warnings.clear()

    with _listen(port) as preview, suppress(KeyboardInterrupt):
        seen = snapshot(problem_set, out)
        is_outdated = refresh()
        preview.start()
        click.echo(f"Serving {preview.url} until you press Ctrl-C")
        while True:
            seen = wait_for_change(problem_set, out, seen, is_outdated)
            is_outdated = refresh()


def _listen(port: int | None) -> "Preview":
    from judge.pages.site.preview import Preview

    try:
        return Preview(USUAL_PORT if port is None else port)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return Preview(0)
        raise InputError(f"cannot serve on this port ({error.strerror}); choose another with --port") from None
