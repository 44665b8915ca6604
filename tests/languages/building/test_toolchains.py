"""Each language builds and runs programs as students write them, and refuses what does not parse."""

import pytest

from judge.languages.building.builder import CompileError
from judge.model.errors import JudgeError
from judge.model.run import Isolation
from judge.sandbox.runner import Sandbox
from tests.support.languages import EVERY_LANGUAGE, SUFFIXES, SUMS, Rig, case


@pytest.mark.parametrize("language", EVERY_LANGUAGE)
def test_the_self_test_passes_at_every_level(rig, language):
    for level in filter(rig.sandbox.isolation.at_least, Isolation):
        with Sandbox(scratch=rig.cache / "scratch", isolation=level, hidden=[rig.cache]) as sandbox:
            forced = Rig(rig.catalog, sandbox, rig.cache)
            forced.builder.self_test(language)
        assert len(forced.requests) >= 2  # it was built at this level too, whatever the cache held


@pytest.mark.parametrize("language", EVERY_LANGUAGE)
def test_a_file_name_is_only_data(rig, language):
    assert rig.output(language, {f"@-o {{flags}} $(作業) 'é'{SUFFIXES[language].upper()}": SUMS[language]}) == "5\n"


@pytest.mark.parametrize("language", EVERY_LANGUAGE)
def test_source_that_does_not_parse_is_refused_under_the_students_own_name(rig, language):
    name = f"-my work{SUFFIXES[language]}"
    message = rig.refusal(language, {name: "\n\n) ( \x1b[31m oops\n" + SUMS[language]})
    assert name in message
    assert "3" in message
    assert not any(ours in message for ours in ("src/", "entry_", "/tmp", "/work", "node:internal", "\x1b"))


@pytest.mark.parametrize(
    ("language", "source", "hint"),
    [
        case(
            "python", "# “fine”\nprint(“5”)\n", 'sum.py, line 2: replace “ (left double quotation mark, U+201C) with "'
        ),
        case("python", 'print("5”)\n', 'line 1: replace ” (right double quotation mark, U+201D) with "', id="closing"),
        case("python", "if 1:\n\xa0 print(5)\n", "line 2: replace the special space (no-break space", id="space"),
        case("python", "print(1)\nprint(\u200b5)\n", "line 2: remove the invisible character", id="invisible"),
        case("python", b"\nprint(\x935\x94)\n", "line 2: replace “", id="cp1252"),
        case(
            "c", 'int main() {\nputs("；");\nreturn 0；\n}', "line 3: replace ； (fullwidth semicolon, U+FF1B) with ;"
        ),
        case("pascal", "begin\nwriteln(‘5’)\nend.", "line 2: replace ‘ (left single quotation mark, U+2018) with '"),
        case("javascript", "console.log(7 – 2)", "line 1: replace – (en dash, U+2013) with -"),
    ],
)
def test_a_look_alike_character_is_named_and_not_repaired(rig, language, source, hint):
    assert hint in rig.refusal(language, source).split("\n")[0]


ADD_C = '#include <stdio.h>\n#include "%s"\nint main(void) { printf("%%d\\n", add(2, 3)); }'
BODY_C = "int add(int a, int b) { return a + b; }"


@pytest.mark.parametrize(
    ("language", "files"),
    [
        case("python", {"add.py": "def add(a, b): return a + b", "run.py": "from add import add\nprint(add(2, 3))"}),
        case(
            "python",
            {"a.py": "import lib.b\nprint(lib.b.N)", "lib/__init__.py": "", "lib/b.py": "N = 5", "old.py": "def ("},
            id="package",
        ),
        case("python", {"random.py": "import random\nprint(random.randint(5, 5))"}, id="named-like-a-module"),
        case("python", {"a.py": "import sys\nprint(5 if 1 is 1 else '\\d')\nexit()"}, id="warnings-and-exit"),
        case("c", {"hw/a.c": ADD_C % "add.h", "hw/inc/Add.h": "int add(int, int);", "hw/-sums.c": BODY_C}),
        case("c", {"a.c": ADD_C % "add.c", "add.c": BODY_C}, id="included-source"),
        case("c", {"a.c": 'main() { printf("%.0f\\n", __builtin_sqrt(25)); }'}, id="warnings"),
        case(
            "c", {"a.c": 'int strlen(char *s) { return 0; }\nint main() { printf("%d%s", 5, "\\n"); }'}, id="own-strlen"
        ),
        case(
            "c", {"a.c": 'char a[3000000000];\nint main() { scanf("%c", a); printf("%d\\n", *a - 45); }'}, id="sparse"
        ),
        case("cpp", {"a.cc": ADD_C % "add.hpp", "add.hpp": "int add(int, int);", "add.C": BODY_C}),
        case(
            "java",
            {
                "x.java": "package hw.one;\n/* public class No {} */ public class Größe { static int five = 5; }",
                "Sum-1.java": "\ufeffpackage hw.one;\nclass A {}\npublic class Sum { static class In {\n"
                "public static void main(final String... a) { System.out.println(Größe.five); } } }",
                "SumTest.java": "import org.junit.Test; class SumTest {}",
            },
        ),
        case(
            "pascal",
            {
                "MyUnit.PAS": "unit MyUnit; interface const five = 5; implementation end.",
                "a.pas": "uses myunit; begin writeln(five) end.",
            },
        ),
        case("pascal", {"a.dpr": "function f: integer; begin result := 5 end; begin writeln(f) end."}, id="delphi"),
        case("cpp", '#include <cstdio>\nint concept = 5;\nint main() { printf("%d\\n", concept); }', id="c++17"),
        case("javascript", {"n.js": "exports.n = 5", "a.js": "console.log(require('./n').n)"}),
        case(
            "javascript", {"n.js": "export const n = 5", "a.js": "import {n} from './n.js'\nconsole.log(n)"}, id="esm"
        ),
        case("rust", {"n.rs": "pub const N: i32 = 5;", "a.rs": 'mod n; fn main() { println!("{}", n::N) }'}),
    ],
)
def test_programs_of_all_shapes(rig, language, files):
    assert rig.output(language, files) == "5\n"


