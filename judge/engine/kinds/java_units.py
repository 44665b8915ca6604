"""Unit tests in Java. The harness in junit/ is built once with JUnit's jars; it compiles the tests, and runs a case."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.engine.kinds.units import RESULT, CaseListing, UnitFile, UnitRunner
from judge.engine.outcomes import failure
from judge.languages.building.builder import CompileError, Executable
from judge.languages.building.compile_errors import typographic_hints
from judge.languages.building.recipe import BUILD_LIMITS
from judge.languages.reading import lexical
from judge.languages.reading.definitions import defined_names, suppliers
from judge.model.errors import JudgeError
from judge.model.guess import Guess
from judge.model.program import Program, SourceFile, digest
from judge.model.run import Profile
from judge.model.text import decode, excerpt, listed

SYSTEM_JARS = Path("/usr/share/java")
_HARNESS = Path(__file__).with_name("junit")
# The names of Debian's jars.
_JARS = {
    "junit4": ["junit4", "hamcrest"],
    "junit5": [
        *("junit-jupiter-api", "junit-jupiter-engine", "junit-jupiter-params"),
        *("junit-platform-commons", "junit-platform-engine", "junit-platform-launcher"),
        *("apiguardian-api", "opentest4j", "univocity-parsers"),
    ],
}
# Further jars of the system, by a package that the tests use.
_EXTRA_JARS = {
    "org.assertj": ["assertj-core", "byte-buddy"],
    "org.hamcrest": ["hamcrest"],
    "org.junit.Assert": ["junit4", "hamcrest"],
}
# A jar's index holds these names as plain text.
_MARKS = {"junit4": b"org/junit/runner/JUnitCore.class", "junit5": b"org/junit/jupiter/api/Test.class"}
_PACKAGE = r"\bpackage\s++([\w.]++)\s*+;"


class _Compiled(Struct, frozen=True):
    """What the harness's compiler reports. With an error, `file` and `line` are those of the first."""

    student_errors: str = ""
    error: str = ""  # in the teacher's files
    file: str = ""
    line: int = 0
    classes: dict[str, bytes] = {}


class JavaUnitRunner(UnitRunner):
    def listing(self, unit: UnitFile) -> CaseListing:
        compiled = self._compile(unit, self._harness(unit))
        if compiled.error and (self._program.files or not compiled.classes):
            return CaseListing(error=compiled.error, file=compiled.file, line=compiled.line)
        return super().listing(unit)

    def _arguments(self, unit: UnitFile) -> Sequence[str]:
        return (unit.framework,)

    def _build(self, unit: UnitFile) -> Executable:
        harness = self._harness(unit)
        compiled = self._compile(unit, harness)
        if compiled.student_errors:
            hints = typographic_hints(self._program, "java")
            raise CompileError("\n".join([*hints, excerpt(compiled.student_errors.encode(), 4000).rstrip()]))
        given = (*self._program.files, *self._rules.for_language(self._program.language).included)
        data = {
            file.name: file.data for file in given if not self._language.is_code(file.name) and not is_jar(file.name)
        }
        data = {name: content for name, content in data.items() if not name.startswith("judge-")}
        return replace(harness, data=tuple((data | compiled.classes).items()))

    def _harness(self, unit: UnitFile) -> Executable:
        names = ("Harness", "TestCompiler", unit.framework.capitalize())
        sources = [SourceFile(f"{name}.java", (_HARNESS / f"{name}.java").read_bytes()) for name in names]
        included = self._rules.for_language(self._program.language).included
        jars = [file for file in (*unit.files, *included) if is_jar(file.name)]
        program = Program(self._program.language, (*sources, *jars, *_system_jars(unit, jars)))
        try:
            return self._bench.builder.build(program, Profile.SUBMISSION)
        except CompileError as error:
            fix = "JUnit 4 needs junit and hamcrest, and JUnit 5 junit-platform-console-standalone"
            raise JudgeError(f"the jars for {unit.path} are not complete; {fix}\n{error}") from None

    def _compile(self, unit: UnitFile, harness: Executable) -> _Compiled:
        own = self._rules.for_language(self._program.language)
        teachers = self._texts((*unit.files, *own.included))
        students = _in_expected_packages(self._needed(teachers), teachers)
        files = {f"teacher/{name}": text.encode() for name, text in teachers.items()}
        files |= {f"student/{name}": text.encode() for name, text in students.items()}
        request = harness.request(
            BUILD_LIMITS,
            args=(unit.framework, "compile", unit.path, *own.flags),
            files=files.items(),
            collect=(RESULT, "judge-classes/**/*"),
        )
        # A short run gains nothing from the optimising compiler.
        argv = (request.argv[0], "-XX:TieredStopAtLevel=1", *request.argv[1:])

        def run() -> _Compiled:
            outcome = self._bench.runner.run(replace(request, argv=argv, profile=Profile.BUILD))
            if fault := failure(harness, outcome, BUILD_LIMITS):
                raise JudgeError(f"the compiler of {unit.path} {fault.message}")
            classes = dict(outcome.files)
            return replace(msgspec.json.decode(classes.pop(RESULT), type=_Compiled), classes=classes)

        return self._bench.cache.remember(digest("unit classes", request), _Compiled, run)

    def _texts(self, files: Sequence[SourceFile]) -> dict[str, str]:
        return {file.name: decode(file.data) for file in files if self._language.is_source(file.name)}

    def _needed(self, teachers: dict[str, str]) -> dict[str, str]:
        """The student's files that the tests need, without the student's own tests and copies of the teacher's."""
        theirs = {name for text in teachers.values() for name in defined_names(text, "java")}
        offered = {}
        for name, text in self._texts(self._program.files).items():
            defined = defined_names(text, "java")
            is_test = "org.junit" in lexical.code_of(text, "java") and self._rules.library not in defined
            if not is_test and not (defined and defined <= theirs):
                offered[name] = text
        # A test that uses reflection names its classes in strings.
        strings = [found[0] for text in teachers.values() for found in lexical.tokens(text, "java", "string")]
        named = " ".join([self._rules.library, *re.findall(r"\w+", " ".join(strings))])
        users = teachers | {"": re.sub(r"\b(?:class|interface|enum|record)\b", "", named)}
        taken, versions = suppliers(users, offered, "java")
        if versions:
            what = f"was tested without {listed(versions)}, which repeats a class of another file"
            self.guesses = (Guess(what, "if that is the student's answer, remove the other file and grade again"),)
        return {name: offered[name] for name in taken} or offered


