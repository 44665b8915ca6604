"""Copies a package's programs, each a file or a folder, and tells those that cannot run here."""

import ast
import io
import re
import shlex
import warnings
import zipfile
from posixpath import basename

from judge.authoring.draft import Draft
from judge.kattis.importing.metadata import Metadata
from judge.kattis.importing.package import Package
from judge.kattis.scripts import script
from judge.languages.catalog import Catalog
from judge.languages.reading.source import MAX_FILE_BYTES
from judge.model.text import decode

_SCRIPTS = ("build", "run")
_PREPARATION = re.compile(r"#|$|set\s|cd\s[^;&|]*$|chmod\s|\w+=.*dirname")
_COMPILES = re.compile(r"(g\+\+|gcc|c\+\+|cc|clang\S*)\s[^;&|<>`$]*")
_STARTS = re.compile(r"""(exec\s+)?((python|pypy)3\s+)?(\$\([^()]*\)|[^\s;&|<>])++\s+("\$@"|\$@|\$\*)""")


class Unusable(Exception):
    """The text says why, and reads on from the program's name."""


class Programs:
    def __init__(self, package: Package, metadata: Metadata, draft: Draft, catalog: Catalog) -> None:
        self._package = package
        self._metadata = metadata
        self._draft = draft
        self._catalog = catalog

    def files(self, path: str) -> dict[str, bytes]:
        """By their path below the program's folder; a lone file has the name ""."""
        paths = [path] if path in self._package else self._package.under(path)
        read = self._package.read
        return {each[len(path) + 1 :]: self._metadata.expand_file(read(each, MAX_FILE_BYTES)) for each in paths}

    def is_source(self, path: str) -> bool:
        return self._catalog.for_file(basename(path)) is not None

    def copy_submission(self, path: str, target: str) -> None:
        """Raises Unusable."""
        files = self.files(path)
        self._check(path, files)
        self._write(target, files)

    def copy_validator(self, path: str, target: str, *, needed: bool) -> None:
        """Raises Unusable. Only a program that is `needed` is worth building again for every test."""
        files = self.files(path)
        if any(name in files for name in _SCRIPTS):
            defines = _defines_of_plain_build(files)
            if defines is None:
                if "build" in files and not needed:
                    raise Unusable("its build script does more than compile it")
                if "build" in files:
                    self._package.note(f"{path} is built by its own script on every test, which is slow")
                self._write(target, {"run_scripts.py": script("run_scripts.py"), "program.zip": _zipped(files)})
                return
            files = {n: defines + data if self._catalog.for_file(n) else data for n, data in files.items()}
            files = {name: data for name, data in files.items() if name not in _SCRIPTS}
        self._check(path, files)
        self._write(target, files)

    def _write(self, target: str, files: dict[str, bytes]) -> None:
        for name, data in files.items():
            self._draft.write(f"{target}/{name}" if name else target, data)

    def _check(self, path: str, files: dict[str, bytes]) -> None:
        languages = {name: self._catalog.for_file(name or basename(path)) for name in files}
        if not any(languages.values()):
            raise Unusable("its language is not supported")
        for name, language in languages.items():
            if language and language.family == "python" and _is_python2(decode(files[name])):
                raise Unusable("it is not Python 3")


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
    """None, unless the scripts only compile the folder and start it. Then, the -D flags as lines of source."""
    build, run = (
        [line for line in map(str.strip, decode(files.get(name, b"")).splitlines()) if not _PREPARATION.match(line)]
        for name in _SCRIPTS
    )
    if (
        len(build) > 1
        or len(run) > 1
        or not all(map(_COMPILES.fullmatch, build))
        or not all(map(_STARTS.fullmatch, run))
    ):
        return None
    if build and re.search(r"(python|pypy)3\s", "".join(run)):
        return None
    try:
        words = shlex.split("".join(build))
    except ValueError:
        return None
    if "-D" in words or any(word.startswith("-l") and word not in ("-lm", "-lpthread") for word in words):
        return None
    pairs = (word[2:].partition("=") for word in words if word.startswith("-D"))
    return "".join(f"#define {name} {value if equals else 1}\n" for name, equals, value in pairs).encode()


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
