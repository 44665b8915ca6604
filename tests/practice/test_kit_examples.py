"""On the public tests, the kit gives every example solution the judge's verdicts."""

import shutil

import pytest
import yaml

from tests.support.bundled import NAMES, ROOT
from tests.support.engine import Rig
from tests.support.kits import Kit
from tests.support.pythons import newest_python, oldest_python

PRIVATE = shutil.ignore_patterns("grades", "hidden", "secret.key", "__pycache__")


def assert_agreement(kit, paths):
    """The two Pythons take turns, which halves the time."""
    assert len(paths) > 1
    for python, share in ((oldest_python(), paths[::2]), (newest_python(), paths[1::2])):
        got, wanted = kit.verdicts(share, python), kit.judges_verdicts(share)
        assert dict(zip(share, got, strict=True)) == dict(zip(share, wanted, strict=True))
        assert all(wanted)


@pytest.mark.needs("gcc", "g++", "fpc")
@pytest.mark.parametrize("name", NAMES)
def test_the_bundled_problems(bench, tmp_path, name):
    root = tmp_path / "course"
    for part in (f"problems/{name}", f"testdata/{name}", "reference"):
        shutil.copytree(ROOT / part, root / part, ignore=PRIVATE)
    path = root / "problems" / name / "problem.yaml"
    spec = yaml.safe_load(path.read_text())
    first = spec["groups"][0]
    path.write_text(yaml.safe_dump(spec | {"groups": [first | {"tests": first["tests"][:1]}]}))  # they are all hidden
    assert_agreement(Kit(Rig(bench, root), tmp_path / "kit", name), sorted(path.parent.glob("solutions/*/*.*")))


@pytest.mark.needs("gcc", "valgrind")
@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "examples/course/problems").iterdir()))
def test_the_example_course(bench, tmp_path, name):
    root = shutil.copytree(ROOT / "examples/course", tmp_path / "course", ignore=PRIVATE)
    paths = [*root.glob(f"reference/{name}.*"), *sorted(root.glob(f"work/*/*_{name}.*"))]
    assert_agreement(Kit(Rig(bench, root), tmp_path / "kit", name), paths)
