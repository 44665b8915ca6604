"""The launcher for a computer, which starts real processes."""

import os
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from judge.practice.student.child import POLL_SECONDS, Child
from judge.practice.student.hook import sitecustomize
from judge.practice.student.launch import Conversation, Ended, Launch

_LAST_WORD_SECONDS = 2.0  # for an interactor to rule on what a failed submission has written


class Processes:
    def run(self, launch: Launch) -> Ended:
        if not launch.typed:
            return _run(launch)
        try:
            from judge.practice.student.at_terminal import run_at_terminal
        except (ImportError, AttributeError):  # it needs POSIX
            return _typed_by_hook(launch) if launch.script else Ended(0, misses_waits=True)
        with ExitStack() as stack:
            return run_at_terminal(launch, *_stream_files(stack, launch))

    def interact(self, submission: Launch, interactor: Launch) -> Conversation:
        with ExitStack() as stack:
            answers, questions = _Pipe(stack), _Pipe(stack)
            first = _start(stack, submission, questions.reader, answers.writer)
            second = _start(stack, interactor, answers.reader, questions.writer)
            while first.is_running() and second.is_running():
                time.sleep(POLL_SECONDS)
            abandoned = False
            if second.process.poll() is None:
                questions.drain()
                abandoned = first.process.returncode != 0 and _is_left_waiting(second)
                answers.writer.close()
            else:
                answers.drain()
                questions.writer.close()
            first.wait()
            second.wait()
            return Conversation(first.ended(), second.ended(), abandoned)


class _Pipe:
    """We hold both ends, so a side that leaves breaks nothing, and the other sees an end only when we say so."""

    def __init__(self, stack: ExitStack) -> None:
        reader, writer = os.pipe()
        self.reader = stack.enter_context(os.fdopen(reader, "rb", buffering=0))
        self.writer = stack.enter_context(os.fdopen(writer, "wb", buffering=0))

    def drain(self) -> None:
        """Reads in the place of a side that has ended, so that the other can go on writing."""

        def read_all(descriptor: int) -> None:
            while os.read(descriptor, 2**16):
                pass
            os.close(descriptor)

        threading.Thread(target=read_all, args=(os.dup(self.reader.fileno()),), daemon=True).start()


def _is_left_waiting(interactor: Child) -> bool:
    deadline = time.monotonic() + _LAST_WORD_SECONDS
    while interactor.is_running():
        if time.monotonic() > deadline:
            return True
        time.sleep(POLL_SECONDS)
    return False


def _stream_files(stack: ExitStack, launch: Launch) -> list[IO[bytes]]:
    """Files for the input, the output and the errors. Unlike pipes, they never fill up."""
    files: list[IO[bytes]] = []
    for _ in range(3):
        files.append(stack.enter_context(tempfile.TemporaryFile(dir=launch.folder.parent, buffering=0)))  # noqa: SIM115
    files[0].write(launch.stdin)
    files[0].seek(0)
    return files


def _start(stack: ExitStack, launch: Launch, stdin: IO[bytes] | None = None, stdout: IO[bytes] | None = None) -> Child:
    source, output, errors = _stream_files(stack, launch)
    child = Child(launch, stdin or source, output, errors, stdout)
    stack.callback(child.stop)
    return child


def _run(launch: Launch) -> Ended:
    with ExitStack() as stack:
        child = _start(stack, launch)
        child.wait()
        return child.ended()


def _typed_by_hook(launch: Launch) -> Ended:
    log = Path(f"{launch.folder}.waits")
    log.touch()
    ended = _run(launch._replace(env={**launch.env, sitecustomize.WAITS: str(log)}))
    noted = [line.split() for line in log.read_text().splitlines()]
    waits = tuple(int(size) for has_line, size in noted if has_line == "1")
    final_waits = tuple(int(size) for has_line, size in noted if has_line == "0")
    return ended._replace(waits=waits, final_waits=final_waits)
