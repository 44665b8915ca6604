"""Words for what goes wrong in YAML that people type: syntax errors, and text that YAML drops without an error."""

import re
from pathlib import Path

import yaml

from judge.model.errors import Diagnostic

_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")  # as YAML counts lines
# People set a comment off with spaces. "Test #3", "add #include" and "the # of items" are one sentence.
_NO_COMMENT = re.compile(r" #[^\s#]| +#[0-9]| # (?:[0-9]|of )")
_TAG_OR_ANCHOR = re.compile(r"!(?!!)\S*|&\S+")


class TypedText:
    """A file's text, which knows what stands around each value."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = [*_LINE_BREAK.split(text), ""]

    def dropped(self, node: yaml.ScalarNode) -> str:
        """What YAML left out of a text without quotes, though it looks like part of it, and why. Mostly empty."""
        if node.style or node.start_mark is None or node.end_mark is None:
            return ""
        after = self._lines[node.end_mark.line][node.end_mark.column :]
        if _NO_COMMENT.match(after):
            return f"YAML takes {after.strip()[:60]!r} for a comment"
        start = _TAG_OR_ANCHOR.match(self._lines[node.start_mark.line], node.start_mark.column)
        if start and f"*{start[0][1:]}" not in self._text:
            return f"YAML takes {start[0][:60]!r} for a label"
        return ""


def syntax_error(path: Path, text: str, error: yaml.YAMLError) -> Diagnostic:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return Diagnostic(f"is not valid YAML ({str(error).splitlines()[0]})", str(path), fix="save it as plain text")
    lines = text.split("\n")
    number = min(error.problem_mark.line, len(lines) - 1)
    if "\t" in lines[number]:
        fix = "indent with spaces, not tabs"
    elif lines[number].startswith("```"):
        fix = "remove the lines of backticks that were pasted with the text"
    elif odd := re.search(r"[\xa0\u2000-\u200b\u3000]", "".join(lines[max(0, number - 1) : number + 1])):
        fix = f"replace the invisible character U+{ord(odd[0]):04X}, here or just above, with a plain space"
    else:
        fix = "check the indentation, brackets and quotes here and just above; put text that holds ': ' in quotes"
    return Diagnostic(f"is not valid YAML ({error.problem})", str(path), number + 1, fix=fix)
