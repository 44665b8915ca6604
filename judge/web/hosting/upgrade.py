"""Makes a database's tables or brings them up to date, unless that could harm its data or hide it."""

import logging
from contextlib import ExitStack

from judge.files.writing import locked
from judge.model.errors import Diagnostic, InputError
from judge.web.hosting import postgres, schema
from judge.web.hosting.backup import dated, write_backup
from judge.web.hosting.database import Database
from judge.web.hosting.datafolder import DataFolder

log = logging.getLogger("judge")

_RESTART = "that is of an older course-judge than this one, so restart it first"


def prepare_tables(folder: DataFolder, database: Database, *, as_server: bool) -> None:
    """A server has claimed its folder already. Any other command claims it only in order to upgrade."""
    with locked(folder.path), ExitStack() as claims:
        postgres.check_encoding(database)
        if as_server:
            claims.enter_context(postgres.claimed(database))
            postgres.hold_as_server(database)
        steps = schema.applied_steps()
        schema.refuse_newer(steps, str(folder.path) if database.is_sqlite else database.name)
        if not steps:
            _refuse_if_lost(folder, database)
        if not schema.is_up_to_date():
            if steps and not as_server:
                claims.enter_context(folder.claimed(_RESTART))
                claims.enter_context(postgres.claimed(database, _RESTART))
            if schema.has_tables(steps):
                path = dated(folder.backups, "before-upgrade")
                write_backup(path, folder, database)
                log.warning("upgrading the database, after a backup to %s", path)
            schema.migrate()
        folder.remember_database(database.name)


def _refuse_if_lost(folder: DataFolder, database: Database) -> None:
    if folder.database_name:
        now = folder.database.name if database.is_sqlite else database.name
        message = f"has kept its data in {folder.database_name}, but {now} holds none"
        fix = f"bring it back, as with judge restore, or remove {folder.database_note} to start afresh"
        raise InputError(Diagnostic(message, str(folder.path), fix=fix))
