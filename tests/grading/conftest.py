import pytest

from tests.grading.classes import Class


@pytest.fixture
def cache(judge, tmp_path):
    """A cache of this test's own, so that it starts with no results."""
    judge.env["JUDGE_CACHE_DIR"] = str(tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def room(judge, course, tmp_path, cache):
    return Class(judge, course, tmp_path)
