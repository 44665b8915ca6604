"""A problem that is being put together. It lies in a set of its own, and enters the real set whole or not at all."""

import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec.structs import replace

from judge.authoring.schema import SCHEMA_FILE, SCHEMA_LINE, schema_text
from judge.course.layout import FOLDERS, ProblemSet
from judge.course.spec import SPEC_FILE
from judge.files.writing import locked, write_file
from judge.model.errors import Diagnostic, InputError
from judge.model.problem import Problem, Spec
from judge.model.run import Limits
from judge.model.units import KIB, MIB


class Draft:
    def __init__(self, problem_set: ProblemSet, name: str, course_defaults: Collection[str] = ()) -> None:
        self.problem_set = problem_set
        self.course_defaults = course_defaults  # the keys for which the real set has a default
        self.name = name
        self.folder = problem_set.problem_folder(name)

    def write(self, path: str, data: bytes | str) -> None:
        """Writes a file in the problem's folder."""
        write_file(self.folder / path, data)

    def write_sample(self, filename: str, data: bytes | str) -> None:
        write_file(self.problem_set.sample_folder(self.name) / filename, data)

    def write_reference(self, suffix: str, data: bytes | str) -> None:
        write_file(self.problem_set.reference_folder / f"{self.name}{suffix}", data)

    def write_spec(self, spec: Spec, inherited: Collection[str] = ()) -> Problem:
        """Writes problem.yaml, and reads it back.

        The course's defaults do not change its limits or its comparison, but for the keys in `inherited`.
        """
        decided = ["limits", "compare", "ignore_case"]
        if spec.compare == "float":
            decided += ["tolerance", "tolerance_kind", "exact_integers"]
        values = _plain(spec)
        for key in set(decided).intersection(self.course_defaults):
            if key in inherited:
                values.pop(key, None)
            else:
                values[key] = _plain(getattr(spec, key))
        in_order = {key: values[key] for key in Spec.__struct_fields__ if key in values}
        self.write(SPEC_FILE, SCHEMA_LINE + yaml_text(in_order))
        return self.problem_set.problem(self.name)

    def remove(self, path: str) -> None:
        """Removes a file or folder in the problem's folder."""
        _remove(self.folder / path)


@contextmanager
def drafting(problem_set: ProblemSet, name: str) -> Iterator[Draft]:
    """Gives an empty draft, and moves it into the set when the block ends without an error."""
    if problem_set.read_only:
        fix = "start a course with 'judge init DIR', then work in it or name it with -C"
        raise InputError(Diagnostic("there is no problem set here, and the bundled one is read-only", fix=fix))
    if not re.fullmatch(r"[^\W_][\w-]{0,59}", name):
        fix = "use up to 60 letters, digits, - and _, and start with a letter or digit"
        raise InputError(Diagnostic(f"{name!r} cannot name a problem", fix=fix))
    _refuse_taken(problem_set, name)
    with aside(problem_set.root) as root:
        yield Draft(replace(problem_set, root=root, private=root / "testdata"), name, _keys_with_defaults(problem_set))
        with locked(problem_set.root):
            _refuse_taken(problem_set, name)
            if not (problem_set.root / SCHEMA_FILE).exists():
                write_file(root / SCHEMA_FILE, schema_text())
            move_in(root, problem_set.root)


def _keys_with_defaults(problem_set: ProblemSet) -> list[str]:
    course = problem_set.course_file()
    return [key for key in Spec.__struct_fields__ if course and course.gives("defaults", key)]


@contextmanager
def aside(parent: Path) -> Iterator[Path]:
    """A temporary folder on the file system where its contents are to end up."""
    with tempfile.TemporaryDirectory(prefix=".judge-draft-", dir=parent) as folder:
        yield Path(folder)


def move_in(source: Path, root: Path) -> None:
    """Moves one set's contents into another. Problems go last, since their specs make the rest count."""
    loose = [path for path in source.iterdir() if path.name not in FOLDERS]
    in_folders = [path for name in reversed(FOLDERS) for path in sorted(source.glob(f"{name}/*"))]
    moved: list[Path] = []
    try:
        for path in loose + in_folders:
            target = root / path.relative_to(source)
            target.parent.mkdir(exist_ok=True)
            if target.exists() or target.is_symlink():
                raise InputError(Diagnostic("exists already", str(target), fix="move it out of the way"))
            moved.append(target)
            shutil.move(path, target)
    except BaseException:
        for target in moved:
            _remove(target)
        raise


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _refuse_taken(problem_set: ProblemSet, name: str) -> None:
    """Refuses a name that is in use. Names that differ in case alone are the same on some file systems."""
    for folder in FOLDERS:
        for path in (problem_set.root / folder).glob("*"):
            if (path.stem if folder == "reference" else path.name).casefold() == name.casefold():
                fix = f"choose another name, or remove {name} from {', '.join(FOLDERS)}"
                raise InputError(Diagnostic("exists already", str(path), fix=fix))


def yaml_text(value: msgspec.Struct | dict[str, Any]) -> str:
    """The value as a teacher would write it: without the keys that have their defaults."""
    return yaml.dump(_plain(value), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _plain(value: Any) -> Any:
    if isinstance(value, Limits):
        return {"time": f"{round(value.time, 3):g}s", "memory": _size(value.memory), "output": _size(value.output)}
    if isinstance(value, msgspec.Struct):
        fields = ((field, getattr(value, field.name)) for field in msgspec.structs.fields(value))
        return {field.name: _plain(item) for field, item in fields if item != field.default and item != {}}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _size(size: int) -> str:
    return next(f"{size // unit}{name}" for unit, name in ((MIB, "MiB"), (KIB, "KiB"), (1, "B")) if size % unit == 0)
