"""Fetches Pyodide, which is CPython for browsers. It is pinned, since fork.js depends on its insides."""

import io
import os
import shutil
import subprocess
import tarfile
import tempfile
import urllib.request
from http.client import HTTPException
from pathlib import Path

from judge.files.cache import Cache, content_hash
from judge.model.errors import Diagnostic, InputError, JudgeError

VERSION = "314.0.8"
ARCHIVE = f"pyodide-{VERSION}.tgz"  # npm's package
SHA256 = "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
# By their names in the site. Many web servers do not know .mjs, and a browser runs no module of an unknown type.
_FILES = {
    "pyodide.js": "pyodide.mjs",
    "pyodide.asm.js": "pyodide.asm.mjs",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "python_stdlib.zip": "python_stdlib.zip",
    "pyodide-lock.json": "pyodide-lock.json",
}
_NOTICE = f"""These files are Pyodide {VERSION}, unchanged but for their names.
Pyodide is under the Mozilla Public License 2.0: https://www.mozilla.org/MPL/2.0/
It contains Python, which is under the PSF License: https://docs.python.org/3/license.html
Its source is at https://github.com/pyodide/pyodide
"""
_USUAL_REGISTRY = "https://registry.npmjs.org"
_PATIENCE_SECONDS = 180
_HOW_TO_COPY = f"`npm pack pyodide@{VERSION}` makes {ARCHIVE}"


def pyodide_files(cache: Cache, copy: Path | None) -> dict[str, bytes]:
    """What a browser needs of it, by name. `copy` is a local copy of the archive, which is then not fetched."""
    files = {"NOTICE.txt": _NOTICE.encode()}
    with tarfile.open(fileobj=io.BytesIO(_read_copy(copy) if copy else cached_archive(cache))) as archive:
        for name, packed in _FILES.items():
            member = archive.extractfile(f"package/{packed}")
            assert member is not None  # the hash vouches for it
            files[name] = member.read()
    return files


def cached_archive(cache: Cache) -> bytes:
    if cache.has_blob(SHA256):
        return cache.blob(SHA256)
    npm = shutil.which("npm")
    data = _pack(npm) if npm else _download()
    if content_hash(data) != SHA256:
        raise _not_fetched("what the registry sent has the wrong SHA-256")
    cache.put_blob(data)
    return data


def _read_copy(path: Path) -> bytes:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(Diagnostic(f"cannot be read ({error.strerror})", str(path), fix=_HOW_TO_COPY)) from None
    if content_hash(data) != SHA256:
        raise InputError(Diagnostic(f"is not Pyodide {VERSION}, by its SHA-256", str(path), fix=_HOW_TO_COPY))
    return data


def _pack(npm: str) -> bytes:
    """npm knows its own registry, proxy and sign-in."""
    command = [npm, "pack", f"pyodide@{VERSION}", "--ignore-scripts", "--prefer-offline", "--fetch-retries=0"]
    with tempfile.TemporaryDirectory() as folder:
        try:
            subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=_PATIENCE_SECONDS, check=True)
            return Path(folder, ARCHIVE).read_bytes()
        except subprocess.CalledProcessError as error:
            lines = error.stderr.decode(errors="replace").splitlines()
            raise _not_fetched(next((line for line in lines if "error" in line.lower()), "npm failed")) from None
        except (OSError, subprocess.TimeoutExpired) as error:
            raise _not_fetched(str(error)) from None


def _download() -> bytes:
    registry = os.environ.get("npm_config_registry") or os.environ.get("NPM_CONFIG_REGISTRY") or _USUAL_REGISTRY  # noqa: SIM112
    try:
        with urllib.request.urlopen(f"{registry.rstrip('/')}/pyodide/-/{ARCHIVE}", timeout=_PATIENCE_SECONDS) as answer:
            return bytes(answer.read())
    except (OSError, HTTPException, ValueError) as error:
        raise _not_fetched(str(error)) from None


def _not_fetched(reason: str) -> JudgeError:
    return JudgeError(
        f"`practice: true` needs Pyodide, which cannot be fetched ({reason}); "
        f"on a machine with a network {_HOW_TO_COPY}, which --pyodide or JUDGE_PYODIDE can name"
    )
