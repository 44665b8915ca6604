import ast
from pathlib import Path

import pytest

from judge.authoring.mutations import mutations


def mutants(source):
    return [edit.apply(source.encode()).decode() for edit in mutations(source.encode())]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("y = a < b", ["y = a <= b", "y = a > b"]),
        ("y = ('é'[i])+(b)", ["y = (''[i])+(b)", "y = ('é'[i])-(b)"]),
        ("y = (a  # - b\n  not  in b)", ["y = (a  # - b\n  in b)"]),
        ("y = 0, True", ["y = 1, True", "y = -1, True", "y = 0, False"]),
        (
            "y = a and (b or c)",
            ["y = (b or c)", "y = a", "y = a or (b or c)", *(f"y = a and ({x})" for x in ("c", "b", "b and c"))],
        ),
        ("y = not a", ["y = a"]),
        ("y = range(n)", ["y = range(n + 1)", "y = range(n - 1)"]),
        ("y = sorted(a, key=f)", ["y = list(a)"]),
        ("y = a if b else c", ["y = a if True else c", "y = a if False else c"]),
        ("y += q.popleft()", ["pass", "y = q.popleft()", "y -= q.popleft()", "y += q.pop()"]),
        ("while a: break", ["while a: continue", "while a: pass"]),
        ("y = a\ny = b", ["pass\ny = b", "y = a\npass"]),
    ],
)
def test_the_faults_that_are_made(source, expected):
    assert mutants(source) == expected


def test_what_no_test_is_meant_to_guard_is_left_alone():
    source = '"Doc."\nimport a\ndef f(x: int | None) -> tuple[1]: assert x > 0\nif __name__ == "__main__": pass\n'
    assert mutants(source) == []


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[2].glob("reference/*.py")), ids=lambda path: path.stem)
def test_each_bundled_reference_has_many_distinct_mutants(path):
    source = path.read_text()
    shapes = [ast.dump(ast.parse(text)) for text in [source, *mutants(source)]]
    assert len(set(shapes)) == len(shapes) > 20
