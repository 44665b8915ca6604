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
from msgspec import Struct

from judge.files.writing import write_file
from judge.languages.language import Language
from judge.model.errors import JudgeError
from judge.model.program import digest
from judge.model.text import excerpt

FORMAT = 1
SCRIPTS = Path(__file__).resolve().with_name("scripts")
_SYSTEM = (
    "/usr/bin/",
    "/usr/lib",
    "/usr/include/",
    "/usr/share/",
    "/bin/",
    "/lib/",
    "/lib64/",
)  # every sandbox shows these
# Never the whole prefix: a tool in ~/bin would lay the home folder open.
_PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "include", "conf", "*-linux-*")


class Python(Struct, frozen=True):
    """What scripts/describe_python.py prints."""

    executable: str
    version: str
    site_packages: str  # relative to a virtual environment
    libraries: tuple[str, ...]
    packages: dict[str, str]  # the version of each
    package_paths: tuple[str, ...]
    missing: tuple[str, ...]


class Toolchain(Struct, frozen=True, kw_only=True):
    tool: str
    linker: str = ""
    version: str
    readable: tuple[str, ...]
    python: Python | None = None
    stamps: dict[str, tuple[int, ...]]  # the state of the files that the rest was learnt from


def find_toolchain(language: Language, search_path: str, cache_dir: Path, *, afresh: bool = False) -> Toolchain:
    own_python = language.family == "python" and not language.tool
    tool = sys.executable if own_python else _search(language.tool, search_path, language)
    linker = _search(language.linker, search_path, language) if language.linker else ""
    record = cache_dir / f"toolchains-{FORMAT}" / f"{digest(language, tool, linker)[:32]}.json"
    with suppress(OSError, ValueError):
        known = msgspec.json.decode(record.read_bytes(), type=Toolchain)
        if not afresh and known.stamps == _stamps(known.stamps):
            return known
    found = _describe_python(language, tool) if language.family == "python" else _describe(language, tool, linker)
    with suppress(OSError):  # the record only saves time
        write_file(record, msgspec.json.encode(found))
    return found


def _search(names: Sequence[str], search_path: str, language: Language) -> str:
    # An empty or relative entry would find a "compiler" among the files being graded.
    folders = [folder for folder in search_path.split(os.pathsep) if folder.startswith("/")]
    for path in (Path(folder, name) for name in names for folder in folders or ["/nonexistent"]):
        if os.access(path, os.X_OK) and path.is_file() and path.resolve().name not in ("ccache", "distcc"):
            return str(path)
    raise _unusable(language, f"{names[0]} was not found")


def _unusable(language: Language, cause: str) -> JudgeError:
    return JudgeError(f"{language.title} cannot be judged on this machine: {cause}; {language.install or 'install it'}")


def _ask(language: Language, *argv: str) -> str:
    import subprocess

    try:
        # In the root folder, no project's .python-version or rust-toolchain.toml has a say.
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, cwd="/", check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _unusable(language, f"{argv[0]} does not start ({error})") from None
    if done.returncode:
        raise _unusable(language, f"{argv[0]} fails ({excerpt(done.stderr or done.stdout, 300).strip()})")
    return os.fsdecode(done.stdout + b"\n" + done.stderr).strip()


def _describe(language: Language, found: str, linker: str) -> Toolchain:
    tool = found
    if language.locate:
        answer = _ask(language, found, *shlex.split(language.locate))
        if place := re.search(r"(?m)^\s*java\.home = (/.*)", answer) or re.match(r"(/.*)", answer):
            tool = str(Path(place[1], "bin", Path(found).name)) if Path(place[1]).is_dir() else place[1]
    tool, linker = _follow(tool), linker and _follow(linker)
    version = _ask(language, tool, *shlex.split(language.version)).partition("\n")[0]
    prefixes = {path.parent.parent for each in (tool, linker) if each for path in (Path(each), Path(each).resolve())}
    prefixes -= {Path("/"), Path("/usr")}
    parts = [str(path) for prefix in sorted(prefixes) for part in _PREFIX_PARTS for path in prefix.glob(part)]
    return Toolchain(
        tool=tool,
        linker=linker,
        version=version.removeprefix(f"{Path(tool).name} "),
        readable=_readable(language, [*parts, tool]),
        stamps=_stamps(filter(None, (found, tool, linker))),
    )


def _describe_python(language: Language, found: str) -> Toolchain:
    answer = _ask(language, found, "-E", "-B", str(SCRIPTS / "describe_python.py"), *language.packages)
    try:
        python = msgspec.json.decode(next(line for line in answer.split("\n") if line.startswith("{")), type=Python)
    except (StopIteration, ValueError):
        raise _unusable(language, f"{found} is not Python 3.8 or later") from None
    if python.missing:
        names = " ".join(python.missing)
        raise JudgeError(f"languages.yaml names packages that are not installed; run: {found} -m pip install {names}")
    return Toolchain(
        tool=python.executable,
        version=python.version,
        readable=_readable(language, [*python.libraries, python.executable]) + python.package_paths,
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
    named = [path for pattern in language.readable for path in sorted(glob.glob(pattern))]  # noqa: PTH207
    own = [path for path in paths if not f"{os.path.realpath(path)}/".startswith(_SYSTEM)]
    wanted = list(dict.fromkeys(own + named))
    return tuple(path for path in wanted if not any(path.startswith(f"{other}/") for other in wanted))


def _stamps(paths: Iterable[str]) -> dict[str, tuple[int, ...]]:
    states = {path: Path(path).stat() for path in paths}
    return {path: (state.st_ino, state.st_size, state.st_mtime_ns) for path, state in states.items()}
