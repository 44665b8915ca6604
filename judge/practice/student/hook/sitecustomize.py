"""Makes the student's Python behave as the judge's does. Python imports this at its start, through PYTHONPATH."""

import io
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

PACKAGES = "CHECK_PACKAGES"  # the variable with the paths of what may be imported
WAITS = "CHECK_WAITS"  # the variable with the file in which waits for input are to be noted


class CoursePackages:
    """Finds the packages that the course allows, though the folders that hold them are off the search path."""

    def __init__(self, paths: list[str]) -> None:
        self._folders = {os.path.basename(path).partition(".")[0]: os.path.dirname(path) for path in paths}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self._folders[name]]) if name in self._folders else None

    def find_distributions(self, context: object) -> object:
        """A package may ask for its own version. No list of all is given, or pytest would load the plugins in it."""
        from importlib.metadata import DistributionFinder, MetadataPathFinder

        name = getattr(context, "name", None)
        folders = sorted(set(self._folders.values())) if name else []
        return MetadataPathFinder().find_distributions(DistributionFinder.Context(name=name, path=folders))


def hide_installed_packages(allowed: list[str]) -> None:
    installed = [index for index, folder in enumerate(sys.path) if folder.endswith(("site-packages", "dist-packages"))]
    del sys.path[min(installed, default=len(sys.path)) :]
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    own_finders = [finder for finder in sys.meta_path if finder.__module__.startswith("_frozen_importlib")]
    sys.meta_path[:] = [*own_finders, CoursePackages(allowed)]


def note_waits(path: str) -> None:
    from typed_input import type_input  # type: ignore[import-not-found]

    log = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def note(has_line: bool) -> None:
        os.write(log, b"%d %d\n" % (has_line, os.fstat(1).st_size))

    type_input(sys.stdin.buffer.read(), note)


def refuse_command(command: object) -> int:
    """On the judge no command starts, so "cls" and "pause" print nothing."""
    return 127 << 8


if __name__ == "sitecustomize":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="\n")
    if os.environ.get(WAITS):
        note_waits(os.environ[WAITS])
    hide_installed_packages(os.environ[PACKAGES].split(os.pathsep))
    os.system = refuse_command
