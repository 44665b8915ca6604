"""The code that every student was given, which is no evidence of anything."""

from judge.grading.similarity.fingerprint import fingerprint
from judge.languages.catalog import Catalog
from judge.model.problem import Problem
from judge.model.program import SourceFile
from judge.model.text import decode

# By lexer. Java's is so long that, without this, two programs that add two numbers would look like copies.
_BOILERPLATE = {
    "java": b"""class A { public static void main(String[] a) { Scanner s = new Scanner(System.in);
    BufferedReader r = new BufferedReader(new InputStreamReader(System.in)); System.out.println(a); } }"""
}


class Starter:
    """A problem's starter, and those of its attachments that are source, such as starters in further languages."""

    def __init__(self, problem: Problem, catalog: Catalog) -> None:
        paths = [path for pattern in problem.attachments for path in problem.folder.glob(pattern)]
        if problem.starter:
            paths.append(problem.folder / problem.starter)
        self._sources: list[tuple[bytes, str]] = []  # each with its lexer
        for path in paths:
            language = catalog.for_file(path.name)
            if language and path.is_file():
                self._sources.append((decode(path.read_bytes()).encode(), language.lexer))
        self._grams: dict[str, frozenset[int]] = {}

    def grams(self, lexer: str) -> frozenset[int]:
        """Returns the grams that do not count in a program that this lexer reads."""
        if lexer not in self._grams:
            boilerplate = (_BOILERPLATE.get(lexer, b""), lexer)
            grams: set[int] = set()
            for data, its_lexer in [*self._sources, boilerplate]:
                grams.update(fingerprint([SourceFile("", data)], its_lexer).grams())
            self._grams[lexer] = frozenset(grams)
        return self._grams[lexer]
