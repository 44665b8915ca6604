"""HTML inside Markdown. Nothing passes through as it was typed: known tags are written anew, and the rest is text.

So a statement cannot run script or load a file, and `vector<int>` shows as its author meant it.
"""

import re
from collections.abc import Callable
from html import escape, unescape

_VOID = {"br", "col", "hr", "img", "wbr"}
_END_OPTIONAL = {"dd", "dt", "li", "td", "th", "tr", "tbody", "thead", "tfoot"}
_PAIRED = set(
    "a abbr b blockquote caption center cite code colgroup del details dfn div dl em figcaption figure h2 h3 h4 h5 "  # noqa: SIM905
    "h6 i ins kbd mark ol p pre q rp rt ruby s samp small span strong sub summary sup table tt u ul var".split()
)
_ATTRIBUTES = set("align alt colspan dir height id lang open rowspan scope span start title width".split())  # noqa: SIM905
_ADDRESSES = {"a": "href", "img": "src"}
_ACTIVE = {"audio", "embed", "form", "iframe", "link", "object", "script", "style", "svg", "video"}

_ATTRIBUTE = re.compile(r"""\s+([^\s"'<>/=]+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s"'<>]+))?""")
_MARKUP = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(?P<end>/?)(?P<tag>[a-z][a-z0-9]*)(?P<attributes>(?:{_ATTRIBUTE.pattern})*+)\s*/?>",
    re.DOTALL | re.IGNORECASE,
)


class RawHtml:
    """Cleans the pieces of HTML of one text, in order. Lines count from the start of the text."""

    def __init__(self, text: str, address: Callable[[str, str, int], str]) -> None:
        """`address(tag, url, line)` gives the address in the site for a link or an image, or nothing."""
        self.ids: set[str] = set()
        self.active: list[tuple[str, int]] = []  # tags that would have run or loaded something, with their lines
        self._address = address
        self._closed = {tag.lower() for tag in re.findall(r"</(\w+)", text)}
        self._open: list[str] = []

    def clean(self, html: str, line: int) -> str:
        parts, done = [], 0
        for match in _MARKUP.finditer(html):
            parts.append(escape(unescape(html[done : match.start()])))
            line += html.count("\n", done, match.start())
            if match["tag"]:  # comments are the teacher's notes, and are dropped
                tag = match["tag"].lower()
                written = self._end(tag) if match["end"] else self._start(tag, match["attributes"], line)
                parts.append(written or escape(match[0]))
            line += match[0].count("\n")
            done = match.end()
        return "".join(parts) + escape(unescape(html[done:]))

    def finish(self) -> str:
        """End tags for what is still open, so that it does not swallow the rest of the page."""
        return self._close_from(0)

    def _start(self, tag: str, attributes: str, line: int) -> str:
        if tag in _ACTIVE:
            self.active.append((tag, line))
        given = {name.lower(): value for name, value in _ATTRIBUTE.findall(attributes)}
        # "a<b and c>d", and "<a> <b>" as placeholders, are not meant as tags.
        is_known = tag in _VOID or tag in _END_OPTIONAL or (tag in _PAIRED and tag in self._closed)
        if not is_known or any(not value and name not in _ATTRIBUTES for name, value in given.items()):
            return ""
        values = {name: unescape(value[1:-1] if value[:1] in "\"'" else value) for name, value in given.items()}
        if tag not in _VOID:
            self._open.append(tag)
        written = "".join(f' {name}="{escape(value)}"' for name, value in self._kept(tag, values, line).items())
        return ('<div class="scroll" tabindex="0">' if tag == "table" else "") + f"<{tag}{written}>"

    def _kept(self, tag: str, values: dict[str, str], line: int) -> dict[str, str]:
        kept = {name: value for name, value in values.items() if name in _ATTRIBUTES}
        if tag == "a" and "name" in values:
            kept.setdefault("id", values["name"])
        if "id" in kept:
            self.ids.add(kept["id"])
        if (name := _ADDRESSES.get(tag, "")) in values:
            if address := self._address(tag, values[name].strip(), line):
                kept[name] = address
            else:
                kept.pop("title", None)  # it tells of the target
        defaults = {"img": {"class": "picture", "alt": ""}, "pre": {"tabindex": "0"}}
        return defaults.get(tag, {}) | kept

    def _end(self, tag: str) -> str:
        """Closes the innermost open element of this name. Empty if there is none."""
        for depth in reversed(range(len(self._open))):
            if self._open[depth] == tag:
                return self._close_from(depth)
        return ""

    def _close_from(self, depth: int) -> str:
        closed = self._open[depth:]
        del self._open[depth:]
        return "".join("</table></div>" if name == "table" else f"</{name}>" for name in reversed(closed))
