"""Runs waitress until SIGTERM or Ctrl-C, and then finishes the requests under way.

Waitress's own stop drops the requests that wait for a thread, and the answers that are not yet sent.
"""

import logging
import signal
import time
from collections.abc import Callable
from typing import Any

from waitress import wasyncore

log = logging.getLogger("judge")

PATIENCE_SECONDS = 20


def serve_until_stopped(listener: Any, on_stop: Callable[[], None]) -> None:
    """A second signal ends the wait for requests. No signal interrupts the tidying up after that."""
    signals: list[int] = []

    def note(number: int, _: object) -> None:
        signals.append(number)
        listener.pull_trigger()

    def turn(seconds: float) -> None:
        wasyncore.poll2(seconds, listener._map)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, note)
    while not signals:
        turn(listener.adj.asyncore_loop_timeout)
    on_stop()
    log.info("stopping, on %s", signal.Signals(signals[0]).name)
    wasyncore.dispatcher.close(listener)  # its own `close` would also end the trigger, which its threads still pull
    deadline = time.monotonic() + PATIENCE_SECONDS
    while listener.active_channels and len(signals) == 1 and time.monotonic() < deadline:
        turn(0.05)
        for channel in list(listener.active_channels.values()):
            if not (channel.request or channel.requests or channel.total_outbufs_len):
                channel.will_close = True
    if unfinished := len(listener.active_channels):
        log.warning("connections that are cut short: %s", unfinished)
