"""Gathers the files that a site needs to run Python. They are the same for every problem, whose kit is its download."""

import json
from pathlib import Path

from msgspec import Struct

from judge.files.cache import Cache, content_hash
from judge.practice.browser.pyodide import VERSION, pyodide_files

_HERE = Path(__file__).resolve().parent
_FOLDER = "practice"


class Runtime(Struct, frozen=True):
    worker: str  # the path of the Worker's script
    files: dict[str, bytes]  # by their paths in the site


def runtime(cache: Cache, pyodide_copy: Path | None) -> Runtime:
    """Names change with the contents, so that no browser mixes what it has kept with what is new."""
    pyodide = f"pyodide-{VERSION}"
    sources = {
        path.relative_to(_HERE).as_posix(): path.read_text("utf-8")
        for path in (_HERE / "__init__.py", *sorted(_HERE.glob("inside/*.py")))
    }
    settings = f"const PYODIDE = {json.dumps(f'./{pyodide}/')};\nconst SOURCES = {json.dumps(sources)};\n"
    script = settings.encode() + (_HERE / "fork.js").read_bytes() + (_HERE / "worker.js").read_bytes()
    worker = f"{_FOLDER}/worker-{content_hash(script)[:12]}.js"
    files = {f"{_FOLDER}/{pyodide}/{name}": data for name, data in pyodide_files(cache, pyodide_copy).items()}
    return Runtime(worker, files | {worker: script})
