"""Reads problem.yaml, and checks what its types alone cannot."""

import glob
import re
import shlex
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from judge.course.defaults import with_defaults
from judge.course.restrictions import restriction_mistakes
from judge.course.testsource import source_mistakes
from judge.files.spelling import locate
from judge.files.yamlfile import Document, Key, suggest_item
from judge.model.course import CourseFile, Defaults
from judge.model.errors import Warn, suggest
from judge.model.problem import MANIFEST, SAMPLE, Files, Group, Problem, Spec, TestSource

SPEC_FILE = "problem.yaml"
_INTERPRETER = r"(python|pypy|py|bash|sh|node|java|ruby|perl)[0-9.]*(\.exe)?"

_BACKSLASH = "write / between folders, not a backslash"


def spec_path(folder: Path) -> Path:
    """A problem's spec, however its name is spelt."""
    return locate(folder / SPEC_FILE)


def load_problem(
    folder: Path, languages: tuple[str, ...] = (), warn: Warn | None = None, course: Document[CourseFile] | None = None
) -> Problem:
    """If `languages` are given, neither the spec nor the course's defaults may name others."""
    document = Document(spec_path(folder), Spec, warn)
    spec = with_defaults(document, course) if course else document.value
    _Checks(document, spec, folder).run()
    if languages:
        _check_languages(document, (), document.value, languages)
    if languages and course:
        _check_languages(course, ("defaults",), course.value.defaults, languages)
    values = asdict(spec)
    values["title"] = spec.title or folder.name
    if spec.library:
        values["allowed_languages"] = (spec.library_language,)
    return Problem(name=folder.name, folder=folder, **values)


def _check_languages(document: Document[Any], key: Key, stated: Spec | Defaults, known: tuple[str, ...]) -> None:
    named: list[tuple[Key, str]] = [((*key, "languages", name), name) for name in stated.languages]
    named += [((*key, "allowed_languages", i), name) for i, name in enumerate(stated.allowed_languages)]
    for place, name in named:
        if name not in known:
            raise document.error(place, f"unknown language {name}", suggest_item(name.replace("+", "p"), known))


def split_command(folder: Path, command: str) -> tuple[Path, tuple[str, ...]]:
    """The program that a spec's command names, and its arguments. No shell is involved."""
    if not command.strip():
        raise ValueError("it is empty")
    if len(command) < 200 and (folder / command).exists():  # a name with spaces needs no quotes
        return folder / command, ()
    name, *args = shlex.split(command)
    return folder / name, tuple(args)


def natural_order(path: Path) -> list[tuple[int, str]]:
    """A sort key that puts 2.in before 10.in."""
    return [(int(digits or -1), digits + rest) for digits, rest in re.findall(r"([0-9]*)([^0-9]*)", str(path))]


def matching_files(folder: Path, pattern: str) -> list[Path]:
    """The files that a spec's pattern names, in natural order. A `*` does not match a leading dot.

    A final `*.in` matches in any letter case, as it does on the systems that write 3.IN.
    """
    pattern = re.sub(r"(?i)(?<=[*?\]])\.in$", ".[iI][nN]", pattern)
    names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (Path.glob matches dot files)
    return sorted((folder / name for name in names if (folder / name).is_file()), key=natural_order)


def _is_plain_name(name: str) -> bool:
    return bool(re.fullmatch(r"[^./\\\s][^/\\]{0,60}", name)) and name.isprintable()


