"""The folder of hidden tests, and its manifest, which says what each file was made from."""

from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec
from msgspec import Struct

from judge.course.spec import SPEC_FILE
from judge.files.cache import Cache, content_hash
from judge.files.formats import read_json
from judge.files.writing import sweep, update_file
from judge.model.problem import MANIFEST

FORMAT = 1
OWN_TESTS = f"move your own tests to the problem's folder, and list them under 'files:' in {SPEC_FILE}"


class ManifestEntry(Struct, frozen=True, kw_only=True):
    """One hidden test. Each value is a hash, or empty for a step that is still to be taken."""

    input: str = ""
    answer: str = ""
    made_from: str = ""  # the generator and its arguments
    checked_by: str = ""  # the validators, and the input that they passed
    answered_by: str = ""  # the reference, and the input that it answered

    @property
    def complete(self) -> bool:
        return bool(self.checked_by and self.answer)


class _Manifest(Struct, frozen=True):
    format: int
    tests: dict[str, ManifestEntry]


class HiddenFolder:
    """Hold the folder's lock while you use this."""

    def __init__(self, folder: Path, cache: Cache) -> None:
        self._folder = folder
        self._cache = cache
        self._path = folder / MANIFEST
        manifest = read_json(self._path, _Manifest, FORMAT)
        self._listed = manifest.tests if manifest else {}
        self.kept: list[Path] = []  # the new names of files that were in the way, relative to the folder
        # What is on disk and whole. An edited or missing file counts as never made.
        self.entries = {name: self._surviving(name, entry) for name, entry in self._listed.items()}

    def _surviving(self, name: str, entry: ManifestEntry) -> ManifestEntry:
        if not self._adopt(f"{name}.in", entry.input):
            entry = msgspec.structs.replace(entry, input="", made_from="")
        if not self._adopt(f"{name}.ans", entry.answer):
            entry = msgspec.structs.replace(entry, answer="", answered_by="")
        return entry

    def _adopt(self, name: str, expected: str) -> bool:
        """Puts a whole file into the cache, so that another judge may change the folder while we grade."""
        try:
            with open(f"{self._folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 (once per test)
                data = file.readall()
        except OSError:
            return False
        return content_hash(data) == expected and bool(self._cache.put_blob(data))

    def update(self, entries: dict[str, ManifestEntry]) -> None:
        """Makes the folder hold these tests. Files that we did not make stay, if need be under another name."""
        if entries == self.entries and self._path.exists():
            return
        for name, entry in entries.items():
            old = self.entries.get(name, ManifestEntry())
            for end, ours, wanted in ((".in", old.input, entry.input), (".ans", old.answer, entry.answer)):
                if not ours:
                    self._keep(self._folder / f"{name}{end}", unless=wanted)
                update_file(self._folder / f"{name}{end}", self._cache.blob(wanted))
        for name in self._listed.keys() - entries.keys():
            if not name.startswith("/") and ".." not in name.split("/"):
                for end, ours in ((".in", self.entries[name].input), (".ans", self.entries[name].answer)):
                    if ours:
                        (self._folder / f"{name}{end}").unlink(missing_ok=True)
        update_file(self._path, msgspec.json.format(msgspec.json.encode(_Manifest(FORMAT, entries))) + b"\n")
        sweep(self._folder)
        for group in self._folder.glob("*/"):
            sweep(group)
            with suppress(OSError):
                group.rmdir()

    def _keep(self, path: Path, *, unless: str) -> None:
        """Moves a file that someone else wrote or edited out of the way, unless it has this hash."""
        if path.is_file() and content_hash(path.read_bytes()) != unless:
            names = (path.with_suffix(f".kept{number or ''}{path.suffix}") for number in count())
            free = next(name for name in names if not name.exists())
            path.rename(free)
            self.kept.append(free.relative_to(self._folder))
