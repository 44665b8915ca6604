"""Where Pyodide comes from. Every registry here but the machine's own is a server on loopback."""

import os

import pytest

from judge.files.cache import Cache
from judge.model.errors import JudgeError
from judge.practice.browser.pyodide import ARCHIVE, cached_archive, pyodide_files
from tests.support.practice import PYODIDE, serving


@pytest.fixture(scope="module")
def archive(shared_cache):
    return PYODIDE.read_bytes() if PYODIDE else cached_archive(Cache(shared_cache, pytest.fail))


@pytest.fixture
def registry(archive, course, tmp_path, monkeypatch):
    """What it has been asked for. It has the archive, and none of the lists that npm asks for first."""
    course.write(tmp_path / "registry/pyodide/-" / ARCHIVE, archive)
    with serving(tmp_path / "registry") as (address, asked):
        monkeypatch.delenv("NPM_CONFIG_REGISTRY", raising=False)
        monkeypatch.setenv("npm_config_registry", address)
        monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm"))
        yield asked


def test_without_npm_it_is_fetched_once(registry, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for _ in range(2):
        assert pyodide_files(Cache(tmp_path / "cache", pytest.fail), None)["pyodide.asm.wasm"].startswith(b"\0asm")
    assert registry == [f"/pyodide/-/{ARCHIVE}"]


def test_other_bytes_are_refused(registry, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "registry/pyodide/-" / ARCHIVE).write_bytes(b"Please sign in")
    with pytest.raises(JudgeError, match=r"wrong SHA-256.*--pyodide"):
        pyodide_files(Cache(tmp_path / "cache", pytest.fail), None)


@pytest.mark.needs("npm")
def test_npm_asks_its_own_registry(registry, tmp_path):
    with pytest.raises(JudgeError, match=r"cannot be fetched \(npm"):
        pyodide_files(Cache(tmp_path / "cache", pytest.fail), None)
    assert "/pyodide" in registry


def test_a_local_copy_is_checked_and_used(judge, course, cache, archive, registry, tmp_path):
    course.write("course.yaml", "practice: true\n")
    command = ("-C", course.root, "publish", "--out", "site")
    env = {"npm_config_registry": os.environ["npm_config_registry"], "NPM_CONFIG_REGISTRY": None}  # noqa: SIM112
    copy = course.write(tmp_path / "copy.tgz", archive[:-1])
    assert "copy.tgz: is not Pyodide" in judge(*command, "--pyodide", copy, env=env, status=2).stderr
    copy.write_bytes(archive)
    judge(*command, env=env | {"JUDGE_PYODIDE": copy}, status=0)
    assert list((tmp_path / "site/practice").glob("pyodide-*/pyodide.asm.wasm"))
    assert not registry
