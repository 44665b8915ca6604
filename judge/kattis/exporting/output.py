"""A package that is being written. It reaches its place whole, and replaces nothing but an untouched export."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import yaml

from judge.authoring.draft import aside
from judge.files.ownership import folder_hashes
from judge.files.writing import write_file
from judge.files.yamlfile import Document
from judge.kattis.extras import EXTRAS_FILE, Extras, contents_digest
from judge.model.errors import Diagnostic, InputError
from judge.model.text import listed

ZIPS = (".zip", ".kpp")


class Output:
    """Writes the files of a package, and collects what the teacher has to be told."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.notes: list[str] = []

    def write(self, path: str, data: bytes | str, *, executable: bool = False) -> None:
        write_file(self.folder / path, data, mode=0o777 if executable else 0o666)

    def write_yaml(self, path: str, values: Mapping[str, object]) -> None:
        """Keys with empty text are left out, and so is a file without keys."""
        if kept := {key: value for key, value in values.items() if value != ""}:
            self.write(path, yaml.safe_dump(kept, sort_keys=False, allow_unicode=True))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def contents(folder: Path) -> str:
    """The digest by which an untouched export is known again."""
    return contents_digest(folder_hashes(folder))


@contextmanager
def writing(target: Path) -> Iterator[Output]:
    target = target.resolve()
    _refuse_taken(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with aside(target.parent) as scratch:
        new = scratch / "new"
        yield Output(new)
        _refuse_taken(target)
        if target.suffix.lower() in ZIPS:
            with zipfile.ZipFile(scratch / "zip", "w", zipfile.ZIP_DEFLATED) as archive:
                for path in sorted(new.rglob("*")):
                    archive.write(path, path.relative_to(new))
            (scratch / "zip").rename(target)
        elif target.exists():  # the folder itself stays, since a shell may be in it
            (scratch / "old").mkdir()
            for source, folder in ((target, scratch / "old"), (new, target)):
                for path in list(source.iterdir()):
                    path.rename(folder / path.name)
        else:
            new.rename(target)


def _refuse_taken(target: Path) -> None:
    if not target.exists():
        return
    if not target.is_dir() or target.suffix.lower() in ZIPS:
        raise InputError(Diagnostic("exists already", str(target), fix="remove it, or choose another name"))
    if not any(target.iterdir()) or _is_untouched_export(target):
        return
    if (target / EXTRAS_FILE).is_file():
        message = f"is an export that has been edited{_edits(target)}, and this one would replace it"
        raise InputError(Diagnostic(message, str(target), fix="remove it, or export to another folder beside it"))
    fix = f"name a folder of the package's own, such as {target / 'NAME'}, or empty this one"
    raise InputError(Diagnostic("holds files that this export would replace", str(target), fix=fix))


def _edits(folder: Path) -> str:
    """Names the files that are newer than the export, or else the folders, whose times show a removal."""
    written = (folder / EXTRAS_FILE).stat().st_mtime_ns
    newer = [path for path in sorted(folder.rglob("*")) if path.lstat().st_mtime_ns > written]
    files = [path for path in newer if not path.is_dir()]
    names = [str(path.relative_to(folder)) for path in files or newer]
    return f" (newer than the export: {listed(names)})" if names else ""


def _is_untouched_export(folder: Path) -> bool:
    try:
        return Document(folder / EXTRAS_FILE, Extras).value.contents == contents(folder)
    except InputError:
        return False
