"""Writes a site into a folder that may also hold the user's own files.

A manifest names our files and their hashes. We replace only those, remove only those that are as we left them, and
follow no link. New files are written aside and renamed last, so a refusal or a full disk leaves the earlier site whole.
"""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from judge.course.layout import FOLDERS, GRADES, ProblemSet
from judge.files.cache import content_hash
from judge.files.ownership import OwnedFiles, stays_inside, steps_to
from judge.files.writing import locked, sweep, update_file
from judge.model.errors import Diagnostic, InputError, Warn
from judge.pages.environment import TEMPLATE_FOLDER

MANIFEST = ".judge-site.json"
FORMAT = 1
_STAGE = ".judge-site-partial"
_GRADE_FILES = frozenset(("results.json", "grades.csv", "overrides.yaml", "feedback"))
_ELSEWHERE = "move it away, or publish to another folder"


class _SiteManifestVersion(Struct, frozen=True):
    format: int


class _SiteManifest(_SiteManifestVersion, frozen=True):
    files: dict[str, list[str]]  # while files are being renamed, each has both its old and its new hash


def check_destination(out: Path, problem_set: ProblemSet) -> None:
    """The folder gets uploaded, so it must not be the set, lie among the set's sources, or hold grades."""
    fix = "publish to a folder of its own, such as site"
    if os.path.lexists(out) and not out.is_dir():
        raise InputError(Diagnostic("is not a folder", str(out), fix=fix))
    _refuse_sources(out, problem_set, fix)
    _refuse_grades(out)
    real, grades = Path(os.path.realpath(out)), Path(os.path.realpath(problem_set.root / GRADES))
    if real.is_relative_to(grades) or (grades.exists() and grades.is_relative_to(real)):
        raise InputError(Diagnostic(f"overlaps the course's {GRADES}/ folder", str(out), fix=fix))


def refuse_publishable(out: Path, problem_set: ProblemSet, fix: str) -> None:
    """For what students must not get: it may lie neither in a site nor where a site takes its files from."""
    _refuse_sources(out, problem_set, fix)
    # An upload may follow a link out of the site, so the path counts both as it was written and as it resolves.
    for path in (Path(os.path.realpath(out)), Path(os.path.normpath(out.absolute()))):
        for folder in (path, *path.parents):
            if os.path.lexists(folder / MANIFEST):
                raise InputError(Diagnostic(f"lies in the published site {folder}", str(out), fix=fix))


def _refuse_grades(out: Path) -> None:
    """Refuses a site that would hold a grade folder, a link to one, or its students' pages."""
    folders = [out]
    for parent, names, _ in os.walk(out):
        folders += [Path(parent, name) for name in names]
    for folder in folders:
        real = Path(os.path.realpath(folder))
        if _holds_grades(real) or (real.name in ("feedback", "similar") and _holds_grades(real.parent)):
            message = "holds grades, which name students and quote hidden tests"
            raise InputError(Diagnostic(message, str(folder), fix=_ELSEWHERE))


def _holds_grades(folder: Path) -> bool:
    """One such name alone may be the teacher's own."""
    return sum(os.path.lexists(folder / name) for name in _GRADE_FILES) >= 2


def _refuse_sources(out: Path, problem_set: ProblemSet, fix: str) -> None:
    real = Path(os.path.realpath(out))
    if real == problem_set.root:
        raise InputError(Diagnostic("is the problem set itself, with its hidden tests", str(out), fix=fix))
    folders = [problem_set.root / name for name in (*FOLDERS, TEMPLATE_FOLDER)]
    for folder in (*folders, *map(problem_set.problem_folder, problem_set.names())):  # a problem may be a link
        if real.is_relative_to(os.path.realpath(folder)):
            name = folder.relative_to(problem_set.root)
            raise InputError(Diagnostic(f"lies in the problem set's {name}/ folder", str(out), fix=fix))


