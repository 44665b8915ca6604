"""Unit tests in Python. The harness in pyunit/ is built together with the student's files."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from judge.engine.kinds.units import UnitFile, UnitRunner
from judge.engine.workbench import Workbench
from judge.languages.building.builder import Builder, Executable
from judge.languages.catalog import Catalog
from judge.model.program import Program, SourceFile
from judge.model.run import Profile

_HARNESS = Path(__file__).with_name("pyunit")
_START = b"""\
import os
from judge_unit.main import main
folder = os.path.join(os.path.dirname(os.path.abspath(__file__)), "student")
def load(module):
    p = os.path.join(folder, MAIN)
    try:
        exec(compile(open(p).read(), p, "exec"), vars(module))
    except EOFError:
        pass
main(folder, load if MAIN else None)
"""
_builders_with_pytest: WeakKeyDictionary[Builder, Builder] = WeakKeyDictionary()


class PythonUnitRunner(UnitRunner):
    def _arguments(self, unit: UnitFile) -> Sequence[str]:
        return (self._rules.library, unit.framework, unit.path)

    def _build(self, unit: UnitFile) -> Executable:
        own = self._rules.for_language(self._program.language)
        main = self._program.main.name if self._program.files else ""
        files = [SourceFile(f"student/{f.name}", f.data) for f in self._program.files]
        program = Program(
            self._program.language, (SourceFile("start.py", f"MAIN={main!r}\n".encode() + _START), *_harness(), *files)
        )
        builder = _with_pytest(self._bench) if unit.framework == "pytest" else self._bench.builder
        return builder.build(program, Profile.SUBMISSION, own.flags)


@cache
def _harness() -> list[SourceFile]:
    return [SourceFile(f"judge_unit/{path.name}", path.read_bytes()) for path in sorted(_HARNESS.glob("*.py"))]


def _with_pytest(bench: Workbench) -> Builder:
    """A builder whose Python environments hold pytest too. Other programs never see it."""
    if bench.builder not in _builders_with_pytest:
        languages = [
            replace(language, packages=(*language.packages, "pytest")) if language.family == "python" else language
            for language in bench.catalog.languages
        ]
        _builders_with_pytest[bench.builder] = bench.with_catalog(Catalog(tuple(languages))).builder
    return _builders_with_pytest[bench.builder]
