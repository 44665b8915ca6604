"""Real toolchains in a real sandbox, with one cache for the tests of a process."""

import os

import pytest

from judge.languages.catalog import Catalog
from judge.sandbox.runner import Sandbox
from tests.support.languages import Rig


@pytest.fixture(scope="session")
def catalog():
    return Catalog.load(None)


@pytest.fixture(scope="session")
def language_sandbox(shared_cache):
    with Sandbox(scratch=shared_cache / "scratch", hidden=[shared_cache]) as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def rig(catalog, language_sandbox, shared_cache):
    return Rig(catalog, language_sandbox, shared_cache)


@pytest.fixture
def new_rig(language_sandbox, tmp_path):
    """Makes a rig with an empty cache, for a set with this languages.yaml."""

    def make(settings="", search_path=os.environ["PATH"]):
        (tmp_path / "languages.yaml").write_text(settings)
        return Rig(Catalog.load(tmp_path), language_sandbox, tmp_path / "cache", search_path)

    return make
