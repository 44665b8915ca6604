"""What PostgreSQL needs beyond SQLite, where the claim on the data folder is enough.

Any machine may reach it, so the claim is an advisory lock too. Each connection of a running server shares that lock,
which therefore outlasts a restart of the database, and dies with the server.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import DatabaseError, InterfaceError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

from judge.model.errors import Diagnostic, InputError
from judge.web.hosting.database import Database

_LOCK = int.from_bytes(b"judge")
_PATIENCE_SECONDS = 2  # for the connections of a server that has just ended
_FOR_A_SERVER = f"""
    SELECT pg_advisory_lock_shared({_LOCK}),
        -- so that the lock of a machine that has crashed is soon free
        set_config('tcp_keepalives_idle', '20', false),
        set_config('tcp_keepalives_interval', '5', false),
        set_config('tcp_keepalives_count', '4', false),
        -- an attempt is on disk before it is acknowledged
        CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', false) END
"""


def check_encoding(database: Database) -> None:
    if not database.is_sqlite and (encoding := _value("SHOW server_encoding")) != "UTF8":
        message = f"has the encoding {encoding}, which cannot hold every name"
        raise InputError(Diagnostic(message, database.name, fix="make it with: createdb -E UTF8 -T template0"))


@contextmanager
def claimed(database: Database, fix: str = "stop it first") -> Iterator[None]:
    """Keeps servers out, or raises InputError if one is running."""
    if database.is_sqlite:
        yield
        return
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not _value(f"SELECT pg_try_advisory_lock({_LOCK})"):
        if time.monotonic() > deadline:
            raise InputError(Diagnostic("is in use by a server", database.name, fix=fix))
        time.sleep(0.1)
    try:
        yield
    finally:
        with suppress(DatabaseError, InterfaceError):  # a broken connection has let go
            _value(f"SELECT pg_advisory_unlock({_LOCK})")


def hold_as_server(database: Database) -> None:
    """From now on, and for as long as this process lives."""
    if not database.is_sqlite:
        connection_created.connect(_join)
        _value(_FOR_A_SERVER)


def _join(connection: BaseDatabaseWrapper, **_: object) -> None:
    with connection.cursor() as cursor:
        cursor.execute(_FOR_A_SERVER)


def _value(query: str) -> object:
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]
