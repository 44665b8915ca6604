"""The names of pages, and the seal by which a later run knows the pages that it may remove."""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from judge.files.writing import sweep, update_file

# Pages travel to Windows and macOS, so a name has to suit those too.
_UNSAFE = re.compile(r'^$|^[. ]|[/\\<>:"|?*]|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)|~[0-9a-f]{16}$', re.IGNORECASE)
_UNSEEN = {"Cc", "Cf", "Cs", "Cn", "Zl", "Zp"}
_MAX_BYTES = 240


def page_names(ids: Collection[str]) -> dict[str, str]:
    """ID.html for an ordinary id, and for any other a safe name that no other id can have.

    Of ids that differ only in case none gets the plain name, which on some disks would open another's page.
    """
    uses = Counter(map(_folded, ids))
    return {id_: f"{id_ if uses[_folded(id_)] == 1 and _is_ordinary(id_) else _made_safe(id_)}.html" for id_ in ids}


def _folded(text: str) -> str:
    return unicodedata.normalize("NFD", text).casefold()


def _is_ordinary(text: str) -> bool:
    if _UNSAFE.search(text) or any(unicodedata.category(char) in _UNSEEN for char in text):
        return False
    return len(text.encode()) <= _MAX_BYTES


def _made_safe(text: str) -> str:
    stem = "_".join(re.findall(r"\w+", text))[:40] or "student"
    return f"{stem}~{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:16]}"


def write_page(path: Path, html: str) -> None:
    body = html.encode(errors="backslashreplace")
    update_file(path, body + _seal(path.name, body))


def remove_stale(folder: Path, keep: Collection[str]) -> None:
    """Remove our pages whose names are not in `keep`. One that a teacher edited, renamed or copied is theirs."""
    sweep(folder)
    for path in folder.glob("*.html"):
        if path.name not in keep and path.is_file():
            data = path.read_bytes()
            body = data[: -len(_seal("", b""))]
            if data == body + _seal(path.name, body):
                path.unlink(missing_ok=True)


def _seal(name: str, body: bytes) -> bytes:
    return f"<!-- course-judge {hashlib.sha256(os.fsencode(name) + body).hexdigest()[:16]} -->\n".encode()
