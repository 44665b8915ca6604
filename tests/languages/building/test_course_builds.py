"""A program builds and runs as it does with the course's own command, and the compiler's warnings are passed on."""

import io
import shutil
import zipfile

import pytest

from judge.engine.outcomes import failure
from judge.languages.building.builder import CompileError
from judge.languages.building.findings import MAX_SHOWN
from judge.model.guess import Stake
from judge.model.program import Program
from judge.model.report import Verdict
from judge.model.run import Limits, Profile
from judge.model.units import MIB
from tests.support.languages import SUMS, case, sources

pytestmark = pytest.mark.needs("gcc")
STRICT = ("-ansi", "-Wall", "-Werror")


def c_main(body, before=""):
    start = 'int main(void) { int a, b; scanf("%d %d", &a, &b); {'
    return f"#include <stdio.h>\n{before}\n{start}\n{body}\n}} return 0; }}\n"


MAXIMUM = c_main(
    'int i, x, most; for (i = 0; i < a; i++) { x = getchar(); if (i == 0 || x > most) most = x; } printf("%d", most);'
)
UNSET = c_main('int r; if (a > b) r = a; if (b > a) r = b; printf("%d", r);')


@pytest.mark.parametrize("flags", [STRICT, ("-Werror=maybe-uninitialized",), ("-Werror",)])
def test_a_warning_that_only_our_flags_bring_is_no_error(rig, flags):
    assert rig.output("c", MAXIMUM, flags, stdin=b"2 3\n!") == "33"
    assert "uninitialized" in rig.build("c", UNSET, flags).notes[0]


def test_what_the_courses_flags_refuse_stays_refused(rig):
    unused = c_main("int idle;")
    assert "idle" in rig.refusal("c", unused, STRICT)
    assert "idle" in rig.refusal("c", unused, ("-Werror=unused-variable",))
    assert "uninitialized" in rig.refusal("c", UNSET, (*STRICT, "-O2"))
    assert "fileno" in rig.refusal("c", c_main("fileno(stdin);"), STRICT)
    assert "idle" in rig.build("c", unused, ("-Werror",)).notes[0]


def test_a_sets_own_command_gets_nothing_added(new_rig):
    rig = new_rig('c: {build: "{tool} {sources} {flags} -o program"}')
    rig.build("c", SUMS["c"], STRICT)
    assert [argv[1:] for argv in rig.builds("sum.c")] == [("src/sum.c", *STRICT, "-o", "program")]
    assert rig.builder.plain_flags("c", ()) is None


def test_programs_are_linked_as_plain_gcc_links_them(rig):
    source = c_main('printf("%d", getauxval(AT_BASE) != 0);', "#include <sys/auxv.h>")
    assert rig.output("c", source) == "1"
    assert "absent" in rig.refusal("c", c_main("", "void absent(void); void idle(void) { absent(); }"))


def test_an_overflow_wraps_as_it_does_without_optimisation(rig):
    assert rig.output("c", c_main('int n = 0, i; for (i = 1; i > 0 && n < 99; i += i) n++; printf("%d", n);')) == "31"


def test_plain_flags_leave_out_our_optimisation(rig):
    source = c_main('#ifndef __OPTIMIZE__\nputs("plain");\n#endif')
    assert rig.output("c", source) == ""
    assert rig.output("c", source, rig.builder.plain_flags("c", ())) == "plain\n"
    assert rig.builder.plain_flags("c", ("-O2",)) is rig.builder.plain_flags("python", ()) is None


@pytest.mark.parametrize(
    ("language", "source"),
    [
        case("c", UNSET, id="unset"),
        case("cpp", UNSET, id="unset"),
        case("c", c_main('int r; if (a > b) r = 1; if (a < b) r = 2; printf("%d", r);'), id="unset-or-constant"),
        case("c", c_main('int t[2]; t[0] = a; t[1] = b; printf("%d", t[2]);'), id="bounds"),
        case("c", c_main('printf("%d", a / 2.0);'), id="format"),
    ],
)
def test_undefined_behaviour_is_shown_and_guessed_at(rig, language, source):
    executable = rig.build(language, source)
    assert ", line 4: warning: " in executable.notes[0]
    (guess,) = executable.guesses
    assert guess.stake is Stake.GAIN and "line 4" in guess.what


def test_harmless_warnings_are_shown_within_bounds_and_are_no_guess(rig):
    idle = " ".join(f"int idle{number};" for number in range(50))
    executable = rig.build("c", c_main(f'char s[9]; {idle} scanf("%s", &s); printf("%d", sizeof s);'))
    assert len(executable.notes) == MAX_SHOWN + 1 and "more warnings" in executable.notes[-1]
    assert not executable.guesses


def test_warnings_on_the_teachers_files_are_not_shown(rig):
    files = {"main.c": UNSET, "f.c": "void f() { int x; }"}
    program = Program("c", tuple(sources(files)))
    executable = rig.builder.build(program, Profile.SUBMISSION, own=["f.c"])
    assert [note.partition(":")[0] for note in executable.notes] == ["f.c, line 1"]
    assert not executable.guesses
    assert not rig.builder.build(program, Profile.SUBMISSION).notes


