"""Adds a found input to a problem's hidden tests.

problem.yaml gains one entry and keeps every other byte. The result is parsed and compared before it is written.
"""

import codecs
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from judge.course.spec import matching_files, spec_path
from judge.files.writing import locked, write_file
from judge.files.yamlfile import compose, load_untyped
from judge.model.errors import Diagnostic, InputError
from judge.model.text import unicode_encoding
from judge.testgen.programs import ProblemPrograms

_MAX_INLINE = 200  # bytes; a longer input gets a file
_FOLDER = "found"
_CONTENT = re.compile(r"(?<![^\r\n]) *[^ \t#\r\n][^\r\n]*(\r\n|\n|\r|)")  # a line that is neither blank nor a comment


def require_writable(programs: ProblemPrograms) -> None:
    folder = programs.problem.folder
    if programs.problem_set.read_only or not all(os.access(path, os.W_OK) for path in (folder, spec_path(folder))):
        fix = "leave out --save, or copy the problem into a set of your own (judge init starts one)"
        raise InputError(Diagnostic("is read-only, so no test can be saved there", str(folder), fix=fix))


def save_test(programs: ProblemPrograms, data: bytes) -> str:
    """Adds the input to the last group with points that it is valid in, and says where it went."""
    problem = programs.problem
    index = _group_for(programs, data)
    group = problem.groups[index]
    with locked(problem.folder):
        file = None
        if len(data) <= _MAX_INLINE and re.fullmatch(rb"[\n\t -~]*", data):
            key, value = ("call", data.decode().strip()) if problem.library else ("input", data.decode())
        else:
            file = _file_for(problem.folder, data)
            key, value = "files", file.relative_to(problem.folder).as_posix()
        path = spec_path(problem.folder).resolve()
        edited = _edited(path, index, key, value)
        if file:
            write_file(file, data)
        write_file(path, edited, mode=path.stat().st_mode & 0o777)
    return f"saved {file or f'the {key} {json.dumps(value)}'} as a test of group {group.name} in {path}"


def _group_for(programs: ProblemPrograms, data: bytes) -> int:
    """The index of the last group that the input is valid in. Groups with points are preferred."""
    groups = programs.problem.groups
    preferred = sorted(range(len(groups)), key=lambda index: (not groups[index].points, -index))
    for index in preferred:
        if not programs.validate(data, groups[index].name):
            return index
    return preferred[0]


def _file_for(folder: Path, data: bytes) -> Path:
    """The saved file that holds this input already, or else the first free number."""
    for path in matching_files(folder, f"{_FOLDER}/*.in"):
        if path.read_bytes() == data:
            return path
    numbered = (folder / _FOLDER / f"{number}.in" for number in count(1))
    return next(path for path in numbered if not path.exists())


def _edited(path: Path, group: int, key: str, value: str) -> bytes:
    """The bytes of problem.yaml with one more test in a group, unless it has that test already."""
    raw = path.read_bytes()
    codec = _codec(raw)
    text = raw.decode(codec)
    byte_order_mark = "\ufeff" if text.startswith("\ufeff") else ""
    body = text.removeprefix(byte_order_mark).rstrip("\x1a")  # DOS tools end a file with Ctrl-Z
    end = text[len(byte_order_mark + body) :]
    entry = f"{key}: {json.dumps(value)}"
    wanted = json.loads(json.dumps(load_untyped(body, path)))  # a copy in which aliases share nothing
    with suppress(KeyError):  # the groups or their tests come in by a merge key
        tests = wanted["groups"][group]["tests"]
        if {key: value} in tests:
            return raw
        group_node = _child(compose(body, path), "groups").value[group]
        insertions = _insertions(body, _child(group_node, "tests"), entry)
        for edited, place in zip(insertions, (len(tests), 0), strict=True):
            tests.insert(place, {key: value})
            with suppress(InputError):  # the edit broke the syntax
                if load_untyped(edited, path) == wanted:
                    return (byte_order_mark + edited + end).encode(codec)
            del tests[place]
    fix = f"add '- {entry}' to a group's tests yourself" if key != "files" else "write its tests out, and try again"
    raise InputError(Diagnostic("shares this group's tests through an anchor, so it is left alone", str(path), fix=fix))


def _codec(raw: bytes) -> str:
    """The codec that gives the same bytes back, with the byte-order mark as a character."""
    match unicode_encoding(raw):
        case "utf-16" | "utf-32" as name:
            return name + ("-le" if raw.startswith(codecs.BOM_UTF16_LE) else "-be")
        case "utf-16-le" | "utf-16-be" as name:
            return name
    if raw.decode(errors="ignore").encode() == raw:
        return "utf-8"
    return "cp1252" if raw.decode("cp1252", "ignore").encode("cp1252") == raw else "latin-1"


def _child(node: Any, key: str) -> Any:
    return {name.value: value for name, value in node.value}[key]


def _insertions(text: str, tests: yaml.SequenceNode, entry: str) -> Iterator[str]:
    """The text with the entry after the last test; then before the first, for where that would change the last."""
    if tests.flow_style:
        place = len(text[: tests.end_mark.index - 1].rstrip().removesuffix(",").rstrip())
        yield f"{text[:place]}, {{{entry}}}{text[place:]}"
        place = text.index("[", tests.start_mark.index) + 1
        yield f"{text[:place]}{{{entry}}}, {text[place:]}"
        return
    carriage_return = re.search(r"\r\n|\r", text)
    newline = carriage_return[0] if carriage_return else "\n"
    # The list's span takes in the comments that follow it, and they belong to what comes next.
    lines = [*_CONTENT.finditer(text, tests.start_mark.index - tests.start_mark.column, tests.end_mark.index)]
    first = next((line for line in lines if line[0].lstrip().startswith("-")), lines[0])
    item = f"{first[0].partition('-')[0]}- {entry}{newline}"
    place = lines[-1].end()
    missing_break = "" if text[place - 1] in "\r\n" else newline
    yield text[:place] + missing_break + item + text[place:]
    yield text[: first.start()] + item + text[first.start() :]
