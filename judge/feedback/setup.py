"""What a test gives a program and asks of it, besides its input and its answer."""

import shlex
from collections.abc import Callable, Iterable, Mapping

from msgspec import Struct

from judge.feedback.difference import DiffPanel, plain_panel
from judge.model.problem import Kind
from judge.model.suite import Suite, TestOptions
from judge.model.text import excerpt


class SetupFile(Struct, frozen=True):
    name: str
    text: DiffPanel


class TestSetup(Struct, frozen=True, kw_only=True):
    """The spec's keys of the same names explain the fields."""

    kind: Kind | None = None  # where it is not the problem's
    args: str = ""  # as they are typed in a shell
    given: tuple[SetupFile, ...] = ()
    writes: tuple[SetupFile, ...] = ()
    exit: int | None = None
    matches: str | None = None
    compares_output: bool = True


Setups = Mapping[tuple[str, str], TestSetup]  # by problem and test


def read_setups(suites: Iterable[Suite], read_blob: Callable[[str], bytes]) -> Setups:
    """The setups of the tests that students may see, now or later."""
    setups = {}
    for suite in suites:
        for test in suite.tests:
            if test.group in suite.showable_groups:
                setups[suite.name, test.name] = _setup(test.options, read_blob)
    return setups


def _setup(options: TestOptions, read_blob: Callable[[str], bytes]) -> TestSetup:
    def shown(files: Iterable[tuple[str, str]]) -> tuple[SetupFile, ...]:
        return tuple(SetupFile(name, plain_panel(excerpt(read_blob(blob)))) for name, blob in files)

    if options.kind is Kind.UNIT:  # its files are the teacher's, with every hidden case in them
        return TestSetup(kind=options.kind, compares_output=options.compares_output)
    return TestSetup(
        kind=options.kind,
        args=shlex.join(options.args),
        given=shown(options.given),
        writes=shown(options.writes),
        exit=options.exit,
        matches=options.matches,
        compares_output=options.compares_output,
    )
