"""Lists the cases of a unit file or runs one, and writes the result as JSON. ../units.py has the form of both."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress

from .case import Case
from .imports import LibraryFinder

SETTINGS = "judge-library.json"  # the arguments of the library's loader


def main() -> None:
    with open(SETTINGS, "rb") as file:
        settings = json.load(file)
    os.remove(SETTINGS)
    framework, path, mode, *rest = sys.argv[1:]
    sys.argv[:] = [path]
    if framework == "pytest":
        from .with_pytest import list_cases, run_case
    else:
        from .with_unittest import list_cases, run_case
    # Tests may patch these, or change the folder.
    write, leave, encode, streams = os.write, os._exit, json.JSONEncoder().encode, (sys.stdout, sys.stderr)
    result = os.open("judge-result.json", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    case = Case(settings["files"], float(rest[1]) if mode == "run" else 0)
    LibraryFinder(settings, case).install([os.path.abspath(os.path.dirname(path)), os.getcwd()])
    report: dict[str, object] = {}
    if mode == "list":
        report = list_cases(path, case)
    elif mode == "run":
        run_case(path, rest[0], case)
        report = case.result()
    write(result, encode(report).encode())
    for stream in streams:
        with suppress(OSError, ValueError):
            stream.flush()
    leave(0)  # the student's threads and exit handlers have no say
