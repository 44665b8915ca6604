"""What the sandbox's tests share."""

import os
import sys
import textwrap
import time

import psutil

from judge.model.run import Limits, Profile, RunRequest

PYTHON = os.path.realpath(sys.executable)
LEVELS = ("namespaces", "landlock", "limits")
ISOLATING = LEVELS[:2]


def python(source, *args, profile=Profile.SUBMISSION, readable=(), limits=None, **fields):
    argv = (PYTHON, "-S", "-c", textwrap.dedent(source), *map(str, args))
    seen = (sys.base_prefix, *map(str, readable))
    return RunRequest(argv=argv, profile=profile, limits=limits or Limits(time=10), readable=seen, **fields)


def named(text):
    """The live processes with this text in their command line. Tests pass their own temporary folder."""
    return [p for p in psutil.process_iter(["cmdline"]) if any(str(text) in word for word in p.info["cmdline"] or ())]


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return result
