"""What every student was given, which is no evidence of anything."""

from judge.grading.similarity import ordinary
from judge.grading.similarity.fingerprint import fingerprint
from judge.grading.similarity.traits import traits, traits_of_prose
from judge.languages.catalog import Catalog
from judge.model.problem import Problem
from judge.model.program import SourceFile
from judge.model.text import decode


class Starter:
    """A problem's statement and starter, and those of its attachments that are source."""

    def __init__(self, problem: Problem, catalog: Catalog) -> None:
        paths = [path for pattern in problem.attachments for path in problem.folder.glob(pattern)]
        if problem.starter:
            paths.append(problem.folder / problem.starter)
        self._sources: list[tuple[bytes, str]] = []  # each with its lexer
        for path in paths:
            language = catalog.for_file(path.name)
            if language and path.is_file():
                self._sources.append((decode(path.read_bytes()).encode(), language.lexer))
        statement = problem.folder / "statement.md"
        stated = decode(statement.read_bytes()) if statement.is_file() else ""
        self._prose = "\n".join([ordinary.EDITOR_COMMENTS, problem.name, problem.title, stated])
        self._given: dict[str, tuple[frozenset[int], frozenset[int]]] = {}  # grams and traits, by lexer

    def grams(self, lexer: str) -> frozenset[int]:
        """Returns the grams that do not count in a program that this lexer reads."""
        return self._given_in(lexer)[0]

    def traits(self, lexer: str) -> frozenset[int]:
        """Returns the traits that do not count in a program that this lexer reads."""
        return self._given_in(lexer)[1]

    def _given_in(self, lexer: str) -> tuple[frozenset[int], frozenset[int]]:
        if lexer not in self._given:
            boilerplate = (ordinary.BOILERPLATE.get(lexer, b""), lexer)
            given_grams: set[int] = set()
            given_traits = traits_of_prose(self._prose)
            for data, its_lexer in [*self._sources, boilerplate]:
                files = [SourceFile("", data)]
                words = fingerprint(files, its_lexer)
                given_grams.update(words.grams())
                given_traits.update(traits(files, its_lexer, words))
            self._given[lexer] = frozenset(given_grams), frozenset(given_traits)
        return self._given[lexer]