def is_jar(name: str) -> bool:
    return name.lower().endswith(".jar")


def _system_jars(unit: UnitFile, own: list[SourceFile]) -> list[SourceFile]:
    """What the course's own jars lack."""

    def lacks(entry: bytes) -> bool:
        return not any(entry in jar.data for jar in own)

    wanted = list(_JARS[unit.framework]) if lacks(_MARKS[unit.framework]) else []
    if missing := [name for name in wanted if not (SYSTEM_JARS / f"{name}.jar").is_file()]:
        fix = f"on Debian and Ubuntu, apt install {unit.framework}; or put JUnit's jars into the course's folder lib"
        raise JudgeError(f"{unit.path} needs {missing[0]}.jar, which is not in {SYSTEM_JARS}; {fix}")
    for package, names in _EXTRA_JARS.items():
        is_used = any(package.encode() in file.data for file in unit.files if not is_jar(file.name))
        if is_used and lacks(package.replace(".", "/").encode()):
            wanted += names
    paths = [SYSTEM_JARS / f"{name}.jar" for name in dict.fromkeys(wanted)]
    return [SourceFile(path.name, path.read_bytes()) for path in paths if path.is_file()]


def _package(text: str) -> re.Match[str] | None:
    return re.search(_PACKAGE, lexical.code_of(text, "java"))


def _package_name(text: str) -> str:
    found = _package(text)
    return found[1] if found else ""


def _in_expected_packages(students: dict[str, str], teachers: dict[str, str]) -> dict[str, str]:
    """Moves the student's classes to the packages in which the tests look for them. Every line keeps its number."""
    code = "\n".join(lexical.code_of(text, "java") for text in teachers.values())
    home = _package_name(next(iter(teachers.values())))
    imported = {
        name: package for package, name in re.findall(r"\bimport\s+(?:static\s+)?([a-z\d_.]+)\.([A-Z]\w*)", code)
    }
    wildcards = re.findall(r"\bimport\s+(?!javax?\.|org\.(?:junit|hamcrest|assertj))([\w.]+)\.\*", code)
    moves: dict[str, str] = {}
    for text in students.values():
        for name in sorted(defined_names(text, "java") & imported.keys()):
            if not imported[name].startswith(("java.", "javax.", "org.junit")):
                moves.setdefault(_package_name(text), imported[name])
    for old in map(_package_name, students.values()):
        is_named = old and re.search(rf"(?<![\w.]){re.escape(old)}\.[A-Z*]", code)
        moves.setdefault(old, old if is_named else next(iter(wildcards), home))
    return {name: _moved(text, moves) for name, text in students.items()}


def _moved(text: str, moves: dict[str, str]) -> str:
    def moved_import(found: re.Match[str]) -> str:
        new = moves.get(found[2], found[2])
        return f"{found[1]}{new}{found[3]}" if new else ""

    package = _package_name(text)
    if moves[package] != package:
        line = f"package {moves[package]};" if moves[package] else ""
        start, end = found.span() if (found := _package(text)) else (0, 0)
        text = text[:start] + line + text[end:]
    return re.sub(r"\b(import (?:static )?)([a-z\d_.]{1,200})(\.[A-Z*][\w.*]{0,200};)", moved_import, text)
