"""Stopping, the log, and a full disk."""

import os
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import requests

from tests.support.command import SUM
from tests.support.server import PASSWORD, until

SLOW = f"import time\ntime.sleep(0.5)\n{SUM}"


def test_a_stop_ends_the_requests_under_way_and_harms_no_result(serve, course, cache):
    server = serve(course, "s001")
    student = server.user("s001")
    assert server.stranger().post("sign-in", key="typed in the wrong field", password="x").status_code == 401
    student.result(student.hand_in(SUM))
    form = {"data": {"problem": "sum"}, "files": {"file": ("sum.py", SUM)}}
    upload = requests.Request("POST", server.url, **form).prepare()
    head = (
        f"POST /api/submissions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {student.token}\r\n"
        f"Content-Type: {upload.headers['Content-Type']}\r\nContent-Length: {len(upload.body)}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as slow_line:
        slow_line.sendall(head.encode() + upload.body[:20])
        number = student.hand_in(SLOW)
        until(lambda: student.submission(number)["status"] != "queued")
        time.sleep(0.7)
        # As systemd does by default: every process gets the signal, the student's program too.
        family = psutil.Process(server.process.pid).children(recursive=True)
        for process in reversed(family):
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        server.process.send_signal(signal.SIGTERM)
        until(lambda: "stopping, on SIGTERM" in server.log.read_text())
        slow_line.sendall(upload.body[20:])
        assert slow_line.makefile("rb").read().startswith(b"HTTP/1.1 202")
    assert server.process.wait(60) == 0
    until(lambda: not any(map(is_alive, family)), 10)
    assert not list(cache.glob("scratch/*"))

    server.start()
    assert [student.result(each)["verdict"] for each in (number, number + 1)] == ["AC", "AC"]
    log = server.log.read_text()
    for event in ("starts", "s001 signed in from 127.0.0.1", "an unknown id", "s001 handed in attempt 1 at", "stopped"):
        assert event in log
    assert not any(secret in log for secret in (server.link_of("s001"), student.token, PASSWORD, "wrong field"))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.needs("unshare", "mount")
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount a small disk")
def test_a_full_disk_is_told_and_loses_nothing(serve, course, tmp_path):
    """The data, the cache and the temporary files lie on a small disk, which only the server has."""
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = 'mount -t tmpfs -o size=16m small "$0" && exec "$@"'
    under = ["unshare", "--mount", "--propagation", "private", "sh", "-c", mount, disk]
    env = {"TMPDIR": disk, "JUDGE_CACHE_DIR": disk / "cache"}
    server = serve(course, "s001", options=["--data", disk / "data"], under=under, env=env)
    inside = Path(f"/proc/{server.process.pid}/root{disk}")
    server.data = inside / "data"
    student = server.user("s001")
    first = student.result(student.hand_in(f"{SUM}# {'x' * 600_000}"))["id"]  # it passes through a temporary file
    queued = [student.hand_in(f"{SLOW}# {number}") for number in range(2)]

    def is_refused():
        with suppress(OSError), (inside / "filler").open("ab", buffering=0) as filler:
            for _ in range(5000):
                filler.write(bytes(4096))
        return student.send(f"{SUM}# {'x' * 100_000}").status_code == 507

    until(is_refused)
    large = student.send(f"{SUM}# {'x' * 2_000_000}")
    assert large.status_code == 507 and "disk is full. Nothing that you just sent was saved" in large.json()["error"]
    assert "no room for a temporary file" in server.log.read_text()
    page = student.post("problems/sum", code=f"{SUM}# my only copy {'x' * 100_000}")
    assert page.status_code == 507 and "disk is full" in page.text and "my only copy" in page.text
    assert student.submission(first)["status"] == "done" and "Sum of two" in student.text("")
    until(lambda: "judge error on attempt" in server.log.read_text())
    assert {student.submission(number)["verdict"] for number in queued} <= {None, "JE", "AC"}

    (inside / "filler").unlink()
    queued.append(student.hand_in(f"{SUM}# again"))
    until(lambda: all(student.submission(number)["verdict"] == "AC" for number in queued))


def test_a_missing_extra_is_named(judge, course, tmp_path):
    for module, options, extra in (("django", [], "[server]"), ("psycopg", ["--database", "x"], "[server,postgres]")):
        site = course.write(tmp_path / module / "sitecustomize.py", f"import sys\nsys.modules[{module!r}] = None\n")
        env = {"PYTHONPATH": f"{site.parent}{os.pathsep}{judge.env['PYTHONPATH']}"}
        assert extra in judge("-C", course.root, "serve", "--port", 0, *options, env=env, status=2).stderr
