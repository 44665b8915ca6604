"""Copies a package's programs, each a file or a folder, and tells those that cannot run here."""

import ast
import io
import json
import re
import shlex
import warnings
import zipfile
from posixpath import basename, dirname, join, splitext

from judge.authoring.draft import Draft
from judge.kattis.format import language_codes
from judge.kattis.importing.metadata import PackageMetadata
from judge.kattis.importing.package import Package
from judge.kattis.scripts import script
from judge.languages.catalog import Catalog
from judge.languages.language import Language
from judge.languages.reading.dependencies import Dependencies
from judge.languages.reading.javasource import declarations
from judge.languages.reading.source import MAX_FILE_BYTES, load_program
from judge.model.errors import InputError
from judge.model.text import decode

_SCRIPTS = ("build", "run")
_PREPARATION = re.compile(r"#|$|set\s|cd\s[^;&|]*$|chmod\s|\w+=.*dirname")
_COMPILES = re.compile(r"(g\+\+|gcc|c\+\+|cc|clang\S*)\s[^;&|<>`$]*")
_STARTS = re.compile(r"""(exec\s+)?((python|pypy)3\s+)?(\$\([^()]*\)|[^\s;&|<>])++\s+("\$@"|\$@|\$\*)""")

# A problem's program is given the files that its source names, so these lines name the included ones.
_NAMING = {
    "python": "\n\n# The files that it finds in its working folder.\n[{}]\n",
    "c": "\n\n/* The files that it finds in its working folder. */\nconst char *judge_included_files[] = {{{}}};\n",
}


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

    def submission_name(self, path: str, code: str) -> str:
        """A submission's name here, where its suffix has to tell the language that the format's `code` states."""
        name = basename(path)
        if not code:
            return name
        if code.startswith("python2"):
            raise UnusableProgram("it is not Python 3")
        language = next((each for each in self._catalog.languages if code in language_codes(each.name)), None)
        if language is None:
            raise UnusableProgram("its language is not supported")
        if path not in self._package or language.is_source(name):
            return name
        return splitext(name)[0] + language.suffixes[0]

    def copy_submission(self, path: str, target: str, entrypoint: str) -> None:
        """Copies an example submission, or raises UnusableProgram."""
        files = self.files(path)
        self._check(target, files)
        if entrypoint and path not in self._package:
            files = self._starting_from(entrypoint, files)
        self._write(target, files)

    def _starting_from(self, entrypoint: str, files: dict[str, bytes]) -> dict[str, bytes]:
        """The files without the sources that the entry point does not use, so that it is the only start."""
        for name, data in files.items():
            language = self._catalog.for_file(name)
            if language and _is_entry(entrypoint, name, data, language):
                texts = {other: decode(files[other]) for other in files if language.is_code(other)}
                needed = Dependencies(texts, language).program(name)
                return {other: files[other] for other in files if other in needed or not self.is_source(other)}
        if self._package.under("include"):  # it may be a driver
            return files
        raise UnusableProgram(f"its entry point {entrypoint[:60]} is not among its files")

    def copy_output_validator(self, path: str, role: str) -> str:
        """Copies it under the name of its role, and returns the copy's path. Raises UnusableProgram."""
        included = self._included_for_validator()
        is_file = path in self._package
        own_name = role + splitext(path)[1] if is_file else role
        if not included:
            self.copy_validator(path, own_name, needed=True)
            return own_name
        self.copy_validator(path, f"{role}/{own_name}" if is_file else role, needed=True)
        self._add_to_working_folder(role, included)
        return role

    def _included_for_validator(self) -> dict[str, bytes]:
        """The included files, which 2025-09 puts in the output validator's working folder too."""
        included: dict[str, bytes] = {}
        if self._metadata.legacy:
            return included
        folders = [path for path in self._package.children("include") if path not in self._package]
        for folder in sorted(folders, key=lambda folder: folder != "include/default"):
            for name, data in self.files(folder).items():
                if included.setdefault(name, data) != data:
                    self._package.note(f"the output validator gets one {name} for all languages, and not {folder}'s")
        return included

    def _add_to_working_folder(self, folder: str, included: dict[str, bytes]) -> None:
        """Puts files beside the source of the program in this folder of the draft, and makes the source name them."""
        root = self._draft.folder / folder
        try:
            program = load_program(root, self._catalog)
        except InputError as error:
            raise UnusableProgram(str(error)) from None
        main = next(path for path in sorted(root.rglob("*")) if path.as_posix().endswith(f"/{program.main.name}"))
        main_path = main.relative_to(self._draft.folder).as_posix()
        names = []
        for name, data in included.items():
            if not any(language.is_code(name) for language in self._catalog.languages):
                self._draft.write(join(dirname(main_path), name), data)
                names.append(json.dumps(name, ensure_ascii=False))
            elif any(name.encode() in file.data for file in program.files):
                self._package.note(f"warning: the output validator names the included source {name}, and will lack it")
        naming = _NAMING.get(self._catalog.get(program.language).family)
        if names and naming:
            self._draft.write(main_path, decode(main.read_bytes()) + naming.format(", ".join(names)))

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


def _is_entry(entrypoint: str, name: str, data: bytes, language: Language) -> bool:
    """Whether this source file is the entry point, which names a file, a module or a class."""
    if entrypoint.removeprefix("./") == name or entrypoint.replace(".", "/") == splitext(name)[0]:
        return True
    return language.family == "java" and entrypoint.rpartition(".")[2] in declarations(decode(data)).types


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
