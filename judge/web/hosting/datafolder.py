"""The folder that holds a server's key and database."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from judge.course.layout import ProblemSet
from judge.files.writing import locked, sync, update_file, write_file
from judge.model.errors import Diagnostic, InputError
from judge.service.sitefolder import refuse_publishable

NAME = ".judge-server"  # a site takes nothing from a dot folder
_OWN_FOLDER = "give --data a folder of its own"


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.database = self.path / "judge.sqlite3"
        self.key_file = self.path / "key"
        self.database_note = self.path / "database"
        self.backups = self.path / "backups"  # those that are made unasked, before an upgrade or a restore
        self._address = self.path / "address"

    @classmethod
    def of(cls, problem_set: ProblemSet, chosen: Path | None) -> "DataFolder":
        """The chosen folder or the set's own, which is made if it is new."""
        folder = cls.at(problem_set, chosen)
        folder.make()
        return folder

    @classmethod
    def at(cls, problem_set: ProblemSet, chosen: Path | None) -> "DataFolder":
        folder = cls(chosen or (problem_set.private if problem_set.read_only else problem_set.root) / NAME)
        refuse_publishable(folder.path, problem_set, "it holds students' work, so give --data a private folder")
        return folder

    def make(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(Diagnostic("is not a folder", str(self.path), fix=_OWN_FOLDER))
        with locked(self.path):
            if not self.key_file.exists():
                if any(not path.name.startswith(".") and path != self.database for path in self.path.iterdir()):
                    raise InputError(Diagnostic("holds other files", str(self.path), fix=_OWN_FOLDER))
                self.path.chmod(0o700)
                write_file(self.path / ".gitignore", "*\n")
                write_file(self.key_file, secrets.token_urlsafe(48), mode=0o600)
                sync(self.key_file, self.path)

    @property
    def key(self) -> str:
        """It signs sessions. Without it everybody has to sign in again, and nothing else is lost."""
        key = self.key_file.read_text().strip()
        if len(key) < 32:
            raise InputError(Diagnostic("is damaged", str(self.key_file), fix="put 50 random letters into it"))
        return key

    @property
    def address(self) -> str | None:
        """Where the server was last reached, for the links that `judge account` prints."""
        return self._address.read_text().strip() if self._address.exists() else None

    def remember_address(self, url: str) -> None:
        update_file(self._address, f"{url}\n".encode())

    @property
    def database_name(self) -> str | None:
        """Which database was last used, so that an empty one is never taken for it. None before the first use."""
        return (self.database_note.read_text().strip() or None) if self.database_note.exists() else None

    def remember_database(self, name: str) -> None:
        update_file(self.database_note, f"{name}\n".encode())

    @contextmanager
    def claimed(self, fix: str = "stop it first") -> Iterator[None]:
        """Keeps a second server out. The claim dies with its holder."""
        descriptor = os.open(self.key_file, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(Diagnostic("is in use by a server", str(self.path), fix=fix)) from None
            yield
        finally:
            os.close(descriptor)