def write_site(files: Mapping[str, bytes], out: Path, warn: Warn) -> None:
    """Makes the folder hold these files. A stale file that somebody has changed stays, with a warning each time."""
    with locked(out):
        earlier = _read_manifest(out / MANIFEST)
        owned = OwnedFiles(out, earlier)
        hashes = {name: content_hash(data) for name, data in files.items()}
        leftover = [name for name in earlier if name not in files and owned.found_hash(name)]
        stale = [name for name in leftover if owned.is_ours(name)]
        kept = {name: earlier[name] for name in leftover if name not in stale}
        # Where letter case is ignored, a file that was renamed from Sum to sum is both stale and wanted.
        stale_folded = {name.casefold() for name in stale}
        changed = [name for name in files if owned.found_hash(name) != hashes[name] or name.casefold() in stale_folded]
        for name in changed:
            _check_free(out, name, listed=name in earlier or name.casefold() in stale_folded, stale=stale)
        stage = out / _STAGE
        shutil.rmtree(stage, ignore_errors=True)
        stage.mkdir()
        try:
            for number, name in enumerate(changed):
                (stage / str(number)).write_bytes(files[name])
            if changed:
                _write_manifest(out, hashes, earlier)
            for name in stale:
                owned.remove(name)
                _remove_empty_folders(out, name)
            for number, name in enumerate(changed):
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                (stage / str(number)).replace(out / name)
            _write_manifest(out, hashes, kept)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
        sweep(out)
    message = "is no longer part of the site, but stays because it was changed"
    for name in kept:
        warn(Diagnostic(message, str(out / name), fix="remove it yourself"))


def _read_manifest(path: Path) -> dict[str, list[str]]:
    if not os.path.lexists(path):
        return {}
    try:
        data = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
        if msgspec.json.decode(data, type=_SiteManifestVersion).format > FORMAT:
            raise InputError(Diagnostic("was written by a newer course-judge", str(path), fix="upgrade this one"))
        files = msgspec.json.decode(data, type=_SiteManifest).files
    except (msgspec.DecodeError, UnicodeError):
        fix = "publish to an empty folder, and copy your own files there"
        raise InputError(Diagnostic("is damaged, so our files cannot be told from yours", str(path), fix=fix)) from None
    return {name: hashes for name, hashes in files.items() if stays_inside(name)}


def _write_manifest(out: Path, hashes: Mapping[str, str], earlier: Mapping[str, list[str]]) -> None:
    """Records each file's hash, beside the earlier hashes that files may still have."""
    files = dict(earlier)
    for name, new in hashes.items():
        files[name] = sorted({*earlier.get(name, ()), new})
    data = msgspec.json.encode(_SiteManifest(FORMAT, files), order="deterministic")
    update_file(out / MANIFEST, msgspec.json.format(data, indent=1) + b"\n")


def _check_free(out: Path, name: str, *, listed: bool, stale: list[str]) -> None:
    """Refuses to write a file where a link, or anything that the manifest does not list, is in the way."""
    for step in steps_to(out, name):
        if step.is_symlink():
            raise InputError(Diagnostic("is a link, where the site needs a file or folder", str(step), fix=_ELSEWHERE))
        is_last = step == out / name
        if (is_last or not step.exists()) and not os.access(step.parent, os.W_OK | os.X_OK):
            raise InputError(Diagnostic("cannot be written to", str(step.parent), fix="check its permissions"))
        if not step.exists() or (is_last and listed and step.is_file()):
            return
        if is_last or not step.is_dir():
            held = [path for path in (step, *step.rglob("*")) if not path.is_dir()]
            if not held or any(path.relative_to(out).as_posix() not in stale for path in held):
                raise InputError(Diagnostic("is in the way, and the judge did not make it", str(step), fix=_ELSEWHERE))
            return


def _remove_empty_folders(out: Path, name: str) -> None:
    with suppress(OSError):  # a folder that still holds something stays
        for folder in reversed(steps_to(out, name)[:-1]):
            folder.rmdir()
