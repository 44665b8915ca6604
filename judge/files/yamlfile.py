"""The one module that parses YAML. Whichever way a file is read, a mistake in it is an InputError.

- `find_document(folder / "policy.yaml", kind, warn)` is the one call for a teacher's file. It finds the file under
  any of its spellings, refuses two of them, and gives a Document, or None if there is no such file.
- `Document(path, kind, warn)` reads exactly that file, such as one named on the command line, into a msgspec type. It
  takes any encoding, refuses a newer `format` (the type needs no such field), and gives each mistake its line, key
  and fix. `warn` hears of a guessed encoding, and of text that YAML dropped. Its `path` is the file that was read, and
  its `error`, `diagnostic` and `line` place what the caller finds later.
- `spelling.locate(path)` gives the path alone, for a caller that writes the file unless it exists.
- `load_untyped(text, file)` gives dicts, lists and strings, for a format whose keys take several shapes.
- `compose(text, file)` gives nodes with their places in the text, for editing a file in place.
- `stream_scalars(data, file, fix)` walks a file that is too large to load.
- `load_builtin(path)` reads a file that ships with the judge.

In a user's file, the caller decides what a scalar means, not YAML's own rules, so `NO`, `010` and `1:30` stay as they
were typed. In a Document, a lone scalar stands for a list of one, and a field without a value counts as left out.
"""

import math
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Generic, Literal, TypeVar, Union, get_args, get_origin

import msgspec
import yaml

from judge.files.formats import refuse_newer
from judge.files.spelling import locate
from judge.files.yamlmistakes import TypedText, syntax_error
from judge.model.errors import Diagnostic, InputError, Warn, suggest
from judge.model.text import decode, is_unicode
from judge.model.units import MIB, show_size

T = TypeVar("T")
Key = tuple[str | int, ...]

