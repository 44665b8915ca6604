"""The other ways to read source that is not Unicode, ranked by how its words look in each legacy encoding."""

import re
import unicodedata
from collections.abc import Callable
from itertools import pairwise

from judge.languages.language import Family
from judge.languages.reading import lexical
from judge.model.program import Program

# The commoner first. Each double-byte encoding has the first bytes of its everyday characters.
_CODECS: dict[str, range | None] = {
    "cp1252": None,
    "cp1251": None,
    "cp1250": None,
    "gbk": range(0xA1, 0xD8),
    "cp932": range(0x81, 0x99),
    "cp949": range(0xA1, 0xC9),
    "cp950": range(0xA1, 0xC7),
    **dict.fromkeys(("cp1254", "cp1253", "cp1257", "cp1255", "cp1256", "cp866", "koi8-r", "cp874", "cp850")),
    "mac-roman": None,
}
_MAX_WORDS = 200
_MAX_READINGS = 6
MAX_BYTES = 2**18  # of a program that is worth reading a dozen times


def other_readings(first: Program, data: bytes, family: Family, read: Callable[[str], Program]) -> dict[str, Program]:
    """By codec, the likeliest programs that `read` makes of `data` and that differ outside their comments."""
    readings: dict[str, Program] = {}
    seen = [_meaning(first, family)]
    for codec in _plausible_encodings(data):
        program = read(codec)
        meaning = _meaning(program, family)
        if meaning not in seen:
            seen.append(meaning)
            readings[codec] = program
        if len(readings) == _MAX_READINGS:
            break
    return readings


def _meaning(program: Program, family: Family) -> list[list[str]]:
    return [lexical.code_of(file.data.decode(), family, keep_strings=True).split() for file in program.files]


def _plausible_encodings(data: bytes) -> list[str]:
    """The codecs that can read the data, the likeliest first."""
    oddities = {}
    for codec, everyday in _CODECS.items():
        try:
            text = data.decode(codec)
        except UnicodeError:
            continue
        words = re.findall(r"[A-Za-z\x80-\U0010ffff]+", re.sub(r"[\\%][a-z]", " ", text))
        foreign = [word[:50] for word in words if not word.isascii()][:_MAX_WORDS]
        if everyday:
            letters = [letter for word in foreign for letter in word if not letter.isascii()]
            oddities[codec] = sum(letter.encode(codec, "replace")[0] not in everyday for letter in letters)
            oddities[codec] += sum(len(re.findall(r"[a-z][^A-Za-z]", word)) for word in foreign)
        else:
            oddities[codec] = sum(map(_oddities, foreign))
    return sorted(oddities, key=lambda codec: oddities[codec])


def _oddities(word: str) -> int:
    """Counts symbols, changes of alphabet, capitals after small letters, and Latin words with no plain letter."""
    alphabets = [unicodedata.name(letter, "").partition(" ")[0] for letter in word]
    count = sum(unicodedata.category(letter)[0] not in "LM" for letter in word)
    count += sum(first != second for first, second in pairwise(alphabets))
    count += sum(first.islower() and second.isupper() for first, second in pairwise(word))
    if "LATIN" in alphabets and not re.search("[A-Za-z]", word):
        count += len(word) - 1
    return count
