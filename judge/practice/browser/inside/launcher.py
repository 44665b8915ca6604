"""The launcher for a browser. It runs each Python script in a child that fork.js makes."""

import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from judge.practice.browser.inside import child, limits
from judge.practice.student.launch import CannotDecide, Conversation, Ended, Launch

Fork = Callable[[str], str]

_STREAMS = Path("/streams")
_INPUT, _OUTPUT, _ERRORS, _WAITS = (_STREAMS / name for name in ("input", "output", "errors", "waits"))
_TEMPORARY = Path("/tmp")
_MAX_ERROR_BYTES = 2**25
_KILLED = -9


class InWorker:
    def __init__(self, fork: Fork) -> None:
        self._fork = fork
        _clear()
        for name, stream in (("stdin", _INPUT), ("stdout", _OUTPUT), ("stderr", _ERRORS)):
            Path("/dev", name).unlink()
            Path("/dev", name).symlink_to(stream)

    def run(self, launch: Launch) -> Ended:
        if not launch.script:
            raise CannotDecide(limits.NOT_PYTHON)
        _clear()
        _INPUT.write_bytes(launch.stdin)
        child.pending = partial(child.run, launch, _WAITS)
        request = {
            "code": f"import sys; sys.modules[{child.__name__!r}].pending()",
            "streams": [str(_INPUT), str(_OUTPUT), str(_ERRORS)],
            "writable": [str(launch.folder), str(_STREAMS), str(_TEMPORARY)],
            "isSubmission": launch.is_submission,
            "seconds": launch.seconds,
            "outputBytes": launch.output_bytes,
            "errorBytes": _MAX_ERROR_BYTES,
            "memoryBytes": launch.memory_bytes,
        }
        end = json.loads(self._fork(json.dumps(request)))
        if "crash" in end:
            raise CannotDecide(limits.of_crash(end["crash"]))
        waits = [line.split() for line in _WAITS.read_text().splitlines()]
        return Ended(
            status=end.get("status", _KILLED),
            stdout=_OUTPUT.read_bytes(),
            stderr=_ERRORS.read_bytes(),
            exceeded=end.get("exceeded", ""),
            waits=tuple(int(size) for has_line, size in waits if has_line == "1"),
            final_waits=tuple(int(size) for has_line, size in waits if has_line == "0"),
        )

    def interact(self, submission: Launch, interactor: Launch) -> Conversation:
        raise CannotDecide(limits.NO_DIALOGUE)


def _clear() -> None:
    """Empties the places outside its own folder to which a child may write."""
    for folder in (_STREAMS, _TEMPORARY):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
    for path in (_INPUT, _OUTPUT, _ERRORS, _WAITS):
        path.touch()
