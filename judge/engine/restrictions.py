"""Holds a submission to its problem's `rules`.

Python is parsed in the sandbox by the student's own interpreter, which may know newer syntax than the judge's.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from judge.engine.bench import Bench, build_trusted
from judge.engine.kinds.python_library import source_of_tests
from judge.engine.outcomes import failure
from judge.engine.ruled_files import ruled_files
from judge.languages import rules as rules_package
from judge.languages.building.builder import CompileError
from judge.languages.language import Family
from judge.languages.reading import lexical
from judge.languages.rules.breaches import breaches
from judge.languages.rules.c_like import token_facts
from judge.languages.rules.facts import SourceFacts
from judge.model.errors import JudgeError
from judge.model.guess import Guess, Stake
from judge.model.program import Program, SourceFile
from judge.model.run import Limits
from judge.model.suite import Command, Suite
from judge.model.text import visible
from judge.model.units import GIB, KIB, MIB, show_size

MAX_TOKENIZED_BYTES = 256 * KIB  # tokens are read outside the sandbox
_PARSING_LIMITS = Limits(time=30, memory=2 * GIB, output=64 * MIB)
_BY_HAND = "read the program, and give an override"
_PARSE = b"""\
import json, sys
from rules.python import python_facts
json.dump(python_facts(json.load(sys.stdin)), sys.stdout)
"""


class RuleFindings(NamedTuple):
    guesses: tuple[Guess, ...] = ()
    unwritten: tuple[str, ...] = ()  # functions that must be recursive, and that the student's library lacks

    def unwritten_in(self, call: bytes) -> str:
        """The first of those that a call uses, if any."""
        text = call.decode(errors="replace")
        return next((name for name in self.unwritten if _is_called(name, text)), "")


def enforce(bench: Bench, suite: Suite, program: Program) -> RuleFindings:
    """Raises CompileError if the program breaks a rule. Where it only may have, a person is told."""
    family = bench.catalog.get(program.language).family
    texts = ruled_files(bench, suite, program)
    if family == "python":
        facts = _python_facts(bench, program.language, texts)
    elif sum(map(len, texts.values())) <= MAX_TOKENIZED_BYTES:
        facts = token_facts(texts, family)
    else:
        raise JudgeError(f"the rules cannot be checked in more than {show_size(MAX_TOKENIZED_BYTES)}; {_BY_HAND}")
    rules = suite.rules.restrictions
    unwritten = _unwritten(bench, suite, texts, family)
    recursive = [name for name in rules.recursive if name not in unwritten]
    found = breaches(facts, rules.forbid, recursive, family)
    certain = [visible(breach.message) for breach in found if breach.certain]
    if certain:
        raise CompileError("\n".join([*certain, "A program that breaks a rule earns nothing."]))
    remedy = f"{_BY_HAND} if it does; the judge cannot tell whether that is the student's own function"
    guesses = [Guess(f"may break a rule ({visible(breach.message)})", remedy, Stake.EITHER) for breach in found]
    return RuleFindings(tuple(guesses), unwritten)


def _unwritten(bench: Bench, suite: Suite, texts: dict[str, str], family: Family) -> tuple[str, ...]:
    """The recursive functions that the tests call and the library never names. They cost those tests alone."""
    recursive = suite.rules.restrictions.recursive
    if not (suite.rules.library and recursive):
        return ()
    words = set()
    for text in texts.values():
        words.update(re.findall(r"[\w$]+", lexical.code_of(text, family)))
    absent = [name for name in recursive if _without_class(name) not in words]
    tests = source_of_tests(bench, suite) if absent else ""
    return tuple(name for name in absent if _is_called(name, tests))


def _without_class(name: str) -> str:
    return re.split(r"\.|::", name)[-1]


def _is_called(name: str, source: str) -> bool:
    return re.search(rf"(?<![\w$]){re.escape(_without_class(name))}\s*\(", source) is not None


def _python_facts(bench: Bench, language: str, texts: dict[str, str]) -> SourceFacts:
    executable = build_trusted(bench, Command("check of the rules", Program(language, _parser_files())))
    outcome = bench.runner.run(executable.request(_PARSING_LIMITS, stdin=msgspec.json.encode(texts)))
    if fault := failure(executable, outcome, _PARSING_LIMITS):
        raise JudgeError(f"the check of the rules {fault.message}; {_BY_HAND}")
    return msgspec.json.decode(outcome.stdout, type=SourceFacts)


@cache
def _parser_files() -> tuple[SourceFile, ...]:
    folder = Path(rules_package.__file__).parent
    names = ("__init__.py", "facts.py", "python.py", "python_scopes.py")
    return SourceFile("parse.py", _PARSE), *(SourceFile(f"rules/{n}", (folder / n).read_bytes()) for n in names)
