"""Runs a file that needs nothing but unittest, which starts several times faster than pytest."""

from __future__ import annotations

import importlib
import os
import unittest
from collections.abc import Iterator
from typing import Any

from .case import Case, listed_case
from .imports import check_names


class _Listener(unittest.TestResult):
    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case = case

    def addSuccess(self, test: unittest.TestCase) -> None:
        self._case.passed = True

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self._case.fail(err[1])

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err is not None:
            self._case.fail(err[1], subtest.id().removeprefix(test.id()))

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self._case.skip(reason)


def list_cases(path: str, case: Case) -> dict[str, object]:
    try:
        tests = _collect(path)
    except BaseException as error:
        return case.listing_error(error)
    case.collecting = False
    may_skip = case.may_skip()
    cases = []
    for key, test in tests.items():
        method = getattr(test, test._testMethodName)
        marks = ("__unittest_skip__", "__unittest_expecting_failure__")
        skipped = any(getattr(owner, mark, False) for owner in (test, method) for mark in marks)
        if may_skip and not skipped:
            outcome = unittest.TestSuite([test]).run(unittest.TestResult())
            skipped = bool(outcome.skipped)
        cases.append(listed_case(key, key.partition("#")[0], method, skipped))
    return {"cases": cases}


def run_case(path: str, key: str, case: Case) -> None:
    try:
        test = _collect(path).get(key)
        if test is not None:
            check_names(getattr(test, test._testMethodName), (), case)
            case.collecting = False
            with case.timed():
                unittest.TestSuite([test]).run(_Listener(case))  # a suite runs setUpClass and setUpModule
    except BaseException as error:
        case.fail(error)


def _collect(path: str) -> dict[str, unittest.TestCase]:
    """The cases by their ids, in the order of the file."""
    module = importlib.import_module(os.path.splitext(os.path.basename(path))[0])
    tests: dict[str, unittest.TestCase] = {}
    for test in sorted(_flattened(unittest.TestLoader().loadTestsFromModule(module)), key=_line):
        name = f"{type(test).__name__}.{test._testMethodName}"
        tests[f"{name}#{len(tests)}" if name in tests else name] = test
    return tests


def _flattened(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from _flattened(test) if isinstance(test, unittest.TestSuite) else [test]


def _line(test: unittest.TestCase) -> int:
    method = getattr(test, test._testMethodName)
    code = getattr(getattr(method, "__wrapped__", method), "__code__", None)
    return code.co_firstlineno if code else 0
