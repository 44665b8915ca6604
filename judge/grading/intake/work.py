"""One file of a student's, and which of their other files a program needs.

The tests here go by the look of the text, in any language. They decide only what is passed on with the main file:
a source file that they leave out goes on the review list.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from judge.grading.intake.download import Item, shared_length
from judge.grading.intake.names import Names, without_copy_mark
from judge.grading.intake.unpacking import Unpacker
from judge.model.text import decode
from judge.store.tree import Refused, archive_stem

_SCANNED_BYTES = 256 << 10
_HEADER = re.compile(r"\.(h|hh|hpp|hxx|inc)$", re.IGNORECASE)
# The second form reaches over lines, for Pascal's list of units. Notebooks hold their lines in quotes.
_IMPORT = re.compile(
    r"(?:^|;)[ \t\"]*(?:import|from|# *include|(?:pub )?mod|use|using|require\w*|load|\{\$i)\b.*"
    r"|\buses\s[\w\s,.]{1,500};|\b(?:require|import_module|__import__) ?\(.*|\bfrom ['\"].*",
    re.MULTILINE | re.IGNORECASE,
)
_ENTRY = re.compile(
    r"(?:\b(?:int|signed|void|func|fun|fn|int32_t|auto)\s+|^)[mM]ain\s*\(\s*[^)]{0,200}\)[^;(]{0,200}?\{", re.M
)
_DEFINITION = re.compile(
    r"\b(?:class|interface|enum|record|struct)\s+(\w+)|\b(\w+)\s*\([^(){};]{0,300}\)[\w\s]{0,80}\{"
)
_KEYWORDS = frozenset(("if", "for", "while", "switch", "catch"))


class File:
    def __init__(self, item: Item, names: Names, unpacker: Unpacker) -> None:
        self.item = item
        self._unpacker = unpacker
        self.repaired = names.source(item.name)
        self.language = names.language(self.repaired or "")
        self.is_header = _HEADER.search(item.name) is not None
        self.is_source = self.repaired is not None and not self.is_header
        self.stem = archive_stem(item.name) or names.stem(item.name)
        self.plain_stem = without_copy_mark(self.stem)
        self.plain_name = self.plain_stem + item.name[len(self.stem) :] if self.stem != self.plain_stem else item.name
        self.folders = item.parts[:-1]
        # The problem that its innermost folder or archive is named for.
        self.home = next(filter(None, (names.named(archive_stem(f) or f) for f in reversed(self.folders))), None)

    @cached_property
    def content(self) -> bytes | Refused:
        try:
            return self._unpacker.read(self.item)
        except Refused as refusal:
            return refusal

    @cached_property
    def _text(self) -> str:
        wanted = self.is_source or self.is_header
        return decode(self.content[:_SCANNED_BYTES]) if wanted and isinstance(self.content, bytes) else ""

    @cached_property
    def has_entry(self) -> bool:
        """Whether it defines `main`, in a language that builds all its files into one program."""
        return _ENTRY.search(self._text) is not None

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self._text))

    @cached_property
    def _imported(self) -> frozenset[str]:
        lines = " ".join(_IMPORT.findall(self._text)).lower()
        return frozenset(re.findall(r"\w+", lines) + re.findall(r"[\w-]+", lines))

    @cached_property
    def _quoted(self) -> frozenset[str]:
        return frozenset(re.findall(r"(?<=[\"'/])[\w. -]{1,100}(?=\\?[\"'])", self._text))

    @cached_property
    def _defined(self) -> frozenset[str]:
        return frozenset(kind or function for kind, function in _DEFINITION.findall(self._text)) - _KEYWORDS

    def imports(self, other: "File") -> bool:
        if other is self or (other.language != self.language and not (other.is_header or self.is_header)):
            return False
        if other.plain_name == self.plain_name or not (other.is_source or other.is_header):
            return False
        is_package = other.stem in ("__init__", "mod", "index") and bool(other.folders)
        return bool(self._imported & {other.stem.lower(), other.plain_stem.lower()}) or (
            is_package and other.folders[-1].lower() in self._imported
        )

    def name_for(self, program: Sequence["File"]) -> str:
        """Its name as the program's files spell it: without a copy mark, unless they have that too."""
        spelled = any(self.item.name in file._quoted or self.stem in file._words for file in program)
        return self.item.name if spelled else self.plain_name

    def needs(self, other: "File", main: "File") -> bool:
        if not (other.is_source or other.is_header):
            return other.item.name in self._quoted or other.plain_name in self._quoted
        if other.is_header or other.item.name in self._quoted:
            return self.imports(other)
        if other.language != main.language or other.plain_name == main.plain_name:
            return False
        if not main.has_entry:
            return self.imports(other)
        if other.has_entry:  # a class may have a `main` of its own to try it out; two in C would not link
            return other.stem in other._defined and other.stem in self._words - self._defined
        return self.imports(other) or bool((other._defined - main._defined) & self._words)


def helpers(main: File, files: Sequence[File]) -> list[File]:
    """The files that `main` needs, directly or not. Of several with one name, the nearest and then the latest."""

    def distance(file: File) -> tuple[int, int, int]:
        return -shared_length([file.folders, main.folders]), len(file.folders), -file.item.upload

    waiting = sorted((file for file in files if file is not main and file.home in (None, main.home)), key=distance)
    program = [main]
    taken = {main.plain_name}
    for user in program:
        for file in waiting:
            key = "/".join(file.item.parts) if file.stem in ("__init__", "mod", "index") else file.name_for([user])
            if key not in taken and user.needs(file, main):
                taken.add(key)
                program.append(file)
    return program[1:]
