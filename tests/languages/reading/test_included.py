"""A driver finds the student's library, and the same files make the same program alone and in a class."""

import pytest
from msgspec.structs import replace

from judge.languages.reading.included import with_included
from judge.languages.reading.source import load_program
from judge.lms.downloads.read import read_class
from judge.model.problem import LanguageSettings
from judge.model.run import Profile
from tests.support.downloads import problem, save
from tests.support.languages import case, sources

DRIVERS = {
    "python": {"main.py": "import sys\nfrom dbl import twice\nprint(twice(21))\n"},
    "c": {"main.c": '#include <stdio.h>\nint twice(int);\nint main(void) { printf("%d\\n", twice(21)); }\n'},
    "cpp": {"main.cpp": '#include <cstdio>\n#include "dbl.h"\nint main() { std::printf("%d\\n", twice(21)); }\n'},
    "java": {"Main.java": "class Main { public static void main(String[] a) { System.out.println(Dbl.twice(21)); } }"},
    "javascript": {"main.js": "console.log(require('./dbl').twice(21));\n"},
    "pascal": {"main.pas": "uses Dbl;\nbegin writeln(Twice(21)) end.\n"},
    "rust": {"main.rs": 'mod dbl;\nfn main() { println!("{}", dbl::twice(21)); }\n'},
}
PY = "def twice(n):\n    return 2 * n\n"
PY_USING = "from helper import add\ndef twice(n):\n    return add(n, n)\n"
PY_ADD = "def add(a, b):\n    return a + b\n"
C = "int twice(int n) { return 2 * n; }\n"
C_MAIN = "int twice(int);\nint main(void) { if (twice(1)) { return 1; } }\n"
C_USING = "int add(int, int);\nint twice(int n)\n{ return add(n, n); }\n"
JAVA = "class Dbl { static int twice(int n) { return 2 * n; } }\n"
JAVA_MAIN = "public class Main { public static void main(String[] a) { Dbl.twice(1); } }\n"
UNIT = "unit Mine;\ninterface\nfunction twice(n: integer): integer;\nimplementation\n"
UNIT += "function twice(n: integer): integer;\nbegin twice := 2 * n end;\nend.\n"


def joined(rig, tmp_path, language, files, others=()):
    """The whole program as `judge run` reads it, and as `judge grade` does."""
    save(tmp_path / "given", DRIVERS[language])
    task = replace(problem("task", languages={language: LanguageSettings(include="given")}), folder=tmp_path)
    download = save(tmp_path / "class", {f"s1/{name}": text for name, text in files.items()} | {"s2/": ""})
    [submission] = read_class(download, [task, *others], rig.catalog).submissions
    programs = (load_program(download / "s1", rig.catalog, problem=task), submission.program)
    return [with_included(program, tuple(sources(DRIVERS[language])), rig.catalog) for program in programs]


@pytest.mark.parametrize("others", [(), (problem("maze"),)], ids=["one problem", "two problems"])
@pytest.mark.parametrize(
    ("language", "files"),
    [
        *[case("python", {name: PY}) for name in ("dbl.py", "dbl-1.py", "Dbl.py", "main.py", "s1.py", "task.py")],
        case("python", {"dbl.py": PY, "main.py": "import dbl\nprint(0)", "draft.py": "def ("}),
        case("python", {"src/Dbl-1.py": PY_USING, "src/helper-1.py": PY_ADD, "try.py": "print(0)"}),
        case("python", {"dbl.py": "def twice(n): pass", "dbl-1.py": PY}),
        case("c", {"s1.c": C}),
        case("c", {"main.c": C + C_MAIN}),
        case("c", {"list.c": C, "driver.c": C_MAIN}),
        case("c", {"a.c": C_USING, "b.c": "int add(int a, int b) { return a + b; }", "main.c": C_MAIN}),
        case("cpp", {"Dbl-1.h": C}),
        case("java", {"Main.java": f"package hw;\n{JAVA}{JAVA_MAIN}"}),
        case("java", {"Dbl-1.java": JAVA, "Main.java": JAVA_MAIN}),
        case("javascript", {"main.js": "exports.twice = n => 2 * n;\n"}),
        case("pascal", {"mine.pas": UNIT}),
        case("rust", {"main.rs": "pub fn twice(n: i32) -> i32 { 2 * n }\nfn main() {}\n"}),
    ],
)
def test_the_library_is_found_whatever_it_is_called(rig, tmp_path, language, files, others):
    for program in joined(rig, tmp_path, language, files, others):
        assert rig.start(rig.builder.build(program, Profile.SUBMISSION)).stdout == b"42\n"


@pytest.mark.parametrize(
    ("language", "files", "words"),
    [
        ("python", {"a.py": PY, "b.py": "def twice(n): pass"}, "not b.py"),
        ("python", {"dbl.py": PY + "print(twice(int(input())))"}, "as soon as"),
        ("c", {"a.c": C, "b.c": C.replace("2", "3")}, "without b.c"),
    ],
)
def test_a_choice_is_a_guess(rig, tmp_path, language, files, words):
    for program in joined(rig, tmp_path, language, files):
        [guess] = program.guesses
        assert words in guess.what