FORMAT = 1  # of all the teacher's files
MAX_BYTES = 4 * MIB
MAX_VALUES = 500_000  # aliases can make a small file stand for an enormous one
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_MAX_STREAMED_DEPTH = 100
_FAST_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Document(Generic[T]):
    """A file's typed `value`, and the lines that its keys stand on."""

    def __init__(
        self,
        path: Path,
        kind: type[T],
        warn: Warn | None = None,
        *,
        data: bytes | None = None,
        check_format: Callable[[int], None] | None = None,
    ) -> None:
        """`data` is the content of a file that is not on disk, which `path` then only names.

        `check_format` is for a file whose `format` is counted apart from the teacher's files.
        """
        self.path = path
        self._lines: dict[Key, int] = {}
        self._given: set[Key] = set()
        self._texts: list[tuple[Key, yaml.ScalarNode]] = []  # the values that are taken as typed
        data = _read(path) if data is None else data
        text = _text(data, path)
        with _syntax_errors(text, path):
            root = yaml.compose(text, _FAST_LOADER) or yaml.MappingNode("", [])
        self._format(root, kind, check_format or partial(refuse_newer, path, known=FORMAT))
        self.value: T = self._convert(root, kind, ())
        if warn:
            self._warn_of_dropped_text(TypedText(text), warn)
            if not is_unicode(data):
                self._warn_of_encoding(warn)

    def has(self, *key: str | int) -> bool:
        return key in self._lines

    def gives(self, *key: str | int) -> bool:
        """Whether the file has this key with a value."""
        return key in self._given

    def line(self, *key: str | int) -> int:
        """The line of a key, or else of the nearest key around it."""
        while key and key not in self._lines:
            key = key[:-1]
        return self._lines.get(key, 1)

    def diagnostic(self, key: Key, message: str, fix: str = "") -> Diagnostic:
        """A message about `key`, such as ("groups", 0, "name"), with its file and line."""
        name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")
        return Diagnostic(message, str(self.path), self.line(*key), name, fix)

    def error(self, key: Key, message: str, fix: str = "") -> InputError:
        """The same diagnostic, ready to be raised."""
        return InputError(self.diagnostic(key, message, fix))

    def _format(self, root: yaml.Node, kind: Any, check: Callable[[int], None]) -> None:
        """Checks `format` before all else, since a newer file may hold keys that we lack."""
        node = self._entries(root, ()).get("format")
        if not isinstance(node, yaml.ScalarNode):
            return
        if not _is_empty(node):
            check(self._convert(node, int, ("format",)))
        if "format" not in getattr(kind, "__struct_fields__", ()):
            root.value = [(name, value) for name, value in root.value if name.value != "format"]

    def _warn_of_dropped_text(self, typed: TypedText, warn: Warn) -> None:
        for key, node in self._texts:
            if reason := typed.dropped(node):
                fix = "put the whole text in quotes, or two spaces before and one after the # of a comment"
                warn(self.diagnostic(key, f"is read as {node.value[:60]!r}, since {reason}", fix))

    def _warn_of_encoding(self, warn: Warn) -> None:
        """Quotes the first key or value that the guess bears on. In a comment it changes nothing."""
        texts = [(key, node.value) for key, node in self._texts] + [(key, str(key[-1])) for key in self._lines if key]
        for key, text in texts:
            if not text.isascii():
                message = f"is read as {text[:60]!r}, since the file is not UTF-8 and Windows-1252 was guessed"
                warn(self.diagnostic(key, message, "save the file as UTF-8"))
                return

    def _convert(self, node: yaml.Node, kind: Any, key: Key) -> Any:
        self._lines.setdefault(key, node.start_mark.line + 1 if node.start_mark else 1)
        self._given.add(key)
        if len(self._lines) > MAX_VALUES:
            raise self.error((), f"holds more than {MAX_VALUES:,} values")
        kind, metas = _unwrap(kind)
        if not isinstance(node, yaml.MappingNode) and (fix := _extra(metas, "fix")):
            raise self.error(key, "expected keys with values", fix)
        if get_origin(kind) is tuple:
            items = [node] if isinstance(node, yaml.ScalarNode) else node.value
            if isinstance(node, yaml.MappingNode):
                raise self.error(key, "expected a list", "start each item with '- '")
            value: Any = tuple(self._convert(n, get_args(kind)[0], (*key, i)) for i, n in enumerate(items))
        elif get_origin(kind) is dict:
            entries = self._entries(node, key).items()
            if _unwrap(get_args(kind)[1])[0] in (str, float) and (bare := [k for k, n in entries if _is_empty(n)]):
                raise self.error((*key, bare[0]), "has no value", "give it one, or remove it")
            value = {k: self._convert(n, get_args(kind)[1], (*key, k)) for k, n in entries if not _is_empty(n)}
        elif isinstance(kind, type) and issubclass(kind, msgspec.Struct):
            value = self._struct(node, kind, key)
        else:
            value = self._scalar(node, kind, metas, key)
        for meta in metas:
            if complaint := _out_of_bounds(value, meta):
                raise self.error(key, complaint)
        return value

    def _entries(self, node: yaml.Node, key: Key) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            if isinstance(node, yaml.SequenceNode) and not key:
                raise self.error(key, "expected keys with values, not a list", "put the list under its key")
            raise self.error(key, "expected keys with values", "write 'key: value', with a space after the colon")
        own: dict[str, yaml.Node] = {}
        merged: dict[str, yaml.Node] = {}
        for name, value in node.value:
            if not isinstance(name, yaml.ScalarNode):
                raise self.error(key, "a key must be plain text", "put text that starts with { or [ in quotes")
            if name.tag == "tag:yaml.org,2002:merge":
                merged = self._merged(value, key) | merged
                continue
            earlier = self._lines.get((*key, name.value))
            self._lines[*key, name.value] = name.start_mark.line + 1 if name.start_mark else 1
            if name.value in own:
                raise self.error((*key, name.value), f"repeats the key of line {earlier}", "remove one of them")
            own[name.value] = value
        return merged | own

    def _merged(self, node: yaml.Node, key: Key) -> dict[str, yaml.Node]:
        """What `<<: *anchor` brings. It goes one level deep, so that a ring of anchors cannot loop."""
        parts = node.value if isinstance(node, yaml.SequenceNode) else [node]
        if not all(isinstance(part, yaml.MappingNode) for part in parts):
            raise self.error(key, "<< needs an anchor of keys with values")
        return {str(name.value): value for part in reversed(parts) for name, value in part.value}

    def _struct(self, node: yaml.Node, kind: type[msgspec.Struct], key: Key) -> msgspec.Struct:
        fields = _fields(kind)
        values = {}
        for name, child in self._entries(node, key).items():
            if name not in fields:
                fix = "put a space after the colon" if ":" in name else suggest(name, fields)
                if meant := getattr(kind, "meant", {}).get(name):
                    fix = f"did you mean {meant}?"
                raise self.error((*key, name), "unknown key", fix)
            if not _is_empty(child):
                values[fields[name].name] = self._convert(child, fields[name].type, (*key, name))
            elif isinstance(child, yaml.ScalarNode) and _unwrap(fields[name].type)[0] is str:
                self._texts.append(((*key, name), child))  # all of it may have been taken for a comment
        for name, field in fields.items():
            if field.required and field.name not in values:
                raise self.error((*key, name), "is missing", f"add '{name}:' with a value")
        return kind(**values)

    def _scalar(self, node: yaml.Node, kind: Any, metas: tuple[msgspec.Meta, ...], key: Key) -> object:
        if not isinstance(node, yaml.ScalarNode):
            raise self.error(key, "expected a single value", "put text that starts with { or [ in quotes")
        parse = _extra(metas, "parse")
        if kind is str:
            self._texts.append((key, node))
        try:
            return parse(node.value) if parse else _parse(node.value, kind)
        except ValueError as error:
            raise self.error(key, f"cannot use {node.value[:60]!r}", str(error)) from None


