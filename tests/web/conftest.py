from tests.support.postgres import postgres  # noqa: F401 (fixture)
from tests.support.server import serve  # noqa: F401 (fixture)
