"""The languages of a problem set: the built-in ones, changed and extended by the set's own languages.yaml."""

from pathlib import Path

from msgspec import Struct

from judge.languages.language import Language
from judge.model.errors import Diagnostic, InputError, Warn, suggest

FILE = "languages.yaml"
BUILT_IN = Path(__file__).with_name(FILE)


class Catalog(Struct, frozen=True):
    languages: tuple[Language, ...]  # where two share a suffix, the earlier is the default

    @classmethod
    def load(cls, set_root: Path | None, warn: Warn | None = None) -> "Catalog":
        from judge.languages.catalog_file import read_languages  # the students' kit has no YAML

        return cls(read_languages(BUILT_IN, set_root, warn))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(language.name for language in self.languages)

    def get(self, name: str) -> Language:
        for language in self.languages:
            if language.name == name:
                return language
        by_title = [language.name for language in self.languages if language.title.lower() == name.lower()]
        fix = f"did you mean {by_title[0]}?" if by_title else suggest(name, self.names)
        raise InputError(Diagnostic(f"there is no language {name}", fix=fix))

    def candidates(self, filename: str) -> list[Language]:
        """Every language that a file of this name may be written in, the likeliest first."""
        found = [language for language in self.languages if language.is_source(filename)]
        return sorted(found, key=lambda language: not filename.endswith(language.suffixes))

    def for_file(self, filename: str) -> Language | None:
        return next(iter(self.candidates(filename)), None)
