"""Compiles, and never runs, each file under src/ in the work folder. Exits with 1 at the first that does not parse.

It takes no arguments and imports nothing on its usual path, so that one warm interpreter checks a whole class.
"""

import os
import sys


def check(path: str) -> None:
    with open(path, "rb") as file:  # noqa: PTH123
        source = file.read()
    try:
        compile(source, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError) as error:
        import traceback

        lines = traceback.format_exception_only(type(error), error)
        sys.exit("".join(lines if isinstance(error, SyntaxError) else [f"{path} cannot be compiled: ", *lines]))


if __name__ == "__main__":
    for folder, _, names in sorted(os.walk("src")):
        for name in sorted(names):
            check(f"{folder}/{name}")
