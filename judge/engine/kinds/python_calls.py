"""Calls in Python: the result is a value or an exception, which is compared as data outside the sandbox."""

from judge.engine.kinds.base import CallRunner


class PythonCallRunner(CallRunner):
    pass
