"""Tells code from comments and strings, well enough to look for names in it. It never decides a verdict.

Every pattern accepts a token that is never closed, so that no input makes the search start over: time stays linear.
"""

import re
from collections.abc import Iterator

from judge.languages.language import Family

_SLASHES = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_DOUBLE = r'"(?:[^"\\\n]|\\.)*+"?'
_SINGLE = r"'(?:[^'\\\n]|\\.)*+'?"
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,9})'"  # neither 1'000'000 nor Rust's 'a opens a string
_TRIPLE = r'"""(?:[^"\\]|\\.|"(?!""))*+(?:""")?'
_COMMENTS_AND_STRINGS: dict[Family, tuple[str, ...]] = {
    "python": (r"#[^\n]*", _TRIPLE, _TRIPLE.replace('"', "'"), _DOUBLE, _SINGLE),
    "c": (_SLASHES, r'R"(?P<tag>\w{0,16})\(.*?(?:\)(?P=tag)"|\Z)', _DOUBLE, _CHARACTER),
    "java": (_SLASHES, _TRIPLE, _DOUBLE, _CHARACTER),
    "pascal": (r"//[^\n]*|\{[^}]*\}?|\(\*.*?(?:\*\)|\Z)", r"'[^'\n]*'?"),
    "javascript": (_SLASHES, _DOUBLE, _SINGLE, r"`(?:[^`\\]|\\.)*+`?"),
    "rust": (_SLASHES, r'\br(?P<tag>#{0,9})".*?(?:"(?P=tag)|\Z)', r'"(?:[^"\\]|\\.)*+"?', _CHARACTER),
    "other": (r"(?://|#)[^\n]*", _DOUBLE, _SINGLE),
}


def _pattern(family: Family) -> re.Pattern[str]:
    comment, *strings = _COMMENTS_AND_STRINGS[family]
    return re.compile(f"(?P<comment>{comment})|(?P<string>{'|'.join(strings)})", re.DOTALL)


def tokens(text: str, family: Family, kind: str) -> Iterator[re.Match[str]]:
    """Each "comment" or each "string", with its delimiters."""
    return (match for match in _pattern(family).finditer(text) if match[kind])


def is_unclosed(string: str) -> bool:
    if string[0] in "Rr":
        return not string.rstrip("#").endswith('"')
    quote = string[:3] if string.startswith(('"""', "'''")) else string[0]
    body = string[len(quote) :]
    return not (body if body == "\\'" else re.sub(r"(?s)\\.", " ", body)).endswith(quote)


def code_of(text: str, family: Family, *, keep_strings: bool = False) -> str:
    """The text with spaces in place of comments and strings. Every character keeps its line and column."""

    def blank(match: re.Match[str]) -> str:
        if keep_strings and match["string"]:
            return match[0]
        return "\n".join(" " * len(line) for line in match[0].split("\n"))

    return _pattern(family).sub(blank, text)
