"""The code that every student was given, which is no evidence of anything."""

from judge.grading.similarity.fingerprint import fingerprint
from judge.languages.catalog import Catalog
from judge.model.problem import Problem
from judge.model.program import SourceFile
from judge.model.text import decode

# By lexer. Java's frame is so long that, without this, two programs that add two numbers would look like copies.
_FRAMES = {
    "java": b"""class A { public static void main(String[] a) { Scanner s = new Scanner(System.in);
    BufferedReader r = new BufferedReader(new InputStreamReader(System.in)); System.out.println(a); } }"""
}


class Starter:
    """A problem's starter, and those of its attachments that are source, such as starters in further languages."""

    def __init__(self, problem: Problem, catalog: Catalog) -> None:
        paths = [path for pattern in problem.attachments for path in problem.folder.glob(pattern)]
        if problem.starter:
            paths.append(problem.folder / problem.starter)
        self._sources = [
            (decode(path.read_bytes()).encode(), language.lexer)
            for path in paths
            if path.is_file() and (language := catalog.for_file(path.name))
        ]
        self._grams: dict[str, frozenset[int]] = {}

    def grams(self, lexer: str) -> frozenset[int]:
        """What does not count in a program that this lexer reads."""
        if lexer not in self._grams:
            sources = [*self._sources, (_FRAMES.get(lexer, b""), lexer)]
            prints = (fingerprint([SourceFile("", data)], name) for data, name in sources)
            self._grams[lexer] = frozenset(gram for each in prints for gram in each.grams())
        return self._grams[lexer]
