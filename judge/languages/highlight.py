"""Source text as HTML for a <pre> element. No character is added or lost, and no element spans two lines."""

from collections.abc import Iterable
from functools import cache
from html import escape
from itertools import groupby

from markupsafe import Markup
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token, _TokenType
from pygments.util import ClassNotFound

MAX_CHARACTERS = 100_000  # longer text stays plain, because lexers are slow

# The first match wins. style.css gives each class its colour.
_CLASSES = (
    (Token.Comment.Preproc, "k"),
    (Token.Comment.PreprocFile, "s"),
    (Token.Comment, "c"),
    (Token.Keyword, "k"),
    (Token.Operator.Word, "k"),
    (Token.Name.Tag, "k"),
    (Token.Generic.Deleted, "k"),
    (Token.String, "s"),
    (Token.Generic.Inserted, "s"),
    (Token.Number, "n"),
    (Token.Name.Builtin, "n"),
    (Token.Name.Function, "f"),
    (Token.Name.Class, "f"),
    (Token.Name.Decorator, "f"),
)


def highlight(text: str, lexer: str) -> Markup:
    """`lexer` is a Pygments alias. With an unknown one, the text is only escaped."""
    found = _lexer(lexer) if len(text) <= MAX_CHARACTERS else None
    tokens = [(kind, part) for _, kind, part in found.get_tokens_unprocessed(text + "\n")] if found else []
    if "".join(part for _, part in tokens) != text + "\n":
        return Markup(escape(text, quote=False))
    return mark_up(tokens)[:-1]


def mark_up(tokens: Iterable[tuple[_TokenType, str]]) -> Markup:
    """The same for text that a lexer has already cut into tokens."""
    html = []
    for name, run in groupby(tokens, key=lambda token: _class(token[0])):
        lines = escape("".join(part for _, part in run), quote=False).split("\n")
        html.append("\n".join(f'<span class="{name}">{line}</span>' if name and line else line for line in lines))
    return Markup("".join(html))


@cache
def _lexer(alias: str) -> Lexer | None:
    try:
        return get_lexer_by_name(alias) if alias else None
    except ClassNotFound:
        return None


@cache
def _class(kind: _TokenType) -> str:
    return next((name for parent, name in _CLASSES if kind[: len(parent)] == parent), "")
