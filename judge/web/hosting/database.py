"""Which database a server uses, SQLite in its data folder or PostgreSQL, and how to reach it.

The URL may hold a password, so no message quotes it, nor anything that was said about its spelling.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError, InterfaceError, connection
from msgspec import Struct

from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.web.hosting.datafolder import DataFolder

SQLITE = "SQLite"

# With its own defaults, SQLite refuses many a write under load, and can lose one in a power cut.
_SQLITE_OPTIONS = {
    "transaction_mode": "IMMEDIATE",
    "timeout": 20,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
}
# Without these, a request waits for many minutes on a database that has vanished. The URL may set others.
_POSTGRES_OPTIONS = {
    "application_name": "course-judge",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
}
_POSTGRES_PARTS = {"dbname": "NAME", "user": "USER", "password": "PASSWORD", "host": "HOST", "port": "PORT"}


class Database(Struct, frozen=True, kw_only=True):
    name: str  # SQLITE, or the URL without its password and options
    settings: dict[str, object]  # Django's

    @classmethod
    def of(cls, folder: DataFolder, url: str | None) -> "Database":
        if not url:
            engine = {"ENGINE": "django.db.backends.sqlite3", "NAME": folder.database, "OPTIONS": _SQLITE_OPTIONS}
            return cls(name=SQLITE, settings={**engine, "CONN_MAX_AGE": None})
        given = _read_url(url.strip())
        parts = {ours: given.pop(theirs, "") for theirs, ours in _POSTGRES_PARTS.items()}
        user, port = parts["USER"] and f"{parts['USER']}@", parts["PORT"] and f":{parts['PORT']}"
        host = f"[{parts['HOST']}]" if ":" in parts["HOST"] else parts["HOST"].replace("/", "%2F")
        engine = {"ENGINE": "django.db.backends.postgresql", "OPTIONS": _POSTGRES_OPTIONS | given}
        settings = {**engine, **parts, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
        return cls(name=f"postgresql://{user}{host}{port}/{parts['NAME']}", settings=settings)

    def __repr__(self) -> str:
        return self.name

    @property
    def is_sqlite(self) -> bool:
        return self.name == SQLITE

    def refuse_if_forgotten(self, folder: DataFolder) -> None:
        if self.is_sqlite and folder.database_name not in (None, SQLITE):
            message = f"keeps its data in {folder.database_name}"
            raise InputError(Diagnostic(message, str(folder.path), fix="give --database, or set JUDGE_DATABASE"))

    def refuse_if_not_moved(self, folder: DataFolder) -> None:
        if not self.is_sqlite and folder.database_name == SQLITE:
            fix = "leave out --database, or move the data: judge backup FILE, then judge restore FILE --database URL"
            raise InputError(Diagnostic("keeps its data in SQLite", str(folder.path), fix=fix))

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        """For a command, which cannot go on without its database."""
        try:
            yield
        except (DatabaseError, InterfaceError) as error:
            cause, place = " ".join(str(error).split()), str(self.settings["NAME"]) if self.is_sqlite else self.name
            if is_full(error):
                raise JudgeError(f"{place}: the disk is full; free some space") from None
            fix = (
                "if it is damaged, see judge restore" if self.is_sqlite else "check --database, and that it is running"
            )
            raise InputError(Diagnostic(f"cannot be used ({cause})", place, fix=fix)) from None


def is_full(error: BaseException) -> bool:
    """Whether the database has failed for lack of space."""
    is_sqlite_full = getattr(error.__cause__, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
    return is_sqlite_full or getattr(error.__cause__, "sqlstate", "") == "53100"


def spare_connection() -> None:
    """Gives up this thread's connection until its next query. PostgreSQL takes only 100, unless it is told more."""
    if connection.vendor == "postgresql":
        connection.close()


def _read_url(url: str) -> dict[str, str]:
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        fix = "install the extra: pip install '.[server,postgres]' in a clone of course-judge"
        raise InputError(Diagnostic("--database needs psycopg", fix=fix)) from None
    try:
        given = {key: str(value) for key, value in conninfo_to_dict(url).items()}
    except (ProgrammingError, UnicodeError):
        given = {}
    # A password with a bare @ or / is read as part of the place, which messages do quote.
    is_misread = "@" in given.get("host", "") + given.get("dbname", "") or given.get("port", "").strip("0123456789,")
    if is_misread or not given.get("dbname") or not url.startswith(("postgresql://", "postgres://")):
        fix = "write postgresql://USER:PASSWORD@HOST/NAME, with %40, %2F and %25 for a password's @, / and %"
        raise InputError(Diagnostic("is not the URL of a PostgreSQL database", key="--database", fix=fix))
    return given
