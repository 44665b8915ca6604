"""Every misdeed gets its verdict and leaves no trace, at each level, as root and as an ordinary user."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import pytest

from tests.sandbox.misdeeds import ESCAPES, EXCESSES
from tests.support.sandbox import PYTHON

ORDINARY = 54321
HERE = Path(__file__).parent


@pytest.fixture
def folder():
    """Other users cannot enter pytest's own folders, and their names are too long for a socket."""
    with tempfile.TemporaryDirectory(prefix="judge-", dir="/tmp") as name:
        yield Path(name)


def as_ordinary_user(folder):
    """An interpreter that the user can run, on copies of the packages, and the options that start it."""
    for name in ("judge", "msgspec", "yaml", "click", "platformdirs"):
        shutil.copytree(Path(import_module(name).__file__).parent, folder / "code" / name)
    for name in ("trial.py", "misdeeds.py"):
        shutil.copy(HERE / name, folder / "code")
    for path in (folder, *folder.rglob("*")):
        os.chown(path, ORDINARY, ORDINARY)
    options = {"user": ORDINARY, "group": ORDINARY, "extra_groups": [], "cwd": folder / "code"}
    options["env"] = {"PATH": os.defpath, "HOME": str(folder)}
    for python in (PYTHON, "/usr/bin/python3"):
        try:
            subprocess.run([python, "-c", "import msgspec"], check=True, capture_output=True, **options)
        except (OSError, subprocess.CalledProcessError):
            continue
        return python, options
    pytest.skip("no interpreter of this version is open to other users")


@pytest.mark.parametrize("user", ["root", "ordinary"])
def test_misdeeds(user, level, sandbox, folder):
    python, options = sys.executable, {"cwd": HERE, "env": {**os.environ, "PYTHONPATH": str(HERE.parent.parent)}}
    if os.getuid() != 0 and user == "root":
        pytest.skip("the tests are not run by root")
    if os.getuid() == 0 and user == "ordinary":
        python, options = as_ordinary_user(folder)
    done = subprocess.run([python, "trial.py", level, folder], capture_output=True, text=True, timeout=800, **options)
    if "is out of reach" in done.stderr:
        pytest.skip(f"this host gives an ordinary user no {level}")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)

    expected = {name: [verdict] for name, (verdict, _) in EXCESSES.items()}
    if level != "limits":
        expected |= {name: ["RE", "RE"] for name in ESCAPES}
    assert (result["user"] == 0) == (user == "root")
    assert result["honest"] == ["AC", "AC"]
    assert result["controls"] == dict.fromkeys(expected, True)
    assert result["guarded"] == expected
    assert result["traces"] == {"changed": [], "contacted": [], "processes": [], "scratch": []}
