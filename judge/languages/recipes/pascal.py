"""Pascal: a unit is found whatever the letter case of its file, as it is on the student's own machine."""

from pathlib import PurePosixPath

from judge.languages.recipes.base import Recipe


class PascalRecipe(Recipe):
    def helper_name(self, name: str) -> str:
        """Small letters are the one spelling that the compiler always tries."""
        path = PurePosixPath(name)
        return str(path.with_name(path.name.lower())) if self.language.is_source(name) else name
