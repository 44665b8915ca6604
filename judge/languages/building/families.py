"""Which recipe builds each family of languages."""

from judge.languages.building.recipe import BuildRecipe, JavaScriptRecipe
from judge.languages.language import Family


def recipe_class(family: Family) -> type[BuildRecipe]:
    """Imports the family's recipe on demand, to keep the start of every command short."""
    if family == "python":
        from judge.languages.building.python import PythonRecipe

        return PythonRecipe
    if family == "c":
        from judge.languages.building.c import CRecipe

        return CRecipe
    if family == "java":
        from judge.languages.building.java import JavaRecipe

        return JavaRecipe
    if family == "pascal":
        from judge.languages.building.pascal import PascalRecipe

        return PascalRecipe
    return JavaScriptRecipe if family == "javascript" else BuildRecipe
