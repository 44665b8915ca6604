"""The bundled problems, through the real command."""

import hashlib
import json
import shutil

import pytest

from tests.support.bundled import ROOT

# Of the hidden inputs under the secret "test". They change when a spec or a generator does, and for no other reason.
HASHES = {
    "checkers": "d64e1f24b4f02692",
    "counting": "40a7354aeb7d320e",
    "shogi": "33e38902783e9ebd",
}


@pytest.fixture(scope="module")
def bundled(tmp_path_factory):
    """A copy, so that the checkout's own hidden tests stay as they are."""
    root = tmp_path_factory.mktemp("bundled")
    for folder in ("problems", "reference", "testdata"):
        shutil.copytree(ROOT / folder, root / folder, ignore=shutil.ignore_patterns("hidden", "secret.key", ".*"))
    return root


@pytest.mark.parametrize("name", HASHES)
def test_a_secret_gives_the_same_inputs_everywhere(name, bundled, judge):
    judge("-C", bundled, "generate", name, status=0)
    inputs = [path.read_bytes() for path in sorted((bundled / "testdata" / name / "hidden").glob("*/*.in"))]
    assert hashlib.sha256(b"\0".join(inputs)).hexdigest()[:16] == HASHES[name]


@pytest.mark.parametrize(
    ("name", "program"), [*((name, "silent.py") for name in HASHES), ("shogi", ROOT / "problems/shogi/starter.py")]
)
def test_printing_nothing_earns_nothing(name, program, bundled, judge, tmp_path):
    (tmp_path / "silent.py").write_text("pass\n")
    result = json.loads(judge("-C", bundled, "run", name, program, "--json", status=1).stdout)
    assert (result["verdict"], result["score"], result["max_score"]) == ("WA", 0, 100)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("checkers", marks=pytest.mark.needs("g++")),
        pytest.param("counting", marks=pytest.mark.needs("fpc")),
        pytest.param("shogi", marks=pytest.mark.needs("gcc")),
    ],
)
def test_each_example_solution_gets_its_verdict(name, bundled, judge):
    assert f"{name}: verified" in judge("-C", bundled, "verify", name, status=0).stdout
