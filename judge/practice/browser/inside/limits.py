"""Tells the limits of a browser from a student's mistakes. A test that met such a limit has no verdict."""

import re
from collections.abc import Sequence

from judge.practice.student.problem import KitProblem
from judge.practice.student.results import CANNOT_DECIDE, Result


def _limit(what: str) -> str:
    return f"{what} This is a limit of the browser, and not a fault in your program. Use check.py on a computer."


NO_DIALOGUE = _limit("A browser cannot run your program and the judge's side by side.")
NOT_PYTHON = _limit("This test needs a program that is not written in Python.")
_TOO_DEEP = _limit(
    "The browser's stack is full. It holds only a few hundred nested calls that pass through functools.cache, "
    "a generator or a built-in function."
)
_BY_ERROR = {
    r"can't start new thread|stack size not supported": _limit("A browser cannot start threads."),
    r"RecursionError: Stack overflow": _TOO_DEEP,
    r"too large to convert to C|into an index-sized|<= sys\.maxsize": _limit("A browser's indices have only 32 bits."),
    r"pyodide[./]|stack switching|JSPI": _limit("A browser cannot wait for asyncio's event loop."),
}
# The kit asks to install what it lacks.
_LACKING = re.compile(r"pip install (?:--\S+ )*(.+)|needs the program (\S+),")
_NO_MODULE = re.compile(r"No module named '(\w+)")


def of_crash(thrown: str) -> str:
    """`thrown` is JavaScript's error, which each browser words in its own way."""
    if re.search(r"call stack|too much recursion", thrown, re.IGNORECASE):
        return _TOO_DEEP
    return _limit(f"Python broke down ({thrown[:200]}).")


def excused(shown: Result, problem: KitProblem, notes: Sequence[str] = ()) -> Result:
    """`notes` are those of the program's start. They tell what failed while a library was loaded."""
    if shown["status"] == "undecided" and (lacking := _LACKING.search(shown["message"])):
        reason = _limit(f"The judge has {lacking[1] or lacking[2]}, and the browser does not.")
    elif shown["status"] == "failed":
        panels = [panel["text"] for panel in shown["panels"] if panel["label"].startswith(("Error", "Your result"))]
        reason = _reason("\n".join([shown["message"], *panels, *notes]), problem)
    else:
        reason = ""
    if not reason:
        return shown
    return {**shown, "status": "undecided", "verdict": "", "meaning": CANNOT_DECIDE, "message": reason}


def _reason(said: str, problem: KitProblem) -> str:
    for name in _NO_MODULE.findall(said):
        if name in problem.python_modules:
            return _limit(f"The Python in the browser lacks the module {name}.")
    return next((reason for pattern, reason in _BY_ERROR.items() if re.search(pattern, said)), "")
