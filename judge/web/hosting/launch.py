"""What `judge serve` does from its options up to the first request. Every mistake in them is found before that."""

import dataclasses
import errno
import logging
import resource
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from msgspec import Struct

from judge.files.writing import write_file
from judge.model.errors import Diagnostic, InputError
from judge.model.text import counted, listed
from judge.service.judge import Judge
from judge.service.live import LiveCourse
from judge.web.hosting.address import Address, is_loopback
from judge.web.hosting.datafolder import DataFolder
from judge.web.hosting.logs import prints_to_journal
from judge.web.hosting.startup import set_up
from judge.web.people.oidcsettings import RETURN_PATH, read_oidc_settings

log = logging.getLogger("judge")

Tell = Callable[[str], None]

_OPEN_FILES = 8192


class ServeOptions(Struct, frozen=True, kw_only=True):
    """`judge serve --help` explains each field."""

    host: str
    port: int
    url: str | None
    data: Path | None
    roster: Path | None
    encoding: str | None
    jobs: int | None
    scheduler: str | None
    database: str | None
    oidc: str | None
    oidc_client: str | None
    oidc_claim: str | None
    demo: bool


def serve(judge: Judge, options: ServeOptions, tell: Tell) -> None:
    oidc = read_oidc_settings(options.oidc, options.oidc_client, options.oidc_claim)
    _check_exposure(judge, options)
    if not judge.may_grade:
        message = "there is no isolation here, so students' programs could read the hidden tests and the database"
        raise InputError(Diagnostic(message, fix="see judge doctor; the server does not run without it"))
    _allow_many_connections()
    folder = DataFolder.of(judge.problem_set, options.data)
    with folder.claimed(), _bind(options.host, options.port) as bound, ExitStack() as stack:
        address = Address.parse(options.url) if options.url else Address.local(options.host, bound.getsockname()[1])
        judge.bench.hide([folder.path, *filter(None, [options.roster])])
        database = set_up(folder, options.database, address, as_server=True)
        stack.enter_context(database.plain_errors())
        folder.remember_address(address.url)

        from judge.web.hosting.serving import run
        from judge.web.hosting.workers import open_judging
        from judge.web.server import Server
        from judge.web.term import with_extensions

        live = LiveCourse(judge, folder.path, with_extensions)
        judging = stack.enter_context(open_judging(judge, live, options.jobs, options.scheduler))
        server = Server(judge=judge, live=live, judging=judging, folder=folder, address=address, is_demo=options.demo)
        lines = [f"Serving {live.version.course.title} at {address.url}", *_enrol(options, folder, address)]
        if oidc:
            from judge.web.people.oidc import Provider

            server = dataclasses.replace(server, provider=Provider(oidc, judge.warn))
            lines.append(f"The provider must know this redirect address: {address.url}{RETURN_PATH}")
        log.info("course-judge %s starts, with its data in %s", version("course-judge"), database)
        run(server, bound, lambda: tell("\n".join(lines)), is_proxied=bool(options.url))


def _check_exposure(judge: Judge, options: ServeOptions) -> None:
    if options.url is None:
        if not is_loopback(options.host):
            fix = "say where students reach it, as in --url https://judge.example.edu"
            raise InputError(Diagnostic(f"listening on {options.host} opens the server to other machines", fix=fix))
        return
    address = Address.parse(options.url)
    if not (address.is_https or (is_loopback(options.host) and is_loopback(address.host))):
        message = f"{address.url} is not HTTPS, so passwords and programs cross the network unprotected"
        judge.warn(
            Diagnostic(message, fix="put a reverse proxy with HTTPS in front, as docs/reference/hosting.md does")
        )


def _allow_many_connections() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))


def _bind(host: str, port: int) -> socket.socket:
    """It does not listen yet, so that nobody waits at the door while tests are made."""
    bound = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        bound.bind((host, port))
    except OSError as error:
        bound.close()
        fix = "choose another --port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "check --host"
        raise InputError(Diagnostic(f"cannot listen on {host}, port {port}: {error.strerror}", fix=fix)) from None
    return bound


def _enrol(options: ServeOptions, folder: DataFolder, address: Address) -> list[str]:
    """Makes the accounts that this start calls for, and says how their owners get in."""
    from judge.web.models.accounts import Account, Role
    from judge.web.people.accounts import FIRST_TEACHER, ensure_account, issue_links

    lines = _read_roster(options.roster, options.encoding, folder, address) if options.roster else []
    if options.demo:
        # Under two names, so that one browser can be both at once.
        other = Address.parse(address.url.replace("//127.0.0.1:", "//localhost:"))
        lines.append("This is a demo, and all that is handed in is thrown away when it stops.")
        lines.append(f"Sign in as a student: {issue_links([ensure_account('s001')], other)[0]}")
    if not (Account.objects.filter(role=Role.TEACHER).exists() or prints_to_journal()):
        teacher = ensure_account(FIRST_TEACHER, Role.TEACHER)
        lines.append(f"Sign in as the teacher: {issue_links([teacher], address)[0]}")
    elif not Account.objects.filter(role=Role.TEACHER, last_login__isnull=False).exists():
        lines.append(f"No teacher has signed in yet. For a new link, run: judge account {FIRST_TEACHER} --staff")
    return lines


def _read_roster(path: Path, encoding: str | None, folder: DataFolder, address: Address) -> list[str]:
    from django.db import transaction

    from judge.lms.sheets.table import Sheet
    from judge.web.people.roster import apply_roster, last_upload, links_sheet, plan_roster

    roster, uploaded = Sheet(path, encoding), last_upload()
    if uploaded and path.stat().st_mtime < uploaded.timestamp():  # or each restart would undo the upload
        return [f"{path} was not used, since a newer roster has been uploaded. To use it, save it again and restart."]
    with transaction.atomic():  # an account is not made unless its link is saved
        change = plan_roster(roster)
        apply_roster(change)
        lines = [f"Check the roster: {note}" for note in change.notes]
        if change.added:
            sheet = folder.path / "links.csv"
            if sheet.exists():
                sheet = folder.path / f"links-{datetime.now(UTC):%Y%m%d-%H%M%S}.csv"
            write_file(sheet, links_sheet(change.added, address), mode=0o600)
            lines.append(f"{counted(len(change.added), 'new student')}. Send each their link from {sheet}")
    if change.closed:
        names = listed([account.key for account in change.closed])
        lines.append(f"No longer on the roster, so they cannot sign in, but their work is kept: {names}")
    return lines
