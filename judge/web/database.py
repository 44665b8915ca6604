"""Chooses the database, and brings its tables up to date."""

from django.core.management import call_command

from judge.files.writing import locked
from judge.web.datafolder import DataFolder


def connection_settings(folder: DataFolder, url: str | None) -> dict[str, object]:
    """With its own defaults, SQLite refuses many a write under load, and can lose one in a power cut."""
    options = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": folder.database, "OPTIONS": options, "CONN_MAX_AGE": None}


def migrate(folder: DataFolder) -> None:
    with locked(folder.path):
        call_command("migrate", verbosity=0, skip_checks=True)