OLD_C = """#include <stdio.h>
twice(n) { return 2 * n; }
int nothing() { return; }
void something() { return 1; }
int add();
main() { char line[80]; int bool = 3, *p = line; long address = line; gets(line);
  printf("%d\\n", add(twice(atoi(line)) / 2, bool)); exit(0); }
int add(a, b) int a, b; { return a + b; }
"""


def test_old_c_builds_unless_the_course_forbids_it(rig):
    assert rig.output("c", OLD_C) == rig.output("c", OLD_C, ("-std=c99",)) == "5\n"
    for flags in (("-Werror",), ("-pedantic-errors",), ("-Werror=implicit-function-declaration",)):
        assert "gets" in rig.refusal("c", c_main("char s[9]; gets(s);"), flags)


USE = 't[a][b] = a; scanf("%d", &t[b][a]); printf("%d", t[2][3]);'
HUGE = "int t[100000][100000];"
PASCAL = "var t: array[1..100000, 1..100000] of longint; n: longint; begin read(n); t[n, n] := 1; write(t[2, 2]) end"


@pytest.mark.parametrize(
    ("language", "source"),
    [
        case("c", c_main(USE, "int t[1000000][10000000];"), id="global"),
        case("c", c_main(USE + 'scanf("%d %d", &y, &z);', f"int y; {HUGE} int z;"), id="linker"),
        case("c", c_main(USE, "int t[2000000000][2000000000];"), id="compiler"),
        case("c", c_main(HUGE + USE), id="local"),
        case("c", c_main("int t[a * 50000][a * 50000];" + USE), id="variable-length"),
        case("cpp", c_main(HUGE + USE), id="local"),
        case("pascal", f"{PASCAL}.", id="global"),
        case("pascal", f"procedure p; {PASCAL}; begin p end.", id="local"),
        case("pascal", f"procedure p; {PASCAL}; begin p end.".replace("100000", "10000"), id="frame"),
        case(
            "rust",
            'fn main() { let t = [[0; 100000]; 100000]; println!("{:?}", std::hint::black_box(&t)[1][1]) }',
            id="local",
        ),
    ],
)
def test_a_huge_array_is_a_lack_of_memory(rig, language, source):
    executable = rig.build(language, source)
    limits = Limits(time=20, memory=64 * MIB)
    assert failure(executable, rig.start(executable, memory=limits.memory), limits).verdict is Verdict.MLE


def test_a_crash_is_no_lack_of_memory_and_a_problems_program_must_link(rig):
    executable = rig.build("c", c_main("*(volatile int *) 8 = a;"))
    assert failure(executable, rig.start(executable), Limits(time=20)).verdict is Verdict.RE
    program = Program("c", tuple(sources({"a.c": c_main(USE, "int t[2000000000][2000000000];")})))
    with pytest.raises(CompileError, match="exceeds"):
        rig.builder.build(program, Profile.TRUSTED)


@pytest.mark.needs("javac")
@pytest.mark.parametrize(
    ("beside", "name"),
    [("record P(int x) {}", "Main"), ("class Main { public static void main(String[] a) {} }", "Main_")],
)
def test_a_top_level_main_gets_a_class_of_its_own(rig, beside, name):
    program = Program("java", tuple(sources({"P.java": beside + "\nvoid main() {}"})))
    layout = rig.builder._recipe("java").layout(program)
    assert (layout.sources, layout.main) == ((f"src/0/{name}.java",), name)


@pytest.mark.needs("javac")
def test_a_jar_is_on_the_class_path(rig):
    library = "package course; public class Lib { public static int five() { return 5; } "
    folder = rig.build("java", library + "public static void main(String[] a) {} }").builds[0].folder
    jar = io.BytesIO()
    with zipfile.ZipFile(jar, "w") as archive:
        archive.write(folder / "course/Lib.class", "course/Lib.class")
    user = "class A { public static void main(String[] a) { System.out.print(course.Lib.five()); } }"
    program = Program("java", tuple(sources({"A.java": user, "lib/my course:1.JAR": jar.getvalue()})))
    assert rig.start(rig.builder.build(program, Profile.SUBMISSION)).stdout == b"5"


@pytest.mark.parametrize(("marker", "shown"), [("conda-meta", ["other", "zoneinfo"]), ("etc", ["zoneinfo"])])
def test_an_installations_data_is_readable(new_rig, tmp_path, marker, shown):
    prefix = tmp_path / "prefix"
    for folder in ("bin", marker, "share/zoneinfo", "share/other"):
        (prefix / folder).mkdir(parents=True)
    for name in ("zoneinfo", "other"):
        (prefix / "share" / name / "data").write_text(name)
    shutil.copy("/bin/cat", prefix / "bin")
    rig = new_rig('cat: {suffixes: [.cat], tool: [prefix/bin/cat], run: "{tool}", self_test: x}')
    executable = rig.build("cat", "x")
    outcome = rig.start(executable, args=[f"{prefix}/share/{name}/data" for name in ("other", "zoneinfo")])
    assert outcome.stdout.decode() == "".join(shown)
