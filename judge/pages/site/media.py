"""Which files count as pictures and documents. The content decides as well as the name."""

import re
from xml.etree import ElementTree

PICTURES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif")
_BITMAP = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|....ftypavi", re.DOTALL)
_REMOTE = re.compile(r"""(?:url\(|@import)\s*["']?\s*(?:https?:)?//""", re.IGNORECASE)


def fault(suffix: str, data: bytes) -> str:
    """Why a picture or a PDF cannot be published, as the rest of a sentence. Empty if it can."""
    if suffix == ".svg":
        return _svg_fault(data)
    if suffix == ".pdf":
        return "" if b"%PDF-" in data[:1024] else "is not a PDF"
    return "" if _BITMAP.match(data) else "is not a picture that browsers can show"


def _svg_fault(data: bytes) -> str:
    """<img> keeps an SVG from running script or loading files, but a reader can also open it on its own."""
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        return f"is not well-formed SVG ({error})"
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        return 'does not start with <svg xmlns="http://www.w3.org/2000/svg">'
    for element in root.iter():
        tag = _local(element.tag)
        values = {_local(name): re.sub(r"\s", "", value).lower() for name, value in element.attrib.items()}
        if tag in ("script", "iframe") or any(n.startswith("on") or "javascript:" in v for n, v in values.items()):
            return "holds a script"
        loaded = values.get("src") or values.get("data") or (values.get("href", "") if tag != "a" else "")
        styles = " ".join([*values.values(), element.text or "" if tag == "style" else ""])
        if loaded.startswith(("http:", "https:", "//")) or _REMOTE.search(styles):
            return "loads a file from another host"
    return ""


def _local(name: str) -> str:
    return name.rpartition("}")[2].lower()
