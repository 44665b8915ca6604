"""Chooses the files of a submission to which the rules apply: those that the student wrote, and that the tests use."""

import re
from pathlib import PurePosixPath

from judge.engine.bench import Bench
from judge.engine.kinds.python_files import LibraryFiles
from judge.engine.kinds.python_library import source_of_tests
from judge.languages.language import Language
from judge.languages.reading.definitions import defined_names, suppliers
from judge.languages.reading.dependencies import Dependencies, has_entry_point
from judge.languages.reading.driver import is_named_like
from judge.languages.reading.included import with_included
from judge.model.program import Program
from judge.model.suite import Suite

_TEST_NAME = r"(?i:(?:^|[/_.-])(?:tests?|tester|testing|spec|demo)(?![a-z]))|[a-z]Test(?:s|er)?\b|\bTest[A-Z]"
_FUNCTION_OR_CLASS = r"(?<![.\w$])(?:[\w$]++(?=\()|[A-Z]\w*+)"


def ruled_files(bench: Bench, suite: Suite, program: Program) -> dict[str, str]:
    """Their texts, by the student's own names."""
    language = bench.catalog.get(program.language)
    library = suite.rules.library
    included = suite.rules.for_language(program.language).included
    if not library:  # reading a whole program has left out what it does not use
        files = with_included(program, included, bench.catalog).files
    elif language.family == "python":
        tests = source_of_tests(bench, suite) if len(program.files) > 1 else ""
        files = LibraryFiles(program, library, included, language, tests).files
    else:
        replaced = {PurePosixPath(file.name).name for file in included}
        files = tuple(file for file in program.files if PurePosixPath(file.name).name not in replaced)
    given_names = {file.data: file.name for file in program.files}  # a driver may have had a file renamed
    texts = {}
    for file in files:
        if file not in included and (language.is_code(file.name) or file == program.main):
            name = file.name if file in program.files else given_names.get(file.data, file.name)
            texts[name] = file.data.decode(errors="replace")
    if library and language.family != "python" and len(texts) > 1:
        calls = b"\n".join(bench.cache.blob(blob) for blob in {test.input for test in suite.tests})
        called = set(re.findall(_FUNCTION_OR_CLASS, calls.decode(errors="replace")))
        return {name: texts[name] for name in _without_tests(texts, library, called, language)}
    return texts


def _without_tests(texts: dict[str, str], library: str, called: set[str], language: Language) -> list[str]:
    """Leaves out the files that only try the library out. `called` are the names that the problem's tests use."""
    family = language.family
    supplied = {name: defined_names(text, family) & called for name, text in texts.items()}
    if family == "java":  # its methods look like C's functions
        supplied = {name: supplied[name] | (defined_names(texts[name], "c") & called) for name in texts}
    named = [name for name in texts if is_named_like(name, library)]
    knows_library = any(supplied.values()) or any(map(language.is_source, named))

    def is_test(name: str) -> bool:
        is_program = knows_library and has_entry_point(texts[name], family)
        return name not in named and (is_program or bool(re.search(_TEST_NAME, name)))

    kept = [name for name in texts if not is_test(name)]
    lacking = called.difference(*(supplied[name] for name in kept))
    for name in sorted(texts, key=lambda name: (bool(re.search(_TEST_NAME, name)), -len(supplied[name]))):
        is_copy_of_tests = family == "java" and "org.junit" in texts[name]
        if lacking & supplied[name] and not is_copy_of_tests:
            kept.append(name)
            lacking -= supplied[name]
    if not any(map(language.is_source, kept)) and not any(supplied.values()):
        return list(texts)
    kept = Dependencies(texts, language).with_needed(kept)
    if family == "c":  # the linker joins files that never mention each other
        others = {name: text for name, text in texts.items() if name not in kept}
        kept += suppliers({name: texts[name] for name in kept}, others, "c")[0]
    return kept
