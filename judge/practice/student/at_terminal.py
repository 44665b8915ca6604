"""Runs a program as at a terminal, with the sandbox's own relay, to see where it waits for input. It needs POSIX."""

import select
import time
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

from judge.practice.student.child import Child
from judge.practice.student.launch import Ended, Launch
from judge.sandbox.worker import usage
from judge.sandbox.worker.terminal import TerminalRelay

_LONGEST_PAUSE = 0.01
# These show their prompts without a terminal, and would print otherwise at one.
_PIPED = ("node", "nodejs", "java")


def run_at_terminal(launch: Launch, source: IO[bytes], output: IO[bytes], errors: IO[bytes]) -> Ended:
    is_piped = bool(launch.script) or Path(launch.argv[0]).name in _PIPED
    relay = TerminalRelay("pipe" if is_piped else "pty", source.fileno(), output.fileno())
    launch = launch._replace(env={**launch.env, "PYTHONUNBUFFERED": "1"})
    try:
        child = Child(launch, relay.streams.stdin, output, errors, relay.streams.stdout)
        try:
            _attend(relay, child, launch.seconds)
        finally:
            child.stop()
    finally:
        relay.streams.close()
    return child.ended()._replace(waits=tuple(relay.waits), final_waits=tuple(relay.final_waits))


def _attend(relay: TerminalRelay, child: Child, seconds: float) -> None:
    # What the relay asks of one of the sandbox's runs.
    run: Any = SimpleNamespace(
        process=child.process,
        jail=SimpleNamespace(processes=lambda pid: usage.family([pid])),
        job=SimpleNamespace(cpu=seconds),
        check_output=lambda: None,
        cpu=0.0,
        excused=0.0,
        ending=False,
    )
    start = time.monotonic()
    while not run.ending:
        pause = min(max(relay.next_look() - time.monotonic(), 0), _LONGEST_PAUSE)
        select.select(relay.streams.screens, relay.unwritten(), [], pause)
        run.ending = not child.is_running()
        run.cpu = time.monotonic() - start
        relay.advance(run)
