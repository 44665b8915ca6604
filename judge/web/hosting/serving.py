"""Runs a server: the queue, the watch on the course's files, and the listener."""

import logging
import socket
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module

from django.contrib.sessions.backends.db import SessionStore
from django.db import connection

from judge.service.live import CourseVersion
from judge.web.hosting.listener import listen
from judge.web.server import Server

log = logging.getLogger("judge")

_PAUSE_SECONDS = 0.3  # at least, between two looks at the files
_TIDY_SECONDS = 60


def run(server: Server, bound: socket.socket, announce: Callable[[], None], *, is_proxied: bool) -> None:
    """Returns after an interrupt. What was being judged then is judged again at the next start."""
    import_module("judge.web.urls")  # so that the first request does not wait for it
    sys.setswitchinterval(0.001)  # a page needs the interpreter many times, and each time may wait this long
    _log_faults(server.live.version, {})
    server.judging.start()
    threading.Thread(target=_watch, args=[server], daemon=True).start()
    bound.listen()
    announce()
    try:
        listen(server, bound, is_proxied=is_proxied)
    finally:
        server.judging.queue.close()


def _watch(server: Server) -> None:
    tidied = time.monotonic()
    while not server.judging.queue.is_closed:
        start = time.thread_time()
        try:
            _follow_edits(server)
            if time.monotonic() > tidied + _TIDY_SECONDS:
                tidied = time.monotonic()
                server.judging.load()  # a commit may have gone through although its connection broke
                SessionStore.clear_expired()
        except Exception as error:
            log.error("could not look for changes: %s", error)
            connection.close()
            time.sleep(5)
        time.sleep(min(5, max(_PAUSE_SECONDS, 10 * (time.thread_time() - start))))


def _follow_edits(server: Server) -> None:
    before = server.live.version
    if server.live.refresh():
        after = server.live.version
        _log_faults(after, before.faults)
        if _what_judges(after) != _what_judges(before):
            log.info("the tests have changed")
            server.judging.queue.wake()


def _what_judges(version: CourseVersion) -> object:
    return version.bench.catalog, {name: live.suite and live.suite.digest for name, live in version.problems.items()}


def _log_faults(version: CourseVersion, known: dict[str, str]) -> None:
    for part, fault in version.faults.items():
        if known.get(part) != fault:
            log.error("%s is broken, so its last good version stays, if there is one: %s", part, fault)
