"""Programs that work on a student's own machine work here too."""

import pytest

from judge.languages.reading.source import read_program
from tests.support.languages import SUMS, case, sources

CRT = """uses Crt; var a, b: longint;
begin ClrScr; TextColor(Yellow + Blink); GotoXY(1, 1); ReadKey; read(a, b); Delay(60000); writeln(a + b);
repeat until KeyPressed; while KeyPressed do ReadKey end."""
VOID_MAIN = '#include <stdio.h>\n#include <stdlib.h>\nvoid main(void) { printf("%%d\\n", 5); %s }\n'


@pytest.mark.needs("fpc")
@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ({"crt.pas": CRT}, ()),
        ({"a.pas": CRT}, ("-Mtp", "-Sew", "-Cr")),
        ({"math.pas": "uses math; begin writeln(max(2, 5)) end."}, ()),
        (
            {
                "a.pas": "uses crt; begin writeln(n) end.",
                "CRT.pp": "unit crt; interface const n = 5; implementation end.",
            },
            (),
        ),
    ],
)
def test_pascal_units(rig, files, flags):
    assert rig.output("pascal", files, flags) == "5\n"


@pytest.mark.needs("gcc")
def test_void_main_exits_with_zero(rig):
    plain = VOID_MAIN % ""
    assert rig.output("c", plain) == "5\n"
    assert rig.output("c", plain, ("-ansi", "-pedantic", "-Wall", "-Wextra", "-Werror", "-Wno-main")) == "5\n"
    assert "main" in rig.refusal("c", plain, ("-Wall", "-Werror"))
    assert "void main" in read_program(sources({"a.c": plain}), rig.catalog).notes[0]


@pytest.mark.needs("gcc")
@pytest.mark.parametrize("source", [VOID_MAIN % "exit(3);", "#if 0\nvoid main() {}\n#endif\nint main() { return 3; }"])
def test_a_status_that_was_meant_stays(rig, source):
    assert rig.start(rig.build("c", source)).status == 3


@pytest.mark.needs("g++")
def test_a_function_without_its_return_comes_back(rig):
    source = "#include <cstdio>\nint x[9];\nint f() { for (int i = 0; i < 9; i++) x[i] = i; }\n"
    files = {"my sum.cpp": source + 'int main() { f(); printf("%d\\n", x[5]); }'}
    assert rig.output("cpp", files) == "5\n"
    assert rig.build("cpp", files).notes[0].startswith("my sum.cpp, line 3: ")  # from the cache


@pytest.mark.needs("gcc")
def test_a_broken_file_is_left_out_unless_it_is_needed(rig):
    broken = {"old.c": "int helper( {"}
    files = broken | {"main.c": VOID_MAIN % ""}
    assert rig.output("c", files) == "5\n"
    assert rig.build("c", files).notes == ("old.c does not compile, and was left out",)
    assert "old.c:1" in rig.refusal("c", broken | {"main.c": "int helper(void); int main() { return helper(); }"})


@pytest.mark.needs("gcc")
def test_a_variable_defined_in_a_header_is_explained(rig):
    files = {"a.h": "int calls;", "b.c": '#include "a.h"', "main.c": '#include "a.h"\n' + SUMS["c"]}
    assert rig.refusal("c", files).startswith("calls is defined in more than one")


def test_a_cargo_library_is_not_called_unused(catalog):
    files = {"src/main.rs": "fn main() { hw::f() }", "src/lib.rs": "pub fn f() {}"}
    (note,) = read_program(sources(files), catalog).notes
    assert "mod lib;" in note


@pytest.mark.parametrize(
    ("language", "source"),
    [
        case("pypy", "import threading\nthreading.Thread(target=lambda: [][1]).start()"),
        case("java", "class A { public static void main(String[] x) { new Thread(() -> x[1].trim()).start(); } }"),
        case("rust", 'fn main() { let _ = std::thread::spawn(|| panic!("no")).join(); }'),
    ],
)
def test_a_dead_thread_is_noticed(rig, language, source):
    executable = rig.build(language, source)
    outcome = rig.start(executable)
    assert outcome.ok and executable.lost_a_thread(outcome)
