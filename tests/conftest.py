"""Fixtures for every test."""

import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests.support.browser import chromium, visit  # noqa: F401 (fixtures)
from tests.support.classroom import Class
from tests.support.cluster import start_cluster  # noqa: F401 (fixture)
from tests.support.command import Command, Course
from tests.support.engine import bench, rig  # noqa: F401 (fixtures)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*programs): skip unless these programs are on PATH")


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        for program in mark.args:
            if not shutil.which(program):
                pytest.skip(f"{program} is not installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("JUDGE_TESTS_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"no test may be skipped here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def judge(tmp_path, shared_cache):
    return Command(tmp_path, shared_cache)


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path / "course")


@pytest.fixture
def cache(judge, tmp_path):
    """A cache of this test's own, so that it starts with no results."""
    judge.env["JUDGE_CACHE_DIR"] = str(tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def room(judge, course, tmp_path, cache):
    return Class(judge, course, tmp_path)
