"""Turns a request into the plain values that a worker understands."""

import os
import re
import sys
from functools import lru_cache
from typing import TYPE_CHECKING

from judge.model.run import STDERR_KEPT, Profile, RunRequest
from judge.model.units import MIB
from judge.sandbox.visible_paths import VisiblePaths
from judge.sandbox.worker.job import Job

if TYPE_CHECKING:
    from judge.sandbox.worker.job import Warmth

_SPARE_SPACE = {Profile.SUBMISSION: 64 * MIB, Profile.BUILD: 512 * MIB, Profile.TRUSTED: 512 * MIB}
_OUR_CODE = os.path.dirname(__file__)
_HARMLESS_FLAGS = r"-[BOPbsu]+|-[WX].+"  # none keeps sitecustomize from running, or takes the script's place
# Importing these ahead changes nothing for the script. `random` seeds itself again after a fork.
_IMPORTED_AHEAD = frozenset(
    """argparse array bisect collections copy dataclasses datetime decimal enum fractions functools hashlib heapq
    itertools json math operator pathlib queue random re statistics string typing""".split()  # noqa: SIM905
)


def job_for(request: RunRequest, sights: VisiblePaths, *, warm: bool) -> Job:
    limits, env = request.limits, dict(request.env)
    program = request.argv[0]
    if os.sep not in program:
        import shutil

        program = shutil.which(program, path=env.get("PATH", os.defpath)) or program
    return Job(
        argv=(program, *request.argv[1:]),
        env=env,
        submission=request.profile is Profile.SUBMISSION,
        cpu=limits.time,
        wall=limits.wall,
        memory=limits.memory,
        output=limits.output,
        space=limits.output + sum(len(content) for _, content in request.files) + _SPARE_SPACE[request.profile],
        stderr_kept=STDERR_KEPT,
        sight=sights.of(request.readable),
        has_files=bool(request.files or request.collect),
        warm=_warmth(request, env, sights) if warm and request.warm else None,
        repeated=request.repeated,
        cores=tuple(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else (),
    )


def _warmth(request: RunRequest, env: dict[str, str], sights: VisiblePaths) -> "Warmth | None":
    argv = request.argv
    position = 1
    while position < len(argv) and (argv[position] in ("-W", "-X") or re.fullmatch(_HARMLESS_FLAGS, argv[position])):
        position += 2 if argv[position] in ("-W", "-X") else 1
    script, path = "".join(argv[position : position + 1]), env.get("PYTHONPATH")
    search = [] if path is None else path.split(os.pathsep)
    if not all(map(os.path.isabs, [script, *search])):
        return None
    return position, _imports(script, tuple(search)), sights.of((*request.readable, _OUR_CODE))


@lru_cache(256)
def _imports(script: str, search: tuple[str, ...]) -> tuple[str, ...]:
    """The common modules that the script starts by importing, unless some file of its own may stand in for one."""
    try:
        names = [name for folder in (os.path.dirname(script), *search) for name in os.listdir(folder)]
        with open(script, errors="replace") as file:
            source = file.read(65536)
    except OSError:
        return ()
    if any(name.partition(".")[0] in sys.stdlib_module_names for name in names):
        return ()
    lines = re.findall(r"^(?:import +([\w, ]+)|from +(\w+) +import)", source, re.MULTILINE)
    words = [word for line in lines for word in re.findall(r"\w+", " ".join(line))]
    return tuple(dict.fromkeys(word for word in words if word in _IMPORTED_AHEAD))
