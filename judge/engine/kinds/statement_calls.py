"""Calls in C, C++, Java and JavaScript: a call is statements, and what they print is compared."""

from judge.engine.kinds.base import CallRunner
from judge.languages.language import Language
from judge.model.errors import JudgeError


def statement_call_runner(language: Language) -> type[CallRunner]:
    raise JudgeError(f"calls are not supported in {language.title}")
