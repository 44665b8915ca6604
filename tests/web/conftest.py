from tests.support.server import serve  # noqa: F401 (fixture)