def find_document(path: Path, kind: type[T], warn: Warn | None = None) -> Document[T] | None:
    """The teacher's file of this name, however it is spelt, or None if there is none."""
    found = locate(path)
    return Document(found, kind, warn) if os.path.lexists(found) else None


def load_untyped(text: str, file: Path) -> Any:
    """Dicts, lists and strings, or None for an empty text. `file` names the text in an error."""
    with _syntax_errors(text, file):
        return yaml.load(text, yaml.BaseLoader)


def compose(text: str, file: Path) -> yaml.Node | None:
    """The tree of nodes, or None for an empty text. Each node's marks are indexes into `text`."""
    with _syntax_errors(text, file):
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    return root


def load_builtin(path: Path) -> Any:
    """One of our own files, by YAML's own rules. It is faster than a Document, since it keeps no line numbers."""
    return yaml.load(path.read_bytes(), _FAST_LOADER)


class _OpenCollection(msgspec.Struct):
    """A mapping or list whose end `stream_scalars` has not reached."""

    is_mapping: bool
    nodes: int = 0  # seen so far, keys included
    position: str = ""  # the current key, or the current item's number from 1

    def advance(self, text: str) -> bool:
        """Moves on to the next node, and tells whether that is a key."""
        self.nodes += 1
        is_key = self.is_mapping and self.nodes % 2 == 1
        if is_key:
            self.position = text
        elif not self.is_mapping:
            self.position = str(self.nodes)
        return is_key


