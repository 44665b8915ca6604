"""A running server with a signed-in class, for benchmarks/server.py."""

import http.client
import json
import os
import re
import secrets
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from multiprocessing import get_context
from pathlib import Path
from urllib.parse import urlencode

_CSRF = "c" * 32


class Browser:
    """Does what the pages' scripts do, on one connection. Any refusal ends the benchmark."""

    def __init__(self, port: int, cookies: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
        self._headers = {"Cookie": cookies}

    def close(self) -> None:
        self._connection.close()

    def get(self, path: str) -> bytes:
        self._connection.request("GET", path, headers=self._headers)
        return self._answer()

    def hand_in(self, source: str, problem: str = "total") -> int:
        form = {"csrfmiddlewaretoken": _CSRF, "language": "python", "code": source, "nonce": secrets.token_hex()}
        headers = {**self._headers, "Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded"}
        self._connection.request("POST", f"/problems/{problem}", urlencode(form), headers)
        return int(json.loads(self._answer())["id"])

    def time_to_verdict(self, source: str, pause: float = 0.15, growth: float = 1.4) -> float:
        """From the start of the upload until the result's page has arrived. The pauses are those of page.js."""
        start = time.perf_counter()
        number = self.hand_in(source)
        while True:
            time.sleep(pause)
            if "html" in json.loads(self.get(f"/attempts/{number}/status")):
                return time.perf_counter() - start
            pause = min(pause * growth, 3)

    def _answer(self) -> bytes:
        response = self._connection.getresponse()
        body = response.read()
        if response.status not in (200, 202):
            raise SystemExit(f"the server answered {response.status}: {body[-500:]!r}")
        return body


class Served:
    def __init__(self, pid: int, port: int, database: Path, cookies: list[str]) -> None:
        self.pid = pid
        self.database = database
        self._port = port
        self._cookies = cookies

    def browser(self, student: int) -> "closing[Browser]":
        """Number -1 is the teacher."""
        return closing(Browser(self._port, self._cookies[student]))

    def count(self, rows: str) -> int:
        with closing(sqlite3.connect(self.database)) as database:
            return int(database.execute(f"select count(*) from {rows}").fetchone()[0])

    def wait(self, *, for_searches: bool = False) -> None:
        while self.count("web_job" if for_searches else "web_job where kind = 'judge'"):
            time.sleep(0.1)


@contextmanager
def served(root: Path, students: int, env: dict[str, str]) -> Iterator[Served]:
    """Serves the set at `root` with two jobs."""
    data = root / ".judge-server"
    with ProcessPoolExecutor(1, get_context("spawn")) as other:  # Django is set up once in a process
        cookies = other.submit(_sign_in, data, students).result()
    command = [sys.executable, "-m", "judge", "-C", str(root), "serve", "--port", "0", "--jobs", "2"]
    with (
        (root.parent / "server.log").open("w") as log,
        subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            assert process.stdout
            port = int(re.findall(r":(\d+)/", process.stdout.readline())[0])
            yield Served(process.pid, port, data / "judge.sqlite3", cookies)
        finally:
            process.terminate()


def _sign_in(data: Path, students: int) -> list[str]:
    """Makes the accounts, with the teacher last, and returns the cookies of each."""
    from django.conf import settings

    from judge.web.hosting.address import Address
    from judge.web.hosting.datafolder import DataFolder
    from judge.web.hosting.startup import set_up

    folder = DataFolder(data)
    folder.make()
    set_up(folder, None, Address.local())

    from django.contrib.sessions.backends.db import SessionStore
    from django.db import transaction
    from django.http import HttpRequest

    from judge.web.models.accounts import Role
    from judge.web.people.accounts import new_account
    from judge.web.people.sessions import start_session

    cookies = []
    with transaction.atomic():
        for account in [*(new_account(f"s{n:05}") for n in range(students)), new_account("teacher", Role.TEACHER)]:
            account.save()
            request = HttpRequest()
            request.session = SessionStore()
            start_session(request, account)
            request.session.save()
            session = f"{settings.SESSION_COOKIE_NAME}={request.session.session_key}"
            cookies.append(f"{session}; {settings.CSRF_COOKIE_NAME}={_CSRF}")
    return cookies
