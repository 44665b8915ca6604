"""The kinds of test. Each turns a test into a run, and the run into a ruling.

`base.KindRunner` is their interface, and `model.problem.Kind` says what the other packages need to know of each.
An expected answer never enters the submission's sandbox, except in a teacher's own file of unit tests.
Each kind is imported only when a problem has it.
"""

from judge.engine.kinds.base import CallRunner, KindRunner
from judge.languages.language import Language
from judge.model.problem import Kind


def runner_for(kind: Kind, language: Language) -> type[KindRunner]:
    if kind is Kind.STREAMS:
        from judge.engine.kinds.streams import StreamsRunner

        return StreamsRunner
    if kind is Kind.INTERACTION:
        from judge.engine.kinds.interaction import InteractionRunner

        return InteractionRunner
    if kind is Kind.UNIT:
        from judge.engine.kinds.units import unit_runner

        return unit_runner(language)
    return call_runner(language)


def call_runner(language: Language) -> type[CallRunner]:
    if language.family == "python":
        from judge.engine.kinds.python_calls import PythonCallRunner

        return PythonCallRunner
    from judge.engine.kinds.statement_calls import statement_call_runner

    return statement_call_runner(language)