def stream_scalars(data: bytes, file: str, fix: str) -> Iterator[tuple[list[str], str]]:
    """Each value as text, after the keys and item numbers that lead to it. A null is empty.

    It is for files that a program wrote, so `fix` says how to get a sound one.
    """
    around: list[_OpenCollection] = []
    anchors: dict[str | None, str] = {}
    try:
        for event in yaml.parse(data, _FAST_LOADER):
            if isinstance(event, yaml.CollectionEndEvent):
                around.pop()
            if not isinstance(event, yaml.NodeEvent):
                continue
            text = anchors.get(event.anchor, "")
            if isinstance(event, yaml.ScalarEvent):
                is_null = not event.style and event.value in ("~", "null")
                text = "" if is_null else event.value.strip()
                if event.anchor:
                    anchors[event.anchor] = text
            is_key = bool(around) and around[-1].advance(text)
            if isinstance(event, yaml.CollectionStartEvent):
                around.append(_OpenCollection(isinstance(event, yaml.MappingStartEvent)))
                if len(around) > _MAX_STREAMED_DEPTH:
                    raise InputError(Diagnostic("is nested too deeply", file, fix=fix))
            elif not is_key:
                yield [collection.position for collection in around], text
    except yaml.YAMLError:
        raise InputError(Diagnostic("is not valid YAML", file, fix=fix)) from None


def suggest_item(item: str, known: Collection[str]) -> str:
    """The fix for an unknown name in a list. It may be several names that lack their brackets."""
    words = item.replace(",", " ").split()
    if len(words) > 1 and ("," in item or all(word in known for word in words)):
        return f"write a list with brackets and commas: [{', '.join(words)}]"
    return suggest(item, known)


def _extra(metas: tuple[msgspec.Meta, ...], name: str) -> Any:
    return next((meta.extra[name] for meta in reversed(metas) if meta.extra and name in meta.extra), None)


@cache
def _fields(kind: type[msgspec.Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(kind)}


def _unwrap(kind: Any) -> tuple[Any, tuple[msgspec.Meta, ...]]:
    """A type without `Annotated` and `| None`, and the annotations that it had."""
    metas: tuple[msgspec.Meta, ...] = ()
    while True:
        if get_origin(kind) is Annotated:
            kind, metas = kind.__origin__, metas + kind.__metadata__
        elif get_origin(kind) in (Union, UnionType):
            (kind,) = (option for option in get_args(kind) if option is not NoneType)
        else:
            return kind, metas


def _is_empty(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.value == "" and not node.style


def _parse(text: str, kind: Any) -> object:
    if kind is str:
        return text
    text = text.strip()
    if kind is int:
        if not re.fullmatch(r"[-+]?[0-9]{1,18}", text):
            raise ValueError("write a whole number")
        return int(text)
    if kind is float:
        if power := re.fullmatch(r"(?:([0-9.]+) *[*x] *)?10 *(?:\^|\*\*) *[({]?(-?[0-9]+)[)}]?", text):
            raise ValueError(f"write {power[1] or 1}e{power[2]}")
        if not re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", text) or math.isinf(float(text)):
            raise ValueError("write a number, such as 10 or 0.5")
        return float(text)
    choices = {word: word for word in get_args(kind)} if get_origin(kind) is Literal else _BOOLEANS
    if text.lower() not in choices:
        raise ValueError(suggest(text, choices))
    return choices[text.lower()]


def _out_of_bounds(value: Any, meta: msgspec.Meta) -> str:
    if meta.gt is not None and value <= meta.gt:
        return f"must be more than {meta.gt}"
    if meta.ge is not None and value < meta.ge:
        return f"must be at least {meta.ge}"
    if meta.le is not None and value > meta.le:
        return f"must be at most {meta.le}"
    if meta.min_length and len(value) < meta.min_length:
        return "must not be empty"
    return ""


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(Diagnostic(f"cannot be read ({error.strerror})", str(path))) from None


def _text(data: bytes, path: Path) -> str:
    if len(data) > MAX_BYTES:
        raise InputError(Diagnostic(f"is larger than {show_size(MAX_BYTES)}", str(path)))
    return decode(data).rstrip("\x1a")  # DOS tools end a file with Ctrl-Z


@contextmanager
def _syntax_errors(text: str, path: Path) -> Iterator[None]:
    try:
        yield
    except yaml.YAMLError as error:
        raise InputError(syntax_error(path, text, error)) from None
    except RecursionError:
        raise InputError(Diagnostic("is not valid YAML (it is nested too deeply)", str(path))) from None
