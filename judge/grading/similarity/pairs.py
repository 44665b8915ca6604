"""The pairs of submissions to one problem that a teacher should look at. Their order in the input changes nothing."""

from array import array
from collections import defaultdict
from collections.abc import Sequence

from judge.grading.similarity.fingerprint import fingerprint
from judge.grading.similarity.ranking import rank, thin
from judge.grading.similarity.starter import Starter
from judge.languages.catalog import Catalog
from judge.model.grades import Similar
from judge.model.intake import Submission
from judge.model.problem import Problem

_FAMILIES = {"c": "cpp"}  # a C program can be handed in as C++


def find_similar(problem: Problem, submissions: Sequence[Submission], catalog: Catalog) -> list[Similar]:
    """The most alike first. Submissions to other problems, and unreadable ones, are passed over."""
    starter = Starter(problem, catalog)
    # Each language is ranked apart, or what all Java programs hold would look rare in a class that writes Python.
    families: defaultdict[str, dict[str, array[int]]] = defaultdict(dict)
    for submission in sorted(submissions, key=lambda submission: submission.student):
        if submission.problem == problem.name and (program := submission.program):
            lexer = catalog.get(program.language).lexer
            grams = set(fingerprint(program.files, lexer).grams()) - starter.grams(lexer)
            families[_FAMILIES.get(lexer, lexer)][submission.student] = array("q", grams)

    found = []
    for programs in families.values():
        students = list(programs)
        for score, a, b in thin(rank(list(programs.values())), most=min(50 + len(students) // 10, 500)):
            found.append(Similar(problem=problem.name, students=(students[a], students[b]), score=score))
    return sorted(found, key=lambda pair: (-pair.score, pair.students))
