"""The folder that holds a server's key and database."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from judge.course.layout import ProblemSet
from judge.files.writing import locked, update_file, write_file
from judge.model.errors import Diagnostic, InputError
from judge.service.sitefolder import refuse_publishable

NAME = ".judge-server"  # a site takes nothing from a dot folder
_OWN_FOLDER = "give --data a folder of its own"


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.database = self.path / "judge.sqlite3"
        self.key_file = self.path / "key"
        self._address = self.path / "address"

    @classmethod
    def of(cls, problem_set: ProblemSet, chosen: Path | None) -> "DataFolder":
        """The chosen folder or the set's own, which is made if it is new."""
        folder = cls(chosen or (problem_set.private if problem_set.read_only else problem_set.root) / NAME)
        refuse_publishable(folder.path, problem_set, "it holds students' work, so give --data a private folder")
        folder.make()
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

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keeps a second server out. The claim dies with its holder."""
        descriptor = os.open(self.key_file, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(Diagnostic("is in use by a server", str(self.path), fix="stop it first")) from None
            yield
        finally:
            os.close(descriptor)
