"""Turns a starting interpreter into a fork server, just before it runs its script. See ../fork_server.py."""

import os
import sys

if sys.version_info < (3, 10):  # noqa: UP036
    os._exit(1)  # too old for the fork server, so the worker starts its scripts cold

try:
    _modules, _path, _finders = set(sys.modules), sys.path[:], set(sys.path_importer_cache)
    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    _serve = __import__("worker.fork_server").fork_server.serve
    _successor = _serve(_modules, _path[1:], _finders)
except BaseException:
    # Python would report the error and go on to run the script, with nothing to confine it.
    os._exit(1)

# This is a confined child. It ends our import as if we had never been on the path.
del sys.modules[__name__]
if not _successor:
    raise ModuleNotFoundError(f"No module named {__name__!r}", name=__name__)
__import__(__name__)
