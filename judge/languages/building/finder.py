"""Finds a language's compiler or interpreter, and what a sandbox must show for it to work.

Asking a tool about itself takes up to a second, so the answer is stored, and trusted while the files stay the same.
Only the teacher's own tools run here, outside the sandbox. No submission is involved.
"""

import glob
import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from judge.files.writing import write_file
from judge.languages.building.toolchain import SCRIPTS, PythonInstallation, Toolchain
from judge.languages.language import Language
from judge.model.errors import JudgeError
from judge.model.program import digest
from judge.model.text import excerpt

FORMAT = 3
# Every sandbox shows these.
_SYSTEM = ("/usr/bin/", "/usr/lib", "/usr/include/", "/usr/share/", "/bin/", "/lib/", "/lib64/")
# Never the whole prefix: a tool in ~/bin would lay the home folder open.
_PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "include", "conf", "*-linux-*")
# Nor all of share/, which in ~/.local holds the teacher's own data. In a conda environment it holds only packages.
_SHARED_DATA = ("zoneinfo", "terminfo", "locale", "i18n")


class ToolchainFinder:
    """Finds the toolchains on a search path, and notices when one is installed, upgraded or removed."""

    def __init__(self, search_path: str, cache_dir: Path) -> None:
        # An empty or relative entry would find a "compiler" among the files being graded.
        self._folders = [str(Path(folder)) for folder in search_path.split(os.pathsep) if folder.startswith("/")]
        self._records = cache_dir / f"toolchains-{FORMAT}"

    def find(self, language: Language, *, afresh: bool = False) -> Toolchain:
        """Returns the stored description if it is still true, and otherwise asks the tool."""
        tool, linker = self._programs(language)
        record = self._records / f"{digest(language, tool, linker)[:32]}.json"
        with suppress(OSError, ValueError):
            known = msgspec.json.decode(record.read_bytes(), type=Toolchain)
            if not afresh and self.is_current(language, known):
                return known
        describe = _describe_python if language.family == "python" else _describe
        found = describe(language, tool, linker)
        with suppress(OSError):  # the record only saves time
            write_file(record, msgspec.json.encode(found))
        return found

    def is_current(self, language: Language, toolchain: Toolchain) -> bool:
        """Whether a search would find the same programs, with their files unchanged. It starts no process."""
        try:
            return toolchain.found == self._programs(language) and toolchain.stamps == _stamps(toolchain.stamps)
        except OSError:
            return False

    def _programs(self, language: Language) -> tuple[str, str]:
        """Returns the paths of the tool and of the linker, which is empty if none is needed."""
        is_own_python = language.family == "python" and not language.tool
        tool = sys.executable if is_own_python else self._search(language.tool, language)
        linker = self._search(language.linker, language) if language.linker else ""
        return tool, linker

    def _search(self, names: Sequence[str], language: Language) -> str:
        for name in names:
            candidates = [name] if name.startswith("/") else [f"{folder}/{name}" for folder in self._folders]
            for path in candidates:
                if os.access(path, os.X_OK) and _is_tool(path):
                    return path
        raise _unusable(language, f"{names[0]} was not found")


def _is_tool(path: str) -> bool:
    """Whether this is a file, and not a link to a compiler cache, which cannot work in the sandbox."""
    return Path(path).is_file() and not os.path.realpath(path).endswith(("/ccache", "/distcc"))


def _unusable(language: Language, cause: str) -> JudgeError:
    return JudgeError(f"{language.title} cannot be judged on this machine: {cause}; {language.install or 'install it'}")


def _ask(language: Language, *argv: str) -> str:
    """Runs a tool outside the sandbox, and returns what it prints."""
    import subprocess

    try:
        # In the root folder, no project's .python-version or rust-toolchain.toml has a say.
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, cwd="/", check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _unusable(language, f"{argv[0]} does not start ({error})") from None
    if done.returncode:
        raise _unusable(language, f"{argv[0]} fails ({excerpt(done.stderr or done.stdout, 300).strip()})")
    return os.fsdecode(done.stdout + b"\n" + done.stderr).strip()