class _Checks:
    def __init__(self, document: Document[Spec], spec: Spec, folder: Path) -> None:
        """`spec` is the document's value with the course's defaults."""
        self._document = document
        self._spec = spec
        self._error = document.error
        self._folder = folder

    def run(self) -> None:
        spec = self._spec
        self._comparison()
        self._library()
        self._interaction()
        self._published()
        for place, message, fix in restriction_mistakes(spec):
            raise self._error(place, message, fix)
        for name, settings in spec.languages.items():
            if settings.include is not None and not (self._folder / settings.include).is_dir():
                message = f"there is no folder {self._folder / settings.include}"
                raise self._error(("languages", name, "include"), message, "name a folder in the problem's folder")
        for key in ("checker", "interactor", "visualiser", "starter"):
            if (command := getattr(spec, key)) is not None:
                self._program((key,), command)
        for command in spec.validator:
            self._program(("validator",), command)
        for index, pattern in enumerate(spec.attachments):
            self._pattern(("attachments", index), pattern)
        for key, name in asdict(spec.files).items():
            if name is not None and not _is_plain_name(name):
                raise self._error(("files", key), "must be a plain file name", "write a name such as word.in")
        if spec.files.input is not None and spec.files.input == spec.files.output:
            raise self._error(("files", "output"), "is the same file as the input", "give it another name")
        for index, group in enumerate(spec.groups):
            self._group(("groups", index), group, [SAMPLE, *(g.name for g in spec.groups[:index])])

    def _comparison(self) -> None:
        spec = self._spec
        if spec.compare == "checker" and spec.checker is None and spec.interactor is None:
            raise self._error(("compare",), "names no checker program", "add 'checker: check.py'")
        unused = {} if spec.compare == "checker" else {"checker": "checker"}
        if not (spec.compare in ("float", "numbers") or spec.library):
            unused |= dict.fromkeys(("tolerance", "tolerance_kind", "exact_integers"), "float")
        for key, mode in unused.items():
            if self._document.gives(key):
                message = f"has no effect with compare: {spec.compare}"
                raise self._error((key,), message, f"write 'compare: {mode}', or remove it")

    def _library(self) -> None:
        spec = self._spec
        if spec.library is None:
            return
        if not (spec.library.isascii() and spec.library.isidentifier()):
            raise self._error(("library",), "must be a name that source code can use", "write one such as stats")
        if len(spec.allowed_languages) > 1:
            raise self._error(("allowed_languages",), "must name one language in a library problem", "keep one")
        for key in ("interactor", "files", "allow_prompts"):
            if self._document.gives(key):
                raise self._error((key,), "is for whole programs, and this is a library problem", "remove it")

    def _interaction(self) -> None:
        spec = self._spec
        if spec.interactor is None:
            return
        if spec.checker is not None and spec.protocol != "testlib":
            fix = "remove it, or write 'protocol: testlib' if it reads the interactor's log"
            raise self._error(("checker",), "has nothing to read, since a Kattis interactor judges by itself", fix)
        if spec.files != Files():
            raise self._error(("files",), "cannot be used with an interactor", "remove it")

    def _published(self) -> None:
        spec = self._spec
        present = {
            "checker": spec.checker is not None,
            "interactor": spec.interactor is not None,
            "include": any(settings.include for settings in spec.languages.values()),
            "unit_support": any(source.unit for group in spec.groups for source in group.tests),
        }
        for index, name in enumerate(spec.publish):
            if not present[name]:
                raise self._error(("publish", index), f"names {name}, which this problem does not have", "remove it")

    def _group(self, key: Key, group: Group, earlier: list[str]) -> None:
        if not _is_plain_name(group.name):
            raise self._error((*key, "name"), "cannot name a folder", "use a short name with no slash or leading dot")
        if group.name.casefold() == MANIFEST:
            raise self._error((*key, "name"), f"{group.name} is the name of a file of the judge's", "choose another")
        if group.name.casefold() in map(str.casefold, earlier):
            owner = "the samples" if group.name.casefold() == SAMPLE else "an earlier group"
            raise self._error((*key, "name"), f"{group.name} is the name of {owner}", "choose another")
        for name in group.requires:
            if name not in earlier:
                raise self._error((*key, "requires"), f"{name} is not an earlier group", suggest_item(name, earlier))
        if group.checker_args is not None and not (self._spec.checker or self._spec.interactor):
            raise self._error((*key, "checker_args"), "has no checker or interactor to go to", "remove it")
        for command in group.validator:
            self._program((*key, "validator"), command)
        for index, source in enumerate(group.tests):
            self._source((*key, "tests", index), source)

    def _source(self, key: Key, source: TestSource) -> None:
        given = {name for name in source.__struct_fields__ if self._document.gives(*key, name)}
        for place, message, fix in source_mistakes(source, given, self._spec, self._folder):
            raise self._error((*key, *place), message, fix)
        if source.generate is not None:
            self._program((*key, "generate"), source.generate)
        if source.files is not None:
            self._pattern((*key, "files"), source.files)

    def _program(self, key: Key, command: str) -> None:
        try:
            path, args = split_command(self._folder, command)
        except ValueError as error:
            raise self._error(key, f"is not a command ({error})", "write a file and its arguments") from None
        if args and re.fullmatch(_INTERPRETER, path.name) and not (path.exists() and path.is_relative_to(self._folder)):
            fix = f"drop {path.name} and start with the program's file; its suffix tells the language"
            raise self._error(key, "starts with an interpreter", fix)
        if not path.exists():
            if "\\" in (typed := command.split()[0]):
                raise self._error(key, f"there is no file {typed}", _BACKSLASH)
            beside = sorted(entry.name for entry in path.parent.glob("[!._]*"))
            fix = suggest(path.name, beside) if beside else "paths are relative to the problem's folder"
            raise self._error(key, f"there is no file {path}", fix)

    def _pattern(self, key: Key, pattern: str) -> None:
        if not matching_files(self._folder, pattern):
            fix = _BACKSLASH if "\\" in pattern else "paths are relative to the problem's folder"
            raise self._error(key, f"no file matches {pattern}", fix)
