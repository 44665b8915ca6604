"""The folder of hidden tests, and its manifest, which says what each file was made from."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from judge.course.spec import SPEC_FILE
from judge.files.cache import Cache
from judge.files.formats import read_json
from judge.files.ownership import OwnedFiles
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


class _HiddenManifest(Struct, frozen=True):
    format: int
    tests: dict[str, ManifestEntry]


class HiddenFolder:
    """Reads and updates one problem's hidden tests. Hold the folder's lock while you use this."""

    def __init__(self, folder: Path, cache: Cache, stored: set[str]) -> None:
        """`stored` are the hashes of the blobs that the caller has just put into the cache."""
        self._folder = folder
        self._cache = cache
        self._path = folder / MANIFEST
        manifest = read_json(self._path, _HiddenManifest, FORMAT)
        self._listed = manifest.tests if manifest else {}
        recorded = {}
        for name, entry in self._listed.items():
            recorded[f"{name}.in"] = [entry.input]
            recorded[f"{name}.ans"] = [entry.answer]
        # Files go into the cache as they are hashed, so that another judge may change the folder while we grade.
        self._files = OwnedFiles(folder, recorded, follow_links=True, hasher=lambda data: cache.put_blob(data, stored))
        self.kept: list[Path] = []  # the new names of files that were in the way, relative to the folder
        # What is on disk and whole. An edited or missing file counts as never made.
        self.entries = {name: self._surviving(name, entry) for name, entry in self._listed.items()}

    def _surviving(self, name: str, entry: ManifestEntry) -> ManifestEntry:
        if not self._files.is_ours(f"{name}.in"):
            entry = msgspec.structs.replace(entry, input="", made_from="")
        if not self._files.is_ours(f"{name}.ans"):
            entry = msgspec.structs.replace(entry, answer="", answered_by="")
        return entry

    def update(self, entries: dict[str, ManifestEntry]) -> None:
        """Makes the folder hold these tests. Files that we did not make stay, if need be under another name."""
        if entries == self.entries and self._path.exists():
            return
        for name, entry in entries.items():
            self._write(f"{name}.in", entry.input)
            self._write(f"{name}.ans", entry.answer)
        for name in self._listed.keys() - entries.keys():
            self._files.remove(f"{name}.in")
            self._files.remove(f"{name}.ans")
        update_file(self._path, msgspec.json.format(msgspec.json.encode(_HiddenManifest(FORMAT, entries))) + b"\n")
        sweep(self._folder)
        for group in self._folder.glob("*/"):
            sweep(group)
            with suppress(OSError):
                group.rmdir()

    def _write(self, name: str, blob: str) -> None:
        if kept := self._files.make_room(name, blob):
            self.kept.append(kept.relative_to(self._folder))
        update_file(self._folder / name, self._cache.blob(blob))
