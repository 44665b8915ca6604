"""Finds what may work on a student's computer and fail on the judge, so that a pass here would promise too much."""

import ast
import builtins
import io
import re
import sys
import tokenize
from collections.abc import Iterator

from judge.languages.language import Language
from judge.languages.reading import lexical
from judge.model.program import Program
from judge.practice.student.problem import KitProblem

_SANDBOX = "the judge lets no program start another or use the network"
_LINUX = "the judge does not run Windows"
_IMPORT = r"(?m)^[ \t]*(?:import[ \t]+(?:[\w.]+[ \t]*,[ \t]*)*|from[ \t]+)"
_REFUSED = {
    "python": {
        rf"{_IMPORT}(subprocess|multiprocessing|socket|urllib\.request|http\.client)\b": _SANDBOX,
        r"\b(os\.fork|os\.popen|ProcessPoolExecutor)\(": _SANDBOX,
        rf"{_IMPORT}(msvcrt|winsound|winreg)\b": _LINUX,
    },
    "c": {
        r"(?<![\w.>])(fork|popen)\s*\(": _SANDBOX,
        r"#\s*include\s*<((?i:windows|conio|direct|io)\.h)>": _LINUX,
        r"\b(scanf_s|gets_s|strcpy_s|strrev|__int64)\b": _LINUX,
    },
    "java": {r"\b(ProcessBuilder|getRuntime\(\)\.exec|java\.net\.(?:Socket|http))\b": _SANDBOX},
    "javascript": {r"\b(execSync|spawnSync|execFileSync)\(": _SANDBOX},
    "rust": {r"\b(process::Command|std::net)\b": _SANDBOX},
}


def doubt(program: Program, language: Language, problem: KitProblem) -> str:
    """A sentence about the first such thing, or nothing."""
    for file in program.files:
        if language.is_code(file.name):
            for line, what in _doubts(file.data.decode(errors="replace"), language, problem):
                return f"Line {line} of {file.name} {what}."
    return ""


def _doubts(text: str, language: Language, problem: KitProblem) -> Iterator[tuple[int, str]]:
    code = lexical.code_of(text, language.family)
    for pattern, reason in _REFUSED.get(language.family, {}).items():
        if found := re.search(pattern, code):
            yield code.count("\n", 0, found.start(1)) + 1, f"uses {found[1]}, and {reason}"
    if language.family == "python" and problem.python and sys.version_info[:2] > problem.python:
        version = ".".join(map(str, problem.python))
        for line, what in _too_new(text, problem):
            yield line, f"{what}, which fails in the judge's Python {version}"


def _too_new(text: str, problem: KitProblem) -> Iterator[tuple[int, str]]:
    try:
        tree = ast.parse(text)
    except SyntaxError:  # in a file that the tests do not use
        return
    try:
        ast.parse(text, feature_version=(problem.python[0], problem.python[1]))
    except SyntaxError as error:
        yield error.lineno or 1, "uses newer syntax"
    for found in re.finditer(rf"{_IMPORT}(\w+)", lexical.code_of(text, "python")):
        if found[1] in sys.stdlib_module_names and found[1] not in problem.python_modules:
            yield text.count("\n", 0, found.start(1)) + 1, f"imports {found[1]}"
    if problem.python < (3, 12) <= sys.version_info:
        yield from _new_f_strings(text)
    if problem.python < (3, 14) <= sys.version_info and not re.search(r"from __future__ import .*annotations", text):
        yield from _early_annotations(tree)


def _new_f_strings(text: str) -> Iterator[tuple[int, str]]:
    quotes: list[str] = []  # of the f-strings that are open
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = tokenize.tok_name[token.type]
        if quotes and kind in ("STRING", "FSTRING_START"):
            if any(quote in token.string for quote in quotes):
                yield token.start[0], "has an f-string's own kind of quotes between its braces"
            elif "\\" in token.string:
                yield token.start[0], "has a backslash between the braces of an f-string"
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("fFrR"))
        elif kind == "FSTRING_END":
            quotes.pop()


def _early_annotations(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """Before Python 3.14, a name in an annotation must exist when its statement runs."""
    known = set(vars(builtins))
    for statement in tree.body:
        nodes = list(ast.walk(statement))
        known |= {name for node in nodes for name in _bound_by(node) if node is not statement}
        for annotation in _evaluated_annotations(statement):
            for node in ast.walk(annotation):
                if isinstance(node, ast.Name) and node.id not in known and "*" not in known:
                    yield node.lineno, f"names {node.id} in an annotation before it is defined, without quotes"
        known.update(_bound_by(statement))


def _bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return [node.name]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    return [node.id] if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) else []


def _evaluated_annotations(statement: ast.stmt) -> Iterator[ast.expr]:
    """Those that are evaluated as the file loads, which leaves out the bodies of functions."""
    if isinstance(statement, ast.ClassDef):
        for member in statement.body:
            yield from _evaluated_annotations(member)
    elif isinstance(statement, ast.AnnAssign):
        yield statement.annotation
    elif isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
        parameters = [node.annotation for node in ast.walk(statement.args) if isinstance(node, ast.arg)]
        yield from filter(None, [*parameters, statement.returns])
