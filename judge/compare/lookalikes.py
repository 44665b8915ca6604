"""Names a difference that the eye cannot see in two quoted texts."""

from __future__ import annotations

import unicodedata
from functools import partial

_composed = partial(unicodedata.normalize, "NFC")


def unseen_difference(expected: str, got: str) -> str:
    """A clause that starts with a colon, or "" if the texts are equal or plainly differ."""
    if expected == got or (expected.isascii() and got.isascii()):
        return ""
    place = next((index for index, char in enumerate(expected) if char != got[index : index + 1]), len(expected))
    if _composed(expected) == _composed(got):
        return _spellings(expected, got, place)
    if len(expected) == len(got) and expected[place + 1 :] == got[place + 1 :]:
        return _other_alphabet(expected[place], got[place])
    return ""


def _spellings(expected: str, got: str, place: int) -> str:
    while place and any(unicodedata.combining(char) for char in expected[place] + got[place]):
        place -= 1
    wanted, found = _letter(expected, place), _letter(got, place)
    return f": {_composed(wanted)} has two spellings, and should be {_spelling(wanted)}, not {_spelling(found)}"


def _letter(text: str, start: int) -> str:
    """One character, with what would be joined to it."""
    end = start + 1
    while end < len(text) and (unicodedata.combining(text[end]) or len(_composed(text[start : end + 1])) == 1):
        end += 1
    return text[start:end]


def _spelling(letter: str) -> str:
    form = "one character" if len(letter) == 1 else "a letter and a separate mark"
    return f"{form} ({' '.join(f'U+{ord(char):04X}' for char in letter)})"


def _other_alphabet(wanted: str, found: str) -> str:
    """Such as a Cyrillic letter in a Latin word, or a dash for a minus. An accent can be seen."""
    names = [unicodedata.name(char, "").lower() for char in (wanted, found)]
    is_hard_to_see = wanted.isascii() != found.isascii() and wanted.isalnum() == found.isalnum()
    if not (is_hard_to_see and all(names)) or all(name.startswith("latin") for name in names):
        return ""
    return f": it has the {names[1]} (U+{ord(found):04X}) in place of the {names[0]} (U+{ord(wanted):04X})"
