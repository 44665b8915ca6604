"""Unit tests in Python. The harness in pyunit/ is built once, and loads the library as a call does."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from weakref import WeakKeyDictionary

import msgspec
from msgspec.structs import replace

from judge.engine.bench import Bench
from judge.engine.kinds.python_library import PythonLibrary, harness_files
from judge.engine.kinds.units import UnitFile, UnitRunner
from judge.languages.building.builder import Builder, CompileError, Executable
from judge.languages.catalog import Catalog
from judge.model.errors import JudgeError
from judge.model.program import Program, SourceFile
from judge.model.run import Profile
from judge.model.suite import Suite

_HARNESS = Path(__file__).with_name("pyunit")
_PACKAGE = "judge_harness"  # it stands for this package, so that the relative imports hold
_START = f"from {_PACKAGE}.pyunit.main import main\nmain()\n".encode()
_SETTINGS = "judge-library.json"
_builders_with_pytest: WeakKeyDictionary[Builder, Builder] = WeakKeyDictionary()


class PythonUnitRunner(UnitRunner):
    def __init__(self, bench: Bench, suite: Suite, program: Program) -> None:
        self._library = PythonLibrary(bench, suite, program) if program.files else None
        if self._library:
            self.notes = tuple(self._library.notes)
            self.guesses = tuple(self._library.guesses)
        super().__init__(bench, suite, program)

    def _arguments(self, unit: UnitFile) -> Sequence[str]:
        return (unit.framework, unit.path)

    def _build(self, unit: UnitFile) -> Executable:
        own = self._rules.for_language(self._program.language)
        builder = _with_pytest(self._bench) if unit.framework == "pytest" else self._bench.builder
        try:
            harness = builder.build(Program(self._program.language, _harness()), Profile.SUBMISSION, own.flags)
        except CompileError as error:
            raise JudgeError(
                f"unit tests need Python 3.9 or later; set another tool in languages.yaml\n{error}"
            ) from None
        if self._library is None:
            settings = {"name": self._rules.library, "files": [], "aliases": [], "elsewhere": {}, "folders": []}
            included = [(file.name, file.data) for file in own.included]
            return replace(harness, data=(*included, (_SETTINGS, msgspec.json.encode(settings))))
        library = self._library.executable
        # Bytecode or settings of the student's could stand in for the teacher's files.
        data = [(name, content) for name, content in library.data if not name.endswith((".pyc", ".so", "pytest.ini"))]
        # Some tests read the student's source, by the name that they asked for.
        copies = (f"{self._rules.library}.py", str(PurePosixPath(unit.path).with_name(f"{self._rules.library}.py")))
        data += [(name, self._library.files[0].data) for name in copies]
        return replace(
            harness,
            readable=(*harness.readable, str(library.values["dir"])),
            data=(*data, (_SETTINGS, msgspec.json.encode(self._library.settings))),
            renames=(*harness.renames, *library.renames),
        )


@cache
def _harness() -> tuple[SourceFile, ...]:
    files = [SourceFile("unit.py", _START), SourceFile(f"{_PACKAGE}/__init__.py", b"")]
    files += [SourceFile(f"{_PACKAGE}/{file.name}", file.data) for file in harness_files()]
    files += [SourceFile(f"{_PACKAGE}/pyunit/{path.name}", path.read_bytes()) for path in sorted(_HARNESS.glob("*.py"))]
    return tuple(files)


def _with_pytest(bench: Bench) -> Builder:
    """A builder whose Python environments hold pytest too. Other programs never see it."""
    if bench.builder not in _builders_with_pytest:
        languages = [
            replace(language, packages=(*language.packages, "pytest")) if language.family == "python" else language
            for language in bench.catalog.languages
        ]
        _builders_with_pytest[bench.builder] = bench.with_catalog(Catalog(tuple(languages))).builder
    return _builders_with_pytest[bench.builder]
