import pytest

from judge.model.errors import InputError
from judge.model.run import Isolation
from judge.sandbox.runner import Sandbox
from tests.support.sandbox import LEVELS


def _reachable(sandbox):
    try:
        assert sandbox.isolation
    except InputError as error:
        pytest.skip(str(error))
    return sandbox


@pytest.fixture(params=LEVELS)
def level(request):
    return request.param


@pytest.fixture(scope="session")
def sandboxes(tmp_path_factory):
    made = {level: Sandbox(scratch=tmp_path_factory.mktemp("scratch"), isolation=Isolation(level)) for level in LEVELS}
    yield made
    for sandbox in made.values():
        sandbox.close()


@pytest.fixture
def sandbox(sandboxes, level):
    """Shared between tests, as a worker is between submissions."""
    return _reachable(sandboxes[level])


@pytest.fixture
def own_sandbox(level, tmp_path):
    with Sandbox(scratch=tmp_path / "scratch", isolation=Isolation(level)) as sandbox:
        yield _reachable(sandbox)
