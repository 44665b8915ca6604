"""The server's log: one plain line on standard error for each event. No link, token or password is ever in it."""

import logging
import os
import re
import sys
import time
from functools import lru_cache

from judge.model.errors import Diagnostic
from judge.model.text import visible

_SECRET = re.compile(r"(?<=link/)[\w-]{20,}|(?<=cj_)[\w-]{20,}")  # we log neither, but a library may quote a request
_QUIET_SECONDS = 60
_FAULTS_KEPT = 10_000


class _PlainLines(logging.Formatter):
    converter = staticmethod(time.gmtime)

    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub("…", super().format(record))

    def formatMessage(self, record: logging.LogRecord) -> str:
        """A message may quote a student, so it cannot start a line of its own or steer a terminal."""
        time_stamp = self.formatTime(record, "%Y-%m-%dT%H:%M:%SZ")
        return f"{time_stamp} {record.levelname.lower()}: {visible(record.getMessage())}"


class _NoEchoes(logging.Filter):
    """While the database is away or the disk is full, the same error comes again and again. Once a minute will do."""

    def __init__(self) -> None:
        self._said: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.ERROR:
            return True
        message, now = record.getMessage(), time.monotonic()
        if message in self._said and now < self._said[message] + _QUIET_SECONDS:
            return False
        if len(self._said) > _FAULTS_KEPT:
            self._said.clear()
        self._said[message] = now
        return True


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_PlainLines())
    handler.addFilter(_NoEchoes())
    logging.basicConfig(handlers=[handler], level=logging.ERROR)
    logging.raiseExceptions = False  # the log may lie on the disk that is full
    logging.getLogger("judge").setLevel(logging.INFO)
    # These quote the path of a request, which may be a sign-in link. The gate logs what they would.
    for name in ("django.request", "django.security"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


def log_warning(warning: Diagnostic) -> None:
    logging.getLogger("judge").warning("%s", warning)


@lru_cache(_FAULTS_KEPT)
def log_warning_once(warning: Diagnostic) -> None:
    """For the course's files, which are read again after every edit."""
    log_warning(warning)


def prints_to_journal() -> bool:
    """Whether systemd keeps what the server prints, so that that is a log too."""
    try:
        status = os.fstat(sys.stdout.fileno())
    except (AttributeError, OSError, ValueError):
        return False
    return os.environ.get("JOURNAL_STREAM") == f"{status.st_dev}:{status.st_ino}"
