"""The wheel carries the bundled problems, and nothing hidden."""

import csv
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built without .gitignore, so that it is our own exclusions which are tested."""
    checkout = tmp_path_factory.mktemp("checkout")
    for name in ("judge", "problems", "reference", "testdata"):
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("hidden", "secret.key"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "course.yaml"):
        shutil.copy(ROOT / name, checkout)
    for name in ("secret.key", "counting/hidden/manifest.json", "counting/hidden/small/01.in"):
        (checkout / "testdata" / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / "testdata" / name).write_text("private")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=checkout, check=True)
    with zipfile.ZipFile(next(checkout.glob("dist/*.whl"))) as archive:
        yield archive


def test_nothing_hidden_is_in_the_wheel(wheel):
    assert "judge/_bundled/testdata/counting/sample/1.in" in wheel.namelist()
    assert not [name for name in wheel.namelist() if wheel.read(name) == b"private" or "__pycache__" in name]


def test_the_installed_package_grades_and_publishes_in_an_empty_folder(wheel, judge, tmp_path):
    installed, empty = tmp_path / "site-packages", tmp_path / "empty"
    wheel.extractall(installed)
    bundled = installed / "judge/_bundled"
    before = set(bundled.rglob("*"))
    (empty / "class").mkdir(parents=True)
    shutil.copy(ROOT / "reference/counting.py", empty / "class/s001.py")
    options = {"cwd": empty, "env": {"PYTHONPATH": installed, "JUDGE_SECRET": None}}

    judge("grade", "class", "--problem", "counting", "--out", "grades", status=0, **options)
    with (empty / "grades/grades.csv").open(encoding="utf-8-sig") as file:
        assert [(row["id"], row["total"]) for row in csv.DictReader(file)] == [("s001", "100")]
    judge("publish", "--out", "site", status=0, **options)
    assert all(name in (empty / "site/index.html").read_text() for name in ("shogi", "checkers", "counting"))

    assert set(bundled.rglob("*")) == before
    assert list((tmp_path / "user-data").rglob("secret.key"))
