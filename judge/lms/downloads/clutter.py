"""Known clutter: what systems, editors and build tools leave beside a student's work. docs/lms.md lists it."""

import re

from judge.lms.downloads.download import Child

_FOLDERS = re.compile(r"\..*|__MACOSX|__pycache__|node_modules|site-packages|CMakeFiles|cmake-build-.*|.*\.dSYM", re.S)
_SYSTEM_FILES = re.compile(r"\..*|thumbs\.db|desktop\.ini|~\$.*|.*~|#.*#|icon\r|.*:zone\.identifier", re.I | re.S)
_PROJECT_FILES = re.compile(
    r"(readme|licen[cs]e)(\.(md|txt|rst))?|makefile|cmakelists\.txt|requirements\.txt|pyproject\.toml|pom\.xml"
    r"|(build|settings)\.gradle(\.kts)?|gradlew(\.bat)?|gradle(-wrapper)?\.(properties|jar)|mvnw(\.cmd)?"
    r"|cargo\.(toml|lock)|package(-lock)?\.json|go\.(mod|sum)|.*\.(iml|sln|vcxproj(\.\w+)?|cbp|layout|lpi|lps|swp)",
    re.IGNORECASE,
)
_BUILT_FILES = re.compile(r"a\.out|.*\.(class|pyc|o|obj|exe|pdb|ppu)", re.IGNORECASE)


def is_clutter_folder(name: str) -> bool:
    return _FOLDERS.fullmatch(name) is not None


def is_system_file(name: str) -> bool:
    return _SYSTEM_FILES.fullmatch(name) is not None


def is_project_file(name: str) -> bool:
    return _PROJECT_FILES.fullmatch(name) is not None


def is_clutter(child: Child) -> bool:
    return is_system_file(child.name) or is_project_file(child.name) if child.is_file else is_clutter_folder(child.name)


def is_built_file(name: str) -> bool:
    """Compiled code is clutter beside source. Handed in alone, it is an unreadable submission."""
    return _BUILT_FILES.fullmatch(name) is not None
