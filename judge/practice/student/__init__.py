"""What runs on a student's machine or in a browser: Python 3.9 or later, its standard library, and any system.

`session.Session` checks one program. `main` is the command line around it, and `launch.Launcher` is the one thing that
a browser has to replace.
"""

import sys

from judge.practice.student import older_python

if sys.version_info < (3, 11):  # noqa: UP036
    older_python.catch_up()
