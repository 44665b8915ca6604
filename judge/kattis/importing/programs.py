"""Copies a package's programs, each a file or a folder, and tells those that cannot run here."""

import ast
import io
import re
import shlex
import warnings
import zipfile
from posixpath import basename

from judge.authoring.draft import Draft
from judge.kattis.importing.metadata import PackageMetadata
from judge.kattis.importing.package import Package
from judge.kattis.scripts import script
from judge.languages.catalog import Catalog
from judge.languages.reading.source import MAX_FILE_BYTES
from judge.model.text import decode

_SCRIPTS = ("build", "run")
_PREPARATION = re.compile(r"#|$|set\s|cd\s[^;&|]*$|chmod\s|\w+=.*dirname")
_COMPILES = re.compile(r"(g\+\+|gcc|c\+\+|cc|clang\S*)\s[^;&|<>`$]*")
_STARTS = re.compile(r"""(exec\s+)?((python|pypy)3\s+)?(\$\([^()]*\)|[^\s;&|<>])++\s+("\$@"|\$@|\$\*)""")


class UnusableProgram(Exception):
    """A program cannot run here. The text says why, and reads on from the program's name."""


class ProgramCopier:
    """Copies submissions and validators into the draft, with the package's constants put in."""

    def __init__(self, package: Package, metadata: PackageMetadata, draft: Draft, catalog: Catalog) -> None:
        self._package = package
        self._metadata = metadata
        self._draft = draft
        self._catalog = catalog

    def files(self, path: str) -> dict[str, bytes]:
        """A program's files, by their path below its folder. A lone file has the name ""."""
        paths = [path] if path in self._package else self._package.under(path)
        files = {}
        for each in paths:
            data = self._package.read(each, MAX_FILE_BYTES)
            files[each[len(path) + 1 :]] = self._metadata.expand_file(data)
        return files

    def is_source(self, path: str) -> bool:
        return self._catalog.for_file(basename(path)) is not None

    def copy_submission(self, path: str, target: str) -> None:
        """Copies an example submission, or raises UnusableProgram."""
        files = self.files(path)
        self._check(path, files)
        self._write(target, files)

    def copy_validator(self, path: str, target: str, *, needed: bool) -> None:
        """Copies a validator, or raises UnusableProgram. Only one that is `needed` is worth a build on every test."""
        files = self.files(path)
        if any(name in files for name in _SCRIPTS):
            defines = _defines_of_plain_build(files)
            if defines is None:
                self._copy_with_scripts(path, target, files, needed=needed)
                return
            files = self._without_scripts(files, defines)
        self._check(path, files)
        self._write(target, files)

    def _copy_with_scripts(self, path: str, target: str, files: dict[str, bytes], *, needed: bool) -> None:
        if "build" in files:
            if not needed:
                raise UnusableProgram("its build script does more than compile it")
            self._package.note(f"{path} is built by its own script on every test, which is slow")
        self._write(target, {"run_scripts.py": script("run_scripts.py"), "program.zip": _zipped(files)})

    def _without_scripts(self, files: dict[str, bytes], defines: bytes) -> dict[str, bytes]:
        """The files without `build` and `run`, and with the build's defines at the top of each source."""
        kept = {}
        for name, data in files.items():
            if name not in _SCRIPTS:
                kept[name] = defines + data if self._catalog.for_file(name) else data
        return kept

    def _write(self, target: str, files: dict[str, bytes]) -> None:
        for name, data in files.items():
            self._draft.write(f"{target}/{name}" if name else target, data)

    def _check(self, path: str, files: dict[str, bytes]) -> None:
        languages = {name: self._catalog.for_file(name or basename(path)) for name in files}
        if not any(languages.values()):
            raise UnusableProgram("its language is not supported")
        for name, language in languages.items():
            if language and language.family == "python" and _is_python2(decode(files[name])):
                raise UnusableProgram("it is not Python 3")


def _is_python2(source: str) -> bool:
    if re.match(r"#!.*(python2|pypy\b)", source) and not re.match(r"#!.*3", source):
        return True
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except SyntaxError:
        return bool(re.search(r"(?m)(^|:)\s*print\s*[^\s(=]|\d+L\b|^\s*except\s+\w+\s*,", source))
    except (ValueError, RecursionError, MemoryError):
        return False
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in ("raw_input", "xrange")]
    handled = any(word in source for word in ("NameError", "version_info"))
    return bool(names) and not handled and all(isinstance(node.ctx, ast.Load) for node in names)


def _defines_of_plain_build(files: dict[str, bytes]) -> bytes | None:
    """The build's -D flags as lines of source. None, unless the scripts only compile the folder and start it."""
    build = _script_commands(files.get("build", b""))
    run = _script_commands(files.get("run", b""))
    if len(build) > 1 or len(run) > 1:
        return None
    if not all(map(_COMPILES.fullmatch, build)) or not all(map(_STARTS.fullmatch, run)):
        return None
    if build and re.search(r"(python|pypy)3\s", "".join(run)):
        return None
    try:
        words = shlex.split("".join(build))
    except ValueError:
        return None
    if "-D" in words or any(word.startswith("-l") and word not in ("-lm", "-lpthread") for word in words):
        return None
    defines = ""
    for word in words:
        if word.startswith("-D"):
            name, equals, value = word.removeprefix("-D").partition("=")
            defines += f"#define {name} {value if equals else 1}\n"
    return defines.encode()


def _script_commands(data: bytes) -> list[str]:
    """The lines of a shell script, without those that only prepare, such as `cd` and `set`."""
    lines = [line.strip() for line in decode(data).splitlines()]
    return [line for line in lines if not _PREPARATION.match(line)]


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
