"""Serves a site from memory on loopback, and notices when its sources change.

Only the site's own files can be asked for; no request ever reads the disk.
"""

import mimetypes
import os
import secrets
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from urllib.parse import unquote, urlsplit

from msgspec import Struct
from msgspec.structs import replace

from judge.course.layout import GRADES, ProblemSet
from judge.files.junk import is_system_file, is_tool_folder
from judge.pages.environment import environment, render
from judge.pages.site.links import INDEX

HOST = "127.0.0.1"
_VERSION_PATH = ".version"
_PAUSE = 0.3  # seconds between two looks at the sources

Snapshot = dict[str, tuple[int, int, int]]


class _PreviewState(Struct, frozen=True):
    files: Mapping[str, bytes]
    error: str
    version: str
    warnings: tuple[str, ...] = ()


class Preview(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, port: int) -> None:
        super().__init__((HOST, port), _PreviewHandler)
        self.state = _PreviewState({}, "", "")
        self.templates = environment(None)  # a course's own may be what is broken

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_address[1]}/"

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def show(self, files: Mapping[str, bytes], error: str = "", warnings: Sequence[str] = ()) -> bool:
        """An error and the warnings stand on each page. False if all is as it was, and so no page reloads."""
        state = _PreviewState(files, error, self.state.version, tuple(warnings))
        changed = state != self.state
        if changed:
            self.state = replace(state, version=secrets.token_hex(8))
        return changed


class _PreviewHandler(BaseHTTPRequestHandler):
    server: Preview

    def handle(self) -> None:
        with suppress(ConnectionError):  # browsers hang up as they reload
            super().handle()

    def do_GET(self) -> None:
        status, kind, body = self._response()
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8" if kind.startswith("text/") else kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_GET

    def _response(self) -> tuple[HTTPStatus, str, bytes]:
        # A page from elsewhere could point its own host name at loopback, and read an unpublished exam.
        if self.headers.get("Host", HOST).partition(":")[0].lower() not in (HOST, "localhost"):
            return HTTPStatus.FORBIDDEN, "text/plain", f"Open {self.server.url}\n".encode()
        state = self.server.state
        name = unquote(urlsplit(self.path).path).removeprefix("/") or INDEX
        if name == _VERSION_PATH:
            return HTTPStatus.OK, "text/plain", state.version.encode()
        body = state.files.get(name)
        if body is not None and ("/" in name or not name.endswith(".html")):
            return HTTPStatus.OK, mimetypes.guess_type(name)[0] or "text/plain", body
        values = {
            "error": state.error,
            "warnings": state.warnings,
            "version": state.version,
            "version_path": _VERSION_PATH,
        }
        extra = render(self.server.templates, "site/preview.html", **values).encode(errors="replace")
        if body is None:
            page = render(self.server.templates, "site/missing.html", name=name).encode(errors="replace")
            return HTTPStatus.NOT_FOUND, "text/html", page + extra
        return HTTPStatus.OK, "text/html", body + extra

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not worth a line each."""


def snapshot(problem_set: ProblemSet, out: Path | None) -> Snapshot:
    """Changes whenever a file that the site may be made from does."""
    skipped = [
        *map(problem_set.hidden_folder, problem_set.names()),
        problem_set.root / GRADES,
        *filter(None, [out]),
    ]
    seen = {os.path.realpath(folder) for folder in skipped}
    found: Snapshot = {}
    for folder, folders, files in os.walk(problem_set.root, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen or "pyvenv.cfg" in files:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_tool_folder(name))
        for path in (Path(folder, name) for name in files if not is_system_file(name)):
            with suppress(OSError):
                status = path.stat()
                found[str(path)] = (status.st_mtime_ns, status.st_size, status.st_ino)
    return found


def wait_for_change(
    problem_set: ProblemSet, out: Path | None, before: Snapshot, is_outdated: Callable[[], bool]
) -> Snapshot:
    """Returns once the files differ from `before`, or time has outdated the site.

    The files must have come to rest, since editors save in several steps.
    """
    last = before
    while True:
        start = time.process_time()
        now = snapshot(problem_set, out)
        if now == last and (now != before or is_outdated()):
            return now
        last = now
        time.sleep(max(_PAUSE, 4 * (time.process_time() - start)))