def _describe(language: Language, found: str, found_linker: str) -> Toolchain:
    tool = _follow(_behind_shim(language, found))
    linker = _follow(found_linker) if found_linker else ""
    version = _ask(language, tool, *shlex.split(language.version)).partition("\n")[0]
    return Toolchain(
        found=(found, found_linker),
        tool=tool,
        linker=linker,
        version=version.removeprefix(f"{Path(tool).name} "),
        readable=_readable(language, [*_installed_folders(filter(None, (tool, linker))), tool]),
        stamps=_stamps(filter(None, (found, tool, found_linker, linker))),
    )


def _behind_shim(language: Language, found: str) -> str:
    """Returns the program that a version manager's shim starts, or else the program itself."""
    if not language.locate:
        return found
    answer = _ask(language, found, *shlex.split(language.locate))
    match = re.search(r"(?m)^\s*java\.home = (/.*)", answer) or re.match(r"(/.*)", answer)
    if match is None:
        return found
    place = Path(match[1])
    return str(place / "bin" / Path(found).name if place.is_dir() else place)


def _installed_folders(programs: Iterable[str]) -> list[str]:
    """Returns bin, lib and the like from around each program that is not the system's."""
    prefixes = set()
    for program in map(Path, programs):
        prefixes |= {program.parent.parent, program.resolve().parent.parent}
    folders: list[str] = []
    for prefix in sorted(prefixes - {Path("/"), Path("/usr")}):
        for part in _PREFIX_PARTS:
            folders += map(str, prefix.glob(part))
        folders += _data_folders(prefix)
    return folders


def _data_folders(prefix: Path) -> list[str]:
    """Returns the folders in which an installation keeps data for its libraries, such as time zones."""
    share = prefix / "share"
    folders = [share] if (prefix / "conda-meta").is_dir() else [share / name for name in _SHARED_DATA]
    return [str(folder) for folder in folders if folder.is_dir()]


def _describe_python(language: Language, found: str, found_linker: str) -> Toolchain:
    answer = _ask(language, found, "-E", "-B", str(SCRIPTS / "describe_python.py"), *language.packages)
    try:
        report = next(line for line in answer.split("\n") if line.startswith("{"))
        python = msgspec.json.decode(report, type=PythonInstallation)
    except (StopIteration, ValueError):
        raise _unusable(language, f"{found} is not Python 3.8 or later") from None
    if python.missing:
        names = " ".join(python.missing)
        raise JudgeError(f"languages.yaml names packages that are not installed; run: {found} -m pip install {names}")
    data = _data_folders(Path(python.prefix))
    return Toolchain(
        found=(found, found_linker),
        tool=python.executable,
        version=python.version,
        readable=_readable(language, [*python.libraries, *data, python.executable]) + python.package_paths,
        python=python,
        stamps=_stamps([found, python.executable, *python.package_paths]),
    )


def _follow(path: str) -> str:
    """Follow links, but not to a program that goes by the name that it is called by, as clang++ does."""
    current = Path(path)
    for _ in range(20):
        current = current.parent.resolve() / current.name
        if not current.is_symlink():
            break
        target = current.parent / current.readlink()
        if Path(path).name not in target.name and "alternatives" not in (current.parent.name, target.parent.name):
            break
        current = target
    return str(current)


def _readable(language: Language, paths: Iterable[str]) -> tuple[str, ...]:
    """Returns the outermost of the paths that a sandbox must show beyond the system's own."""
    named = [path for pattern in language.readable for path in sorted(glob.glob(pattern))]  # noqa: PTH207
    own = [path for path in paths if not f"{os.path.realpath(path)}/".startswith(_SYSTEM)]
    wanted = list(dict.fromkeys(own + named))
    return tuple(path for path in wanted if not any(path.startswith(f"{other}/") for other in wanted))


def _stamps(paths: Iterable[str]) -> dict[str, tuple[int, ...]]:
    stamps: dict[str, tuple[int, ...]] = {}
    for path in paths:
        state = os.stat(path)  # noqa: PTH116 (every build comes here, and making a Path costs more than the call)
        stamps[path] = (state.st_ino, state.st_size, state.st_mtime_ns)
    return stamps