@pytest.mark.parametrize(
    ("language", "files", "words"),
    [
        case("python", {"a.py": "import b", "b.py": "x = 1\nreturn x"}, '"b.py", line 2'),
        case("python", "x = " + "(" * 5000 + ")" * 5000, "too many nested", id="deep"),
        case("python", "x = " + "1 + " * 100_000 + "1", "sum.py cannot be compiled", id="long"),
        case("javascript", {"a.js": "require('./b')", "b.js": "let = ;"}, "b.js:1"),
        case("java", "class Sum { void main(int x) {} }", "sum.java has no main method"),
        case("pascal", "unit sum; interface implementation end.", "sum.pas"),
        case("c", "int f(void); int main(void) { return f(); }", "undefined reference to `f'", id="link"),
        case("c", b"#error \xff: No space left on device\n", "#error", id="quotes-0xff"),
        case("c", "#warning w\n" * 300 + "int main(void) { oops; }", "oops", id="warnings-first"),
    ],
)
def test_refusals(rig, language, files, words):
    message = rig.refusal(language, files)
    assert words in message
    assert 0 < len(message) < 15_000
    assert "/cc" not in message


@pytest.mark.needs("gcc")
def test_a_problems_flags_override_the_defaults(rig):
    strict = ("-ansi", "-Wall", "-Wextra", "-pedantic", "-Werror")
    modern = SUMS["c"].replace("return 0;", "for (int i = 0; i < 1; i++) {} return 0;")
    assert rig.output("c", SUMS["c"], strict) == rig.output("c", modern) == "5\n"
    with pytest.raises(CompileError, match="C99"):
        rig.build("c", modern, strict)


@pytest.mark.needs("rustc")
def test_a_flag_that_cannot_be_repeated_replaces_ours(rig):
    assert rig.output("rust", 'fn main() { let async = 5; println!("{}", async) }', ("--edition", "2015")) == "5\n"


@pytest.mark.parametrize("language", [case(language) for language in SUMS if language not in ("pypy", "cpp")])
def test_an_unknown_flag_is_the_teachers_mistake(rig, language):
    with pytest.raises(JudgeError, match=f"languages.{language}.flags"):
        rig.build(language, SUMS[language], ("--no-such-flag",))


@pytest.mark.parametrize(
    ("language", "name", "source", "place"),
    [
        case("python", "my sum.py", "import json\njson.loads('')", b'File "my sum.py", line 2'),
        case("java", "Sum-1.java", SUMS["java"].replace("in.nextInt()", "1 / x.length"), b"(Sum-1.java:2)"),
        case("javascript", "my sum.js", "\nnull.x", b"my sum.js:2"),
    ],
)
def test_error_text_is_free_of_our_paths(rig, language, name, source, place):
    executable = rig.build(language, {name: source})
    said = executable.tidy(rig.start(executable).stderr)
    assert place in said
    assert not any(path.encode() in said for path in executable.readable)


@pytest.mark.needs("fpc")
def test_pascal_can_use_files(rig):
    source = """program counting; var a, b: longint;
    begin assign(input, 'word.in'); reset(input); assign(output, 'word.out'); rewrite(output);
    read(a, b); writeln(a + b); close(input); close(output) end."""
    outcome = rig.start(rig.build("pascal", source), b"", files=[("word.in", b"2 3\n")], collect=["word.out"])
    assert outcome.files == {"word.out": b"5\n"}


@pytest.mark.needs("g++")
def test_the_header_is_precompiled_once_and_only_for_those_who_use_it(new_rig):
    rig = new_rig()
    assert rig.output("cpp", "// #include <bits/stdc++.h>\n" + SUMS["cpp"]) == "5\n"
    assert not list(rig.cache.rglob("*.gch"))
    source = (
        "// mine\n" + "#include <bits/stdc++.h>\n" * 2 + "int main() { std::thread([] { std::cout << 5; }).join(); }"
    )
    assert rig.output("cpp", source, ("-H",)) == "5"
    (header,) = rig.cache.rglob("*.gch")
    rig.requests.clear()
    assert (
        "! " in rig.refusal("cpp", "#include <bits/stdc++.h>\noops", ("-H",)).split("stdc++.h.gch")[0]
    )  # -H: it was used
    assert not any("-xc++-header" in argv for argv in rig.requests)
    header.unlink()  # it is large


@pytest.mark.needs("javac")
def test_javac_starts_from_an_archive_that_it_accepts(rig):
    # With -Xshare:on, the JVM refuses to start unless it can map the archive.
    assert rig.output("java", SUMS["java"], ("-J-Xshare:on",)) == "5\n"
    assert any("SharedArchiveFile" in word for word in rig.builds("Sum.java")[-1])
