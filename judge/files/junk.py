"""The names of files and folders that are nobody's work. docs/reference/lms.md lists them for teachers.

Each predicate takes one name, without its folders. Which one to use depends on what the folder may hold:

- Anything, such as tests, data or attachments: `is_system_file` and `is_tool_folder`, or `is_junk` for a name that may
  be either. These three never match a `1.out`, a `mesh.obj` or a README.
- A student's project: also `is_project_file` and `is_built_file`.
- Programs alone, such as references or solutions: `is_never_program`.
"""

import re
from collections.abc import Sequence


def _any_of(*patterns: str, ignore_case: bool = False) -> str:
    """One pattern, which is compiled only when it is first used."""
    return ("(?is)" if ignore_case else "(?s)") + "|".join(patterns)


_HIDDEN = r"\..*"
_TOOL_FOLDERS = _any_of(
    _HIDDEN,
    r"__MACOSX",
    r"__pycache__|node_modules|site-packages",
    r"CMakeFiles|cmake-build-.*|.*\.dSYM",
)
_SYSTEM_FILES = _any_of(
    _HIDDEN,
    r"thumbs\.db|desktop\.ini|.*:zone\.identifier",  # Windows
    r"icon\r",  # macOS
    r"~\$.*|.*~|#.*#",  # editors' locks and backups
    ignore_case=True,
)
_PROJECT_FILES = _any_of(
    r"(readme|licen[cs]e)(\.(md|txt|rst))?",
    r"makefile|cmakelists\.txt",
    r"requirements\.txt|pyproject\.toml",
    r"pom\.xml|mvnw(\.cmd)?|(build|settings)\.gradle(\.kts)?|gradlew(\.bat)?|gradle(-wrapper)?\.(properties|jar)",
    r"cargo\.(toml|lock)|package(-lock)?\.json|go\.(mod|sum)",
    r".*\.(iml|sln|vcxproj(\.\w+)?|cbp|layout|lpi|lps|swp)",  # IDEs and editors
    ignore_case=True,
)
_BUILT_FILES = _any_of(r"a\.out", r".*\.(class|pyc|o|obj|exe|pdb|ppu)", ignore_case=True)
_BACKUPS_AND_NOTES = _any_of(r".*\.(bak|orig)", r".*\.(md|txt|yaml|out)")
_KIT_FOLDER = "check_files"


def is_system_file(name: str) -> bool:
    """Whether a file is hidden, or was left by an operating system or an editor."""
    return re.fullmatch(_SYSTEM_FILES, name) is not None


def is_tool_folder(name: str) -> bool:
    """Whether a folder is hidden, or was filled by an archiver, a package manager or a build."""
    return re.fullmatch(_TOOL_FOLDERS, name) is not None


def is_junk(name: str) -> bool:
    """Whether a part of a path names a system file or a tool's folder."""
    return is_system_file(name) or is_tool_folder(name)


def is_project_file(name: str) -> bool:
    """Whether a file describes a project and is no part of its code: a README, a build script or an IDE's settings."""
    return re.fullmatch(_PROJECT_FILES, name) is not None


def is_built_file(name: str) -> bool:
    """Whether a file is named like a compiler's output. Data can be named so too, so ask this only beside source."""
    return re.fullmatch(_BUILT_FILES, name) is not None


def is_never_program(name: str) -> bool:
    """Whether a name among programs is junk, compiled code, a backup, a note or saved output. Never ask it of tests."""
    return is_junk(name) or is_built_file(name) or re.fullmatch(_BACKUPS_AND_NOTES, name) is not None


def kit_files(paths: Sequence[tuple[str, ...]]) -> set[tuple[str, ...]]:
    """Those that came in a problem's download. Students work in its folder, and may hand in all of it."""
    roots = {path[:-2] for path in paths if path[-2:] == (_KIT_FOLDER, "problem.json")}
    if not roots:
        return set()
    return {path for path in paths if any(path[:n] in roots and _is_of_kit(path[n:]) for n in range(len(path)))}


def is_kit_script(data: bytes) -> bool:
    """Whether a file is a download's check.py, under any name."""
    return f"It needs Python 3.9 or later and the folder {_KIT_FOLDER} beside it.".encode() in data[:500]


def _is_of_kit(path: tuple[str, ...]) -> bool:
    is_test = path[0] in ("samples", "tests") and path[-1].endswith((".in", ".ans"))
    return is_test or path[0] in ("check.py", _KIT_FOLDER)
