"""The other Pythons on which students may run a kit. They are looked for on PATH, and among those of pyenv."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

# The imports leave their bytecode behind. Some Pythons come without any, and a kit's programs write none.
_WHERE = "import difflib, inspect, json, sys, traceback, unittest; print(sys.executable)"


@cache
def find_python(minor):
    name = f"python3.{minor}"
    for path in filter(None, [shutil.which(name), *Path.home().glob(f".pyenv/versions/*/bin/{name}")]):
        asked = subprocess.run([path, "-E", "-c", _WHERE], capture_output=True, text=True)
        if asked.returncode == 0:  # pyenv has a command for every version, also for those that are not selected
            return asked.stdout.strip()
    return None


def oldest_python():
    return find_python(9) or pytest.skip("python3.9 is not installed")


def newest_python():
    found = next(filter(None, map(find_python, range(20, 12, -1))), None)
    return found or pytest.skip("python3.13 or later is not installed")
