"""Puts a backup back. It happens wholly or not at all, and data that it replaces is kept."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.models import Model
from msgspec import Struct

from judge.files.writing import locked, sync, write_file
from judge.model.errors import Diagnostic, InputError
from judge.model.units import MIB
from judge.web.hosting import postgres, schema
from judge.web.hosting.backup import FORMAT, LENGTH_BYTES, MANIFEST, Manifest, dated, table_file, write_backup
from judge.web.hosting.database import Database, is_full
from judge.web.hosting.datafolder import DataFolder

_BATCH_BYTES = 4 * MIB
_SQLITE_FILES = ("", "-wal", "-shm")


class Restored(Struct, frozen=True):
    manifest: Manifest
    replaced: Path | None  # where the earlier data now is


class _Format(Struct):
    format: int


def restore(path: Path, folder: DataFolder, database: Database, *, replace: bool) -> Restored:
    """The tables are those of the release that made the backup, until the next start brings them up to date."""
    with _opened(path) as (archive, manifest), folder.claimed(), locked(folder.path), postgres.claimed(database):
        schema.refuse_newer(manifest.steps, str(path))
        postgres.check_encoding(database)
        replaced = None
        if _holds_data(database):
            if not replace:
                place = str(folder.path) if database.is_sqlite else database.name
                fix = "restore somewhere new, or add --replace, which first saves what is there"
                raise InputError(Diagnostic("holds a server's data", place, fix=fix))
            replaced = _save(folder, database)
        if database.is_sqlite:
            _restore_sqlite(archive, manifest, folder, replaced)
        else:
            _restore_postgres(archive, manifest)
        folder.remember_database(database.name)
        if manifest.address and not folder.address:
            folder.remember_address(manifest.address)
        write_file(folder.key_file, manifest.key, mode=0o600)  # last, since the claim is on this file
        sync(folder.key_file, folder.path)
    return Restored(manifest, replaced)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    try:
        with zipfile.ZipFile(path) as archive:
            text = archive.read(MANIFEST)
            if msgspec.json.decode(text, type=_Format).format > FORMAT:
                raise InputError(Diagnostic("was made by a newer course-judge", str(path), fix="upgrade this one"))
            manifest = msgspec.json.decode(text, type=Manifest)
            if archive.testzip() or not {*map(table_file, manifest.tables)} <= {*archive.namelist()}:
                raise zipfile.BadZipFile
            yield archive, manifest
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, msgspec.DecodeError):
        fix = "give a file that judge backup wrote; nothing was changed"
        raise InputError(Diagnostic("is damaged, or is not a backup", str(path), fix=fix)) from None


def _holds_data(database: Database) -> bool:
    try:
        return bool(schema.applied_steps())
    except DatabaseError:
        if database.is_sqlite:  # a damaged file may still hold what no backup has
            return True
        raise


def _save(folder: DataFolder, database: Database) -> Path:
    """A backup of what is there. SQLite's files may be damaged or newer, and then this is a folder to move them to."""
    path = dated(folder.backups, "before-restore")
    try:
        write_backup(path, folder, database)
    except (DatabaseError, InputError) as error:
        if is_full(error) or (not database.is_sqlite and isinstance(error, DatabaseError)):
            raise
        if not database.is_sqlite:
            message = "holds data from a newer course-judge, which this one cannot save"
            raise InputError(Diagnostic(message, database.name, fix="restore into an empty database")) from None
        return dated(folder.backups, "before-restore", "")
    return path


def _restore_sqlite(archive: zipfile.ZipFile, manifest: Manifest, folder: DataFolder, replaced: Path | None) -> None:
    """Fills a new file, which then takes the place of the old."""
    new = folder.path / ".restoring.sqlite3"
    connection.close()
    connection.settings_dict["NAME"] = new
    try:
        _remove_sqlite(new)
        schema.migrate(manifest.steps)
        with transaction.atomic():
            _fill(archive, manifest)
        with connection.cursor() as cursor:  # closing does this too, but keeps quiet about a full disk
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        connection.close()
        if replaced and not replaced.exists():
            replaced.mkdir(parents=True)
            for ending in _SQLITE_FILES:
                with suppress(FileNotFoundError):
                    Path(f"{folder.database}{ending}").rename(replaced / f"{folder.database.name}{ending}")
        _remove_sqlite(folder.database)
        new.rename(folder.database)
    finally:
        connection.close()
        connection.settings_dict["NAME"] = folder.database
        _remove_sqlite(new)


def _remove_sqlite(path: Path) -> None:
    for ending in _SQLITE_FILES:
        Path(f"{path}{ending}").unlink(missing_ok=True)


@transaction.atomic
def _restore_postgres(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    """Tables that are not ours stay."""
    if steps := schema.applied_steps():
        tables = ", ".join(map(connection.ops.quote_name, schema.models_after(steps)))
        with connection.cursor() as cursor:
            cursor.execute(f"DROP TABLE {tables}")
            cursor.executemany("DELETE FROM django_migrations WHERE app = %s AND name = %s", steps)
    schema.migrate(manifest.steps)
    _fill(archive, manifest)


def _fill(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    """By plain SQL, since saving a model may set some of its fields."""
    models, quote = schema.models_after(manifest.steps), connection.ops.quote_name
    with connection.cursor() as cursor:
        for name, model in models.items():
            columns = manifest.tables[name].columns
            stored_as = {field.attname: quote(str(field.column)) for field in model._meta.concrete_fields}
            names, blanks = ", ".join(stored_as[column] for column in columns), ", ".join(["%s"] * len(columns))
            for rows in _batches(archive, model, columns):
                cursor.executemany(f"INSERT INTO {quote(name)} ({names}) VALUES ({blanks})", rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _batches(archive: zipfile.ZipFile, model: type[Model], columns: list[str]) -> Iterator[list[list[Any]]]:
    known = {field.attname: field for field in model._meta.concrete_fields}
    fields = [known[column] for column in columns]
    rows: list[list[Any]] = []
    size = 0
    with archive.open(table_file(model._meta.db_table)) as member:
        while length := int.from_bytes(member.read(LENGTH_BYTES)):
            values = zip(fields, msgspec.msgpack.decode(member.read(length)), strict=True)
            rows.append([field.get_db_prep_save(value, connection) for field, value in values])
            size += length
            if size > _BATCH_BYTES:
                yield rows
                rows, size = [], 0
    if rows:
        yield rows
