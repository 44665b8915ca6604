"""The secret, and the seeds that come from it.

The recipe is a promise: the same secret gives the same seeds in every release.
"""

import hmac
from pathlib import Path

from judge.files.writing import locked, write_file
from judge.model.errors import Diagnostic, InputError
from judge.model.text import clean


def load_secret(path: Path) -> bytes:
    """The text of the secret's file, which is made on first use."""
    if not path.exists():
        import secrets

        with locked(path.parent):
            if not path.exists():
                write_file(path, secrets.token_hex(32) + "\n", mode=0o600)
    secret = clean(path.read_bytes()).strip()
    if not secret:
        raise InputError(Diagnostic("is empty", str(path), fix="restore it, or delete it to get other hidden tests"))
    return secret


def seed_for(secret: bytes, problem: str, command: str, repeat: int) -> int:
    """A number below 2**31, so that a generator in any language can read it as an int."""
    message = "\0".join((problem, " ".join(command.split()), str(repeat)))
    return int.from_bytes(hmac.digest(secret, message.encode(), "sha256")[:4]) >> 1
