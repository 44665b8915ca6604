"""The server's log: one plain line on standard error for each event. No link, token or password is ever in it."""

import logging
import time

from judge.model.text import visible


class _PlainLines(logging.Formatter):
    converter = staticmethod(time.gmtime)

    def formatMessage(self, record: logging.LogRecord) -> str:
        """A message may quote a student, so it cannot start a line of its own or steer a terminal."""
        time_stamp = self.formatTime(record, "%Y-%m-%dT%H:%M:%SZ")
        return f"{time_stamp} {record.levelname.lower()}: {visible(record.getMessage())}"


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_PlainLines())
    logging.basicConfig(handlers=[handler], level=logging.ERROR)
    logging.getLogger("judge").setLevel(logging.INFO)
    # These quote the path of a request, which may be a sign-in link. The gate logs what they would.
    for name in ("django.request", "django.security"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
