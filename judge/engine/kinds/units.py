"""Unit tests: each case of a teacher's pytest, unittest or JUnit file is one test."""

from judge.engine.kinds.base import KindRunner
from judge.languages.language import Language
from judge.model.errors import JudgeError


def unit_runner(language: Language) -> type[KindRunner]:
    raise JudgeError(f"unit tests are not supported in {language.title}")
