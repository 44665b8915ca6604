"""Sets Django up for one data folder. That can be done once in a process."""

import hashlib

import django
from django.conf import settings

from judge.web import settings as fixed
from judge.web.hosting.address import Address
from judge.web.hosting.database import Database
from judge.web.hosting.datafolder import DataFolder
from judge.web.hosting.upgrade import prepare_tables


def set_up(folder: DataFolder, database_url: str | None, address: Address, *, as_server: bool = False) -> Database:
    """With tables that are up to date."""
    database = Database.of(folder, database_url)
    database.refuse_if_not_moved(folder)
    configure(folder, database, address)
    with database.plain_errors():
        prepare_tables(folder, database, as_server=as_server)
    return database


def configure(folder: DataFolder, database: Database, address: Address) -> None:
    """It does not touch the database."""
    database.refuse_if_forgotten(folder)
    key = folder.key
    # Browsers do not keep the cookies of two ports apart, so each server names its own.
    tag = hashlib.sha256(f"cookie {key}".encode()).hexdigest()[:8]
    settings.configure(
        **{name: value for name, value in vars(fixed).items() if name.isupper()},
        SECRET_KEY=key,
        DATABASES={"default": dict(database.settings)},
        ALLOWED_HOSTS=[address.host, "localhost", "127.0.0.1", "[::1]"],
        CSRF_TRUSTED_ORIGINS=[address.origin],
        FORCE_SCRIPT_NAME=address.prefix or None,
        SESSION_COOKIE_NAME=f"session-{tag}",
        SESSION_COOKIE_PATH=f"{address.prefix}/",
        SESSION_COOKIE_SECURE=address.is_https,
        CSRF_COOKIE_NAME=f"csrftoken-{tag}",
        CSRF_COOKIE_PATH=f"{address.prefix}/",
        CSRF_COOKIE_SECURE=address.is_https,
    )
    django.setup()
