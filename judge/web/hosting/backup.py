"""Writes all that a server has stored into one zip, as of one moment and without holding the server up.

The rows are stored as values, with the migrations that gave them their shape. So a backup of either database can be
restored into either, by this release or a later one.
"""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import msgspec
from django.db import connection
from django.db.models import Model
from msgspec import Struct

from judge.files.writing import replacing, sweep, sync
from judge.web.hosting import schema
from judge.web.hosting.database import Database
from judge.web.hosting.datafolder import DataFolder

FORMAT = 1
MANIFEST = "backup.json"
LENGTH_BYTES = 4  # a table's file holds each row as its length and a MessagePack array
_ROWS_AT_ONCE = 50  # one may hold 10 MiB


class Table(Struct, frozen=True):
    columns: list[str]
    rows: int


class Manifest(Struct, frozen=True, kw_only=True):
    format: int
    made: datetime
    steps: list[schema.Step]
    tables: dict[str, Table]
    key: str
    address: str | None

    @property
    def accounts(self) -> int:
        return self.tables["web_account"].rows

    @property
    def attempts(self) -> int:
        return self.tables["web_attempt"].rows


def table_file(table: str) -> str:
    return f"tables/{table}"


def dated(folder: Path, label: str, suffix: str = ".zip") -> Path:
    """A name that is not taken."""
    stem, number = f"{label}-{datetime.now(UTC):%Y%m%d-%H%M%S}", 1
    path = folder / f"{stem}{suffix}"
    while os.path.lexists(path):
        number += 1
        path = folder / f"{stem}-{number}{suffix}"
    return path


def write_backup(path: Path, folder: DataFolder, database: Database) -> Manifest:
    """When it returns, the file is whole and on disk. If it fails, there is no file."""
    with replacing(path, mode=0o600) as file:
        with _snapshot(database), zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            made, steps, tables = datetime.now(UTC), schema.applied_steps(), {}
            schema.refuse_newer(steps, str(folder.path))
            for name, model in schema.models_after(steps).items():
                with archive.open(table_file(name), "w", force_zip64=True) as member:
                    tables[name] = _write_rows(model, member)
            manifest = Manifest(
                format=FORMAT, made=made, steps=steps, tables=tables, key=folder.key, address=folder.address
            )
            archive.writestr(MANIFEST, msgspec.json.encode(manifest))
        file.flush()
        os.fsync(file.fileno())
    sync(path.parent)
    sweep(path.parent)
    return manifest


@contextmanager
def _snapshot(database: Database) -> Iterator[None]:
    """Django's own transaction would take SQLite's one lock for writing."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if database.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_rows(model: type[Model], member: IO[bytes]) -> Table:
    columns = [field.attname for field in model._meta.concrete_fields]
    count = 0
    for row in model._base_manager.order_by("pk").values_list(*columns).iterator(_ROWS_AT_ONCE):
        data = msgspec.msgpack.encode(row)
        member.write(len(data).to_bytes(LENGTH_BYTES) + data)
        count += 1
    return Table(columns, count)
