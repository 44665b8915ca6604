"""The program in a Jupyter notebook: its code cells in order, without the lines that only IPython understands."""

import json
import re
from typing import Any

from judge.languages.reading import lexical

_MAGIC = re.compile(r"[ \t]*(%[A-Za-z%]|![^=])")
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%writefile", "%%file", "%%prun", "%%python")


def notebook_code(text: str) -> tuple[str, str]:
    """The code, and a phrase that says what was done. Raises ValueError with a phrase that says why not."""
    try:
        notebook = json.loads(text)
        language = str(notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python"))
        cells = [_text_of(cell) for cell in _cells(notebook) if cell["cell_type"] == "code"]
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise ValueError("is not a whole Jupyter notebook") from None
    if not language.lower().startswith("python"):
        raise ValueError("is a notebook in another language than Python")
    cells = [cell for cell in cells if cell.strip()]
    if not cells:
        raise ValueError("is a notebook without code")
    plain = [_without_magics(cell) for cell in cells]
    note = "is a notebook; its code cells were joined in order"
    return "\n\n".join(plain) + "\n", note if plain == cells else f"{note}, with % and ! commands turned off"


def _cells(notebook: Any) -> Any:
    return notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]


def _text_of(cell: Any) -> str:
    text = "".join(cell["source"] if "source" in cell else cell["input"])
    return text.encode(errors="replace").decode().replace("\r\n", "\n").rstrip("\n")


def _without_magics(cell: str) -> str:
    lines = cell.split("\n")
    if cell.lstrip().startswith("%%") and not cell.lstrip().startswith(_PYTHON_CELL_MAGICS):
        return "\n".join(f"# {line}" for line in lines)
    depth, continued = 0, False
    for number, code in enumerate(lexical.code_of(cell, "python").split("\n")):
        # Inside brackets, a line may begin with the operator % in plain Python.
        if depth <= 0 and not continued and _MAGIC.match(code):
            magic = lines[number].lstrip()
            indent = lines[number].removesuffix(magic)
            lines[number] = indent + (magic[6:].lstrip() if magic.startswith("%time ") else f"pass  # {magic}")
        else:
            depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
            continued = code.endswith("\\")
    return "\n".join(lines)
