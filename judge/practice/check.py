#!/usr/bin/env python3
"""Checks your program on this problem's public tests. In a terminal, run: python check.py YOUR_FILE

It needs Python 3.9 or later and the folder check_files beside it. It installs nothing, and uses no network.
"""

# Any Python must be able to read this file, so that an old one can say that it is too old.
# ruff: noqa: UP036, PTH100, PTH113, PTH118, PTH120

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
FILES = os.path.join(HERE, "check_files")


def run():  # type: ignore[no-untyped-def]
    if sys.version_info < (3, 9):
        sys.stderr.write("check.py needs Python 3.9 or later; try the command python3, or install a newer Python.\n")
        return 2
    # Your own files lie here too, and one of them may be named like a standard module.
    own_folder = os.path.realpath(HERE)
    sys.path[:] = [FILES] + [folder for folder in sys.path if os.path.realpath(folder) != own_folder]
    try:
        if not os.path.isfile(os.path.join(FILES, "judge", "__init__.py")):
            raise ImportError
        from pathlib import Path

        from judge.practice.student.main import main

        return main(Path(FILES))
    except ImportError:
        sys.stderr.write(
            "check.py needs the whole folder check_files beside it; unpack all of the zip, and try there.\n"
        )
        return 2


if __name__ == "__main__":
    sys.exit(run())  # type: ignore[no-untyped-call]
