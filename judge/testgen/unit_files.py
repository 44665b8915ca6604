"""Reads a teacher's file of unit tests, with the files that it needs, and tells which framework it is for.

A student's code can read whatever is taken along. So code goes only if the tests use it, and a solution never does.
"""

import ast
import re
from pathlib import Path

from judge.course.layout import ANSWER_SUFFIXES
from judge.course.spec import matching_files
from judge.engine.kinds.units import UnitFile
from judge.languages.language import Language
from judge.languages.reading import lexical
from judge.languages.reading.definitions import defined_names
from judge.languages.reading.dependencies import Dependencies
from judge.languages.reading.source import files_under, read_file
from judge.model.errors import Diagnostic, InputError
from judge.model.program import SourceFile
from judge.model.text import decode
from judge.testgen.programs import ProblemPrograms

_NO_SUPPORT = ("solutions", "generators", "validators")  # folders of a problem
_RUN_UNASKED = ("conftest.py", "__init__.py", "pytest.ini")


def read_unit_file(programs: ProblemPrograms, name: str) -> UnitFile:
    problem = programs.problem
    language = programs.bench.catalog.get(problem.library_language)
    path = (problem.folder / name).resolve()
    if not language.is_source(name):
        fix = f"name a {language.suffixes[0]} file, or set allowed_languages to the language of the tests"
        raise InputError(Diagnostic(f"is not in {language.title}, the language of the library", str(path), fix=fix))
    root = unit_root(programs, path)
    nearby = {found.relative_to(root).as_posix(): found for found in _candidates(programs, root)}
    own = path.relative_to(root).as_posix()
    texts = {found: decode(read_file(nearby[found])) for found in nearby if language.is_source(found)}
    texts[own] = decode(read_file(path))
    texts = {found: text for found, text in texts.items() if found == own or not _solves(programs, found, text)}

    unasked = [found for found in nearby if Path(found).name in _RUN_UNASKED and nearby[found].parent in path.parents]
    code = Dependencies(texts, language).with_needed([own, *filter(texts.__contains__, unasked)])
    files = [SourceFile(found, _source(root / found, texts[found], language)) for found in code]
    used = "\n".join(texts[found] for found in code)
    others = "\n".join(texts[found] for found in texts if found not in code)
    for found, place in nearby.items():
        if not language.is_code(found) and (found in unasked or _is_data(place, path, root, used, others)):
            files.append(SourceFile(found, read_file(place)))
    if language.family == "java":
        files += [SourceFile(f"lib/{jar.name}", jar.read_bytes()) for jar in _jars(programs, root)]
        return UnitFile("junit5" if "org.junit.jupiter" in used else "junit4", tuple(files))
    trees = [_parsed(root / file.name, file.data) for file in files if language.is_source(file.name)]
    is_plain = all(map(_is_plain_unittest, trees)) and "unittest" in used and not unasked and "." not in path.stem
    return UnitFile("unittest" if is_plain else "pytest", tuple(files))


def unit_root(programs: ProblemPrograms, path: Path) -> Path:
    """The folder that a unit file's support comes from: the problem's, or its own if it lies elsewhere."""
    folder = programs.problem.folder.resolve()
    return folder if path.is_relative_to(folder) else path.parent


def watched_files(programs: ProblemPrograms, name: str) -> list[Path]:
    """Every file that could change what `read_unit_file` gives."""
    root = unit_root(programs, (programs.problem.folder / name).resolve())
    return [*files_under(root), *_jars(programs, root)]


def _candidates(programs: ProblemPrograms, root: Path) -> list[Path]:
    problem = programs.problem
    patterns = [source.files for group in problem.groups for source in group.tests if source.files]
    tests = {path.resolve() for pattern in patterns for path in matching_files(problem.folder, pattern)}
    tests |= {path.with_suffix(suffix) for path in tests for suffix in ANSWER_SUFFIXES}
    paths = [path for path in files_under(root) if path.relative_to(root).parts[0] not in _NO_SUPPORT]
    return [path for path in paths if path not in tests and path.suffix != ".jar" and path.name != "problem.yaml"]


def _solves(programs: ProblemPrograms, name: str, text: str) -> bool:
    """Whether this is the teacher's own copy of what students hand in."""
    library = programs.problem.library
    if not name.endswith(".java"):
        return Path(name).stem == library or library in Path(name).parent.parts
    classes = {library}
    if programs.problem_set.reference(programs.problem.name):
        for file in programs.reference.program.files:
            classes |= defined_names(decode(file.data), "java") if file.name.endswith(".java") else set()
    return "org.junit" not in text and not classes.isdisjoint(defined_names(text, "java"))


def _source(path: Path, text: str, language: Language) -> bytes:
    """Python reads a file by its own coding line."""
    data = read_file(path)
    return data if language.family == "python" and re.search(rb"\A(?:.*\n)?#.*coding[:=]", data) else text.encode()


def _is_data(place: Path, unit: Path, root: Path, used: str, others: str) -> bool:
    """What the tests name, and the rest of their own folder except what only other code names."""
    if place.name in used:
        return True
    if unit.parent != root and unit.parent in place.parents:
        return place.name not in others
    folders = place.relative_to(root).parent.parts
    return any(re.search(rf"""["'/]{re.escape(folder)}["'/]""", used) for folder in folders)


def _jars(programs: ProblemPrograms, root: Path) -> list[Path]:
    shared = sorted((programs.problem_set.root / "lib").glob("*.jar"))
    return list({jar.name: jar for jar in (*shared, *sorted(root.rglob("*.jar")))}.values())


def _parsed(path: Path, data: bytes) -> ast.Module:
    try:
        return ast.parse(data)
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", 0) or 0
        raise InputError(Diagnostic(f"does not parse: {error.args[0]}", str(path), line, fix="correct it")) from None


def _is_plain_unittest(tree: ast.Module) -> bool:
    """Whether pytest would find no further case in it, and word no message better."""
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test"):
            return False
        if isinstance(node, ast.ClassDef) and node.name.startswith("Test") and not node.bases:
            return False
    has_asserts = any(isinstance(node, ast.Assert) for node in ast.walk(tree))
    return not has_asserts and "pytest" not in lexical.code_of(ast.unparse(tree), "python")
