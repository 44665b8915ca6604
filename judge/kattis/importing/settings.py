"""A package's YAML files. Many keys take several shapes, so each is converted where it is asked for."""

import difflib
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from judge.files.yamlfile import load_untyped
from judge.kattis.importing.package import Package
from judge.model.errors import Diagnostic, InputError

_MAX_CHARACTERS = 256 * 1024
_NOTHING = ("", "~", "null")
# Keys that decide verdicts or scores, so that a misspelt one cannot just be left out.
_DECISIVE = (
    *("type", "validation", "validator_flags", "grading", "constants", "problem_format_version"),
    *("limits", "memory", "output", "time_limit", "timelimit", "output_validator_args", "output_validator_flags"),
    *("on_reject", "grader_flags", "accept_score", "reject_score", "range"),
    *("max_score", "score_aggregation", "require_pass", "scoring", "objective"),
)


class PackageSettings:
    """One mapping from a package's settings file. All its scalars are text, as typed."""

    def __init__(self, package: Package, path: str, values: dict[str, Any], prefix: str = "") -> None:
        self._package = package
        self.path = path
        self._values = {key: value for key, value in values.items() if value not in _NOTHING}
        self._prefix = prefix

    @classmethod
    def read(cls, package: Package, path: str, expand: Callable[[str], str] = str) -> "PackageSettings":
        """Reads a YAML file after `expand` has put in the constants. A missing file has no keys."""
        text = package.text(path).rstrip("\x1a") if path in package else ""
        if len(text) > _MAX_CHARACTERS:
            raise package.error(path, f"is longer than {_MAX_CHARACTERS:,} characters")
        values = load_untyped(expand(text), package.source / path) or {}
        if not isinstance(values, dict):
            raise package.error(path, "does not hold keys with values", "write 'key: value' on each line")
        return cls(package, path, values)

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def names(self) -> list[str]:
        return list(self._values)

    def error(self, key: str, message: str, fix: str = "") -> InputError:
        return InputError(Diagnostic(message, str(self._package.source / self.path), key=self._prefix + key, fix=fix))

    def text(self, key: str, default: str = "") -> str:
        value = self._values.get(key, default)
        if not isinstance(value, str):
            raise self.error(key, "expected a single value")
        return value.strip()

    def choice(self, key: str, *choices: str) -> str:
        """A value that must be one of the choices. The first is the default."""
        value = self.text(key, choices[0])
        if value not in choices:
            raise self.error(key, f"{value[:60]!r} is not supported", f"choose from {', '.join(choices)}")
        return value

    def number(self, key: str, default: float, minimum: float = 0.0) -> float:
        if key not in self:
            return default
        value = to_number(self.text(key))
        if not minimum <= value < math.inf:
            raise self.error(key, f"cannot use {self.text(key)[:60]!r}", f"write a number of {minimum:g} or more")
        return value

    def words(self, key: str) -> tuple[str, ...]:
        """A list, or a text that white space divides."""
        value = self._values.get(key, "")
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return tuple(value)
        return tuple(self.text(key).split())

    def is_section(self, key: str) -> bool:
        return isinstance(self._values.get(key), dict)

    def section(self, key: str) -> "PackageSettings":
        if key in self and not self.is_section(key):
            raise self.error(key, "expected keys with values")
        return PackageSettings(self._package, self.path, self._values.get(key, {}), f"{self._prefix}{key}.")

    def names_under(self, key: str) -> list[str]:
        """The texts under a key that holds people or sources, of any of their shapes."""
        value = self._values.get(key, [])
        items = value if isinstance(value, list) else [value]
        names = (item.get("name") if isinstance(item, dict) else item for item in items)
        return [re.sub(r"\s*<[^<>]*>", "", name).strip() for name in names if isinstance(name, str)]

    def leave_out_others(self, known: Sequence[str], place: str = "") -> None:
        """Notes the unknown keys, and refuses one that looks like a misspelling of a key that decides results."""
        others = [key for key in self._values if key not in known]
        for key in others:
            meant = _near_miss(key, known)
            if meant in _DECISIVE and meant not in self:
                raise self.error(key, "is no key of the format, and results may depend on it", f"did you mean {meant}?")
        if others:
            self._package.note(f"left out of {place or self.path}: {', '.join(self._prefix + key for key in others)}")


def _near_miss(key: str, known: Sequence[str]) -> str:
    """The known key that this one misspells, or "". It is strict, since packages hold many keys of other tools."""
    key = key.lower().replace("-", "_")
    swapped = [name for name in known if sorted(name) == sorted(key)]
    candidates = swapped + difflib.get_close_matches(key, known, n=1, cutoff=0.88)
    return candidates[0] if candidates else ""


def to_number(text: str) -> float:
    """The number in a text, or else NaN, which fails every check of a range."""
    try:
        return float(text)
    except ValueError:
        return math.nan
