"""The judge's comparison as an output validator, for exported packages and imported problems."""

import re

from judge.practice.modules import with_imports

START = "compare.py"
_SOURCE = f"judge/kattis/scripts/{START}"
# Under the name `judge`, the copy would clash with the package from which a checker imports judge.kit.
_PACKAGE = "comparison"


def comparison_files() -> dict[str, bytes]:
    """The script START and the modules that it imports, by path and in sorted order."""
    files = {}
    for path, source in with_imports([_SOURCE]).items():
        if path == _SOURCE or not path.startswith("judge/kattis/"):
            name = START if path == _SOURCE else _PACKAGE + path.removeprefix("judge")
            files[name] = re.sub(rb"(?m)^( *from )judge\b", rb"\1" + _PACKAGE.encode(), source)
    return dict(sorted(files.items()))
