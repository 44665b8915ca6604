"""A worker starts programs by vfork only once it has seen that work."""

import pytest

from judge.model.run import Isolation, Profile
from judge.sandbox import connection
from judge.sandbox.runner import Sandbox
from judge.sandbox.worker import vfork
from tests.support.sandbox import named, python

pytestmark = pytest.mark.skipif(not vfork.is_supported(), reason="this host always uses fork")

# Each stands for a C library that differs from the one that we know.
FAULTS = {
    "setting up crashes": "vfork.Spawner.__init__ = lambda self: ctypes.string_at(0)",
    "the child crashes": "vfork.Spawner._in_child = lambda self: ctypes.string_at(0)",
    "the child hangs": "vfork.Spawner._in_child = lambda self: time.sleep(20); vfork._SELF_TEST_SECONDS = 0.3",
    "the chain ends early": "vfork._LINK = 0",
    "arguments are lost": "vector = vfork._vector; vfork._vector = lambda items: vector(items[:1])",
}


@pytest.fixture
def sandbox_with(sandbox, level, tmp_path, monkeypatch):
    """Makes a sandbox whose workers first run a line of the test's."""

    def make(line):
        prelude = f"import ctypes, os, sys, time; sys.path.append(sys.argv[1]); from worker import vfork; {line}; "
        monkeypatch.setattr(connection, "_BOOT", prelude + connection._BOOT)
        return Sandbox(scratch=tmp_path / "scratch", isolation=Isolation(level))

    return make


@pytest.mark.parametrize("fault", FAULTS)
def test_a_worker_whose_self_test_fails_uses_fork(fault, sandbox_with, tmp_path):
    with sandbox_with(FAULTS[fault]) as faulty:
        assert faulty.isolation
        assert len(named(tmp_path / "scratch")) == 2  # the supervisor and the worker, and nothing of the self-test
        for profile in (Profile.SUBMISSION, Profile.TRUSTED):
            outcome = faulty.run(python("print(5)", profile=profile))
            assert (outcome.ok, outcome.stdout) == (True, b"5\n")


def test_a_worker_whose_self_test_passes_uses_vfork(sandbox_with):
    with sandbox_with("del os.execve; vfork._SELF_TEST_SECONDS = 60") as without_fork:
        assert without_fork.run(python("print(5)")).stdout == b"5\n"
