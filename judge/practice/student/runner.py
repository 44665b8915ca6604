"""Takes the engine's requests in the sandbox's place. It makes a working folder for each, and calls a launcher."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from judge.model.run import STDERR_KEPT, Dialogue, Exceeded, Isolation, Profile, RunOutcome, RunRequest
from judge.practice.student.launch import Ended, Launch, Launcher

_PATIENCE = 4  # how much longer than on the judge a compiler or a checker may take
_EXCEEDED = {"": None, "time": Exceeded.CPU, "output": Exceeded.OUTPUT, "memory": Exceeded.MEMORY}


class FolderRunner:
    isolation = Isolation.LIMITS

    def __init__(self, launcher: Launcher, scratch: Path) -> None:
        self._launcher = launcher
        self._scratch = scratch
        self.misses_waits = False  # in the last run that was to be typed

    def run(self, request: RunRequest) -> RunOutcome:
        with self._prepared(request) as launch:
            start = time.monotonic()
            ended = self._launcher.run(launch)
            if launch.typed:
                self.misses_waits = ended.misses_waits
            return _outcome(request, launch, ended, start)

    def interact(self, submission: RunRequest, interactor: RunRequest) -> Dialogue:
        with self._prepared(submission) as first, self._prepared(interactor) as second:
            start = time.monotonic()
            talk = self._launcher.interact(first, second)
            return Dialogue(
                _outcome(submission, first, talk.submission, start),
                _outcome(interactor, second, talk.interactor, start),
                talk.abandoned,
            )

    @contextmanager
    def _prepared(self, request: RunRequest) -> Iterator[Launch]:
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=self._scratch))
        try:
            for name, data in request.files:
                write_into(folder, name, data)
            yield _launch(request, folder)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def write_into(folder: Path, name: str, data: bytes) -> None:
    """A name that ends in "/" makes an empty folder."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if name.endswith("/"):
        path.mkdir(exist_ok=True)
    else:
        path.write_bytes(data)


def _launch(request: RunRequest, folder: Path) -> Launch:
    is_submission = request.profile is Profile.SUBMISSION
    script: tuple[str, ...] = ()
    if request.argv[0] == sys.executable:
        start = next((index for index, word in enumerate(request.argv) if Path(word).suffix.startswith(".py")), 1)
        script = request.argv[start:]
    return Launch(
        argv=request.argv,
        folder=folder,
        env={name: value for name, value in request.env if name != "PATH"},
        stdin=request.stdin,
        seconds=request.limits.time * (1 if is_submission else _PATIENCE),
        output_bytes=request.limits.output,
        memory_bytes=request.limits.memory,
        typed=request.terminal,
        is_submission=is_submission,
        script=script,
        packages=tuple(path for path in request.readable if script and not path.startswith(str(folder.parent))),
    )


def _outcome(request: RunRequest, launch: Launch, ended: Ended, start: float) -> RunOutcome:
    """No time counts as processor time, so only a program that had to be stopped is too slow."""
    files = {}
    for pattern in request.collect:
        for path in sorted(launch.folder.glob(pattern)):
            if path.is_file():
                files[path.relative_to(launch.folder).as_posix()] = _collected(path, request.profile)
    error = ended.stderr
    if len(error) > STDERR_KEPT:
        error = error[: STDERR_KEPT // 2] + b"\n" + error[-STDERR_KEPT // 2 :]
    is_too_long = len(ended.stdout) > launch.output_bytes
    return RunOutcome(
        status=ended.status,
        exceeded=Exceeded.OUTPUT if is_too_long else _EXCEEDED[ended.exceeded],
        cpu_seconds=0.0,
        wall_seconds=time.monotonic() - start,
        memory_bytes=0,
        stdout=ended.stdout[: launch.output_bytes],
        stderr=error,
        files=files,
        waits=ended.waits,
        final_waits=ended.final_waits,
    )


def _collected(path: Path, profile: Profile) -> bytes:
    data = path.read_bytes()
    return data if profile is Profile.BUILD or b"\0" in data else with_plain_line_ends(data)


def with_plain_line_ends(text: bytes) -> bytes:
    """What a program would have written on the judge, where a line break is one byte."""
    return text.replace(os.linesep.encode(), b"\n")
