"""Chooses the files of a submission to which the rules apply."""

import re
from pathlib import PurePosixPath

from judge.languages.catalog import Catalog
from judge.languages.language import Language
from judge.languages.reading.definitions import suppliers
from judge.languages.reading.dependencies import Dependencies, has_entry_point
from judge.languages.reading.driver import find_driver
from judge.languages.reading.included import with_included
from judge.model.program import Program
from judge.model.suite import Rules

_TEST_NAME = r"(?i:(?:^|[/_.-])(?:tests?|tester|testing|spec|demo)(?![a-z]))|[a-z]Test(?:s|er)?\b|\bTest[A-Z]"


def subject_files(program: Program, rules: Rules, catalog: Catalog) -> dict[str, str]:
    """The texts of the student's source, by name, without the teacher's files and the student's unused tests."""
    language = catalog.get(program.language)
    included = rules.for_language(program.language).included
    whole = with_included(program, included, catalog)
    given_names = {file.data: file.name for file in program.files}  # a driver may have had a file renamed
    texts = {}
    for file in whole.files:
        if file not in included and (language.is_code(file.name) or file == program.main):
            name = file.name if file in program.files else given_names.get(file.data, file.name)
            texts[name] = file.data.decode(errors="replace")
    if len(texts) == 1 or not (rules.library or find_driver(included, language)):
        return texts  # reading a whole program has left out what it does not use
    return {name: texts[name] for name in _library_files(texts, rules.library, language)}


def _library_files(texts: dict[str, str], library: str, language: Language) -> list[str]:
    """All but those that only try the library out, and that nothing else needs."""
    named = [name for name in texts if PurePosixPath(name).stem.casefold() == library.casefold()]
    has_named_source = any(map(language.is_source, named))

    def is_test(name: str) -> bool:
        is_program = has_named_source and has_entry_point(texts[name], language.family)
        return name not in named and (is_program or bool(re.search(_TEST_NAME, name)))

    kept = [name for name in texts if not is_test(name)]
    if not any(map(language.is_source, kept)):
        return list(texts)
    kept = Dependencies(texts, language).with_needed(kept)
    if language.family == "c":  # the linker joins files that never mention each other
        others = {name: text for name, text in texts.items() if name not in kept}
        kept += suppliers({name: texts[name] for name in kept}, others, "c")[0]
    return kept
