"""Source text as HTML for a <pre> element. No character is added or lost, and no element spans two lines."""

from collections.abc import Iterable
from functools import cache
from html import escape
from itertools import groupby

from markupsafe import Markup
from pygments.token import Token, _TokenType

from judge.languages.lexer_process import find_lexer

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
    """Highlights text with the lexer that has this Pygments alias. With an unknown alias, the text is only escaped."""
    if len(text) <= MAX_CHARACTERS:
        ended = text + "\n"  # lexers expect a final line end
        tokens = [(kind, part) for _, kind, part in find_lexer(lexer).get_tokens_unprocessed(ended)]
        if "".join(part for _, part in tokens) == ended:
            return mark_up(tokens)[:-1]
    return Markup(escape(text, quote=False))


def mark_up(tokens: Iterable[tuple[_TokenType, str]]) -> Markup:
    """Highlights text that a lexer has already cut into tokens."""
    html = []
    for name, run in groupby(tokens, key=lambda token: _css_class(token[0])):
        lines = escape("".join(part for _, part in run), quote=False).split("\n")
        html.append("\n".join(f'<span class="{name}">{line}</span>' if name and line else line for line in lines))
    return Markup("".join(html))


@cache
def _css_class(kind: _TokenType) -> str:
    for parent, name in _CLASSES:
        if kind[: len(parent)] == parent:
            return name
    return ""
