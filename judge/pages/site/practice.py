"""Decides whether a problem's page gets the editor, and what that starts with."""

from collections.abc import Mapping

from judge.languages.catalog import Catalog
from judge.model.problem import Problem
from judge.model.text import decode
from judge.pages.site.content import ShownPractice

_MAX_EXAMPLE_BYTES = 2000


def takes_python(problem: Problem, catalog: Catalog) -> bool:
    names = (problem.library_language,) if problem.library else problem.allowed_languages
    return not names or any(catalog.get(name).family == "python" for name in names)


def shown_practice(problem: Problem, worker: str, starter: Mapping[str, bytes], example: bytes) -> ShownPractice | None:
    """The editor holds one file, so a starter of several Python files gets none. `example` is an input or a call."""
    own = [data for name, data in starter.items() if name.endswith(".py")]
    if len(own) > 1:
        return None
    return ShownPractice(
        worker=worker,
        file_name=f"{problem.library or problem.name}.py",
        starter=decode(own[0]) if own else "",
        example=decode(example) if len(example) <= _MAX_EXAMPLE_BYTES else "",
        lacks_setup=problem.gives_arguments_or_files,
    )
