"""Runs a file with pytest, through plugins that choose the case and hear how it went."""

from __future__ import annotations

import io
import os
import sys
from collections import Counter
from collections.abc import Generator
from typing import Any

import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

from .case import Case, listed_case
from .imports import check_names

_OPTIONS = [
    *("--rootdir=.", "--confcutdir=.", "-o", "addopts=", "--capture=no", "--tb=no", "--color=no"),
    *("-p", "no:cacheprovider", "-p", "no:faulthandler"),
]


class _Plugin:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.error: BaseException | None = None  # of the collection
        self._stdout = sys.stdout

    def run(self, path: str) -> None:
        settings = [os.path.join(os.path.dirname(path), "pytest.ini"), "pytest.ini", os.devnull]
        sys.stdout = io.StringIO()  # pytest keeps it for its own report, which quotes the tests
        try:
            pytest.main([*_OPTIONS, "-c", next(filter(os.path.exists, settings)), f"./{path}"], plugins=[self])
        except BaseException as error:
            self.error = error

    def pytest_sessionstart(self) -> None:
        sys.stdout = self._stdout

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, None, None]:
        try:
            yield
        except Exception as error:
            self.error = error
            raise

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            self.error = self.error or call.excinfo.value


class _Lister(_Plugin):
    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.cases: dict[str, dict[str, object]] = {}

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        for key, item in _by_id(items).items():
            title = item.nodeid.partition("::")[2].replace("::", ".")
            self.cases[item.nodeid] = listed_case(key, title, getattr(item, "function", None), _asks_nothing(item))
        self.case.collecting = False
        if not self.case.may_skip():
            items.clear()

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.skipped and report.nodeid in self.cases and not getattr(report, "is_strict", False):
            self.cases[report.nodeid]["skipped"] = True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any) -> Generator[None, Any, Any]:
        report = yield
        report.is_strict = _must_fail(item)
        return report


class _CaseRunner(_Plugin):
    def __init__(self, case: Case, key: str) -> None:
        super().__init__(case)
        self._key = key
        self._is_over = False

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for key, item in _by_id(items).items() if key == self._key]
        for item in items:
            parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
            check_names(getattr(item, "function", None), parameters, self.case)
        self.case.collecting = False

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        with self.case.timed():
            yield

    pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, Any]:
        report = yield
        error = call.excinfo.value if call.excinfo else None
        # Exits and pytest's own skips are no Exception.
        failed_as_asked = hasattr(report, "wasxfail") and _must_fail(item) and isinstance(error, Exception)
        if report.passed or failed_as_asked:
            self._is_over = self._is_over or call.when == "call"
            self.case.passed = self._is_over and call.when == "teardown"
        elif report.skipped:
            self.case.skip(str(error))
        elif error is None:
            self.case.refuse("failed", "this test has to fail, and it passed")
        else:
            self.case.fail(error)
        return report


def list_cases(path: str, case: Case) -> dict[str, object]:
    lister = _Lister(case)
    lister.run(path)
    return case.listing_error(lister.error) if lister.error else {"cases": list(lister.cases.values())}


def run_case(path: str, key: str, case: Case) -> None:
    runner = _CaseRunner(case, key)
    runner.run(path)
    if runner.error:
        case.fail(runner.error.__cause__ or runner.error)


def _by_id(items: list[Any]) -> dict[str, Any]:
    """A parametrised case goes by its number, since its name may hold a student's value."""
    counts: Counter[str] = Counter()
    found = {}
    for item in items:
        name = item.nodeid.partition("::")[2].partition("[")[0]
        counts[name] += 1
        found[f"{name}#{counts[name]}"] = item
    return found


def _must_fail(item: Any) -> bool:
    mark = evaluate_xfail_marks(item)
    return bool(mark and mark.strict and mark.run)


def _asks_nothing(item: Any) -> bool:
    owners = (getattr(item, "cls", None), getattr(item, "function", None))
    marks = ("__unittest_skip__", "__unittest_expecting_failure__")
    if any(getattr(owner, mark, False) for owner in owners for mark in marks):
        return True
    return bool(evaluate_skip_marks(item) or (evaluate_xfail_marks(item) and not _must_fail(item)))
