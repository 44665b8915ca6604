"""The wheel carries the bundled problems, and nothing hidden."""

import csv
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.command import SUM
from tests.support.server import serve  # noqa: F401 (fixture)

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


@pytest.mark.needs("git")
def test_the_server_runs_from_a_git_url_which_installs_the_same_as_the_wheel(wheel, serve, course, tmp_path):  # noqa: F811
    checkout, installed = Path(wheel.filename).parents[1], tmp_path / "site-packages"
    shutil.copy(ROOT / ".gitignore", checkout)
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.edu"]
    for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--disable-pip-version-check"]
    install = [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", installed]
    subprocess.run([*install, f"git+{checkout.as_uri()}"], check=True)
    files = {path.relative_to(installed).as_posix() for path in installed.glob("judge/**/*") if path.is_file()}
    assert files == {name for name in wheel.namelist() if name.startswith("judge/")}
    assert all((installed / name).read_bytes() == wheel.read(name) for name in files)

    student = serve(course, "s001", env={"PYTHONPATH": installed}).user("s001")
    assert student.result(student.hand_in(SUM))["verdict"] == "AC"
    assets = re.findall(r'"(/assets/[^"]+)', student.text("problems/sum"))
    assert assets and all(student.text(asset) for asset in assets)
