"""Which files make a program, and under which names."""

from pathlib import Path

import pytest

from judge.languages.reading.problem_programs import load_problem_program
from judge.languages.reading.source import (
    MAX_SOURCE_BYTES,
    Unreadable,
    load_program,
    read_program,
    separate_programs,
    source_name,
)
from judge.model.errors import InputError
from judge.model.problem import Problem
from judge.model.run import Profile
from tests.support.languages import PYTHON_SUM, SUMS, sources


def problem(*allowed):
    return Problem(name="sum", folder=Path(), groups=(), allowed_languages=allowed)


def write(folder, files):
    for file in sources(files):
        (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
        (folder / file.name).write_bytes(file.data)
    return folder


def names(program):
    return [file.name for file in program.files]


@pytest.mark.parametrize(
    ("given", "repaired"),
    [
        *[
            (name, "sum.py")
            for name in ("sum.py", "sum.py.txt", "sum.py.TXT.txt", "sum.ipynb", "sum.py.py", "sum.txt.py ")
        ],
        ("hw.1/Sum.JAVA.txt", "hw.1/Sum.JAVA"),
        ("add.h", "add.h"),
        *[(name, None) for name in ("sum.docx", "sum.py.docx", "sum.txt", "sum", ".py", "a.py/b", "sum.pyc", "")],
    ],
)
def test_names_after_repairs(catalog, given, repaired):
    assert source_name(given, catalog) == repaired


@pytest.mark.parametrize(
    ("name", "allowed", "language"),
    [
        ("a.py", (), "python"),
        ("a.PY3", ("pypy", "python"), "python"),
        ("a.py", ("pypy",), "pypy"),
        ("a.py", ("c",), "python"),
        ("a.c", (), "c"),
        ("a.C", (), "cpp"),
        ("A.C", ("c",), "c"),
        ("a.cxx", (), "cpp"),
    ],
)
def test_the_language_follows_the_suffix_and_the_problem(catalog, name, allowed, language):
    assert read_program(sources({name: "x"}), catalog, problem=problem(*allowed)).language == language


def test_a_given_language_wins_over_the_name(catalog):
    for name in ("sum", "sum.c", "sum.txt"):
        program = read_program(sources({name: "x"}), catalog, language="cpp")
        assert (program.language, names(program)) == ("cpp", ["sum.cpp"])
    with pytest.raises(InputError, match="did you mean cpp"):
        read_program(sources({"a.c": "x"}), catalog, language="C++")


def test_only_a_repair_leaves_a_note(catalog):
    assert read_program(sources({"sum.py": PYTHON_SUM, "README.md": "hello"}), catalog).notes == ()
    assert read_program(sources({"sum.py.txt": PYTHON_SUM}), catalog).notes == ("sum.py.txt was read as sum.py",)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"sum.docx": b"PK\x03\x04\0"}, "sum.docx: is a Word document"),
        ({"sum.py": b"PK\x03\x04\0"}, "sum.py: is a Word document"),
        ({"sum.py": b"{\\rtf1 print}"}, "rich text"),
        ({"sum.c": b"\x01\0\0\0\0\0\x02"}, "not a text file"),
        ({"sum.rb": "puts 5"}, "must end in one of .py .c .cpp"),
        ({"add.h": "int add();"}, "add.h"),
        ({"sum.py": "#" * (MAX_SOURCE_BYTES + 1)}, "larger than 4 MiB"),
        ({f"{n}.py": "" for n in range(501)}, "more than 500"),
        ({}, "no file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_source_is_unreadable(catalog, files, words):
    with pytest.raises(Unreadable, match=words):
        read_program(sources(files), catalog)


@pytest.mark.parametrize("name", ["../../a.py", "/etc/a.py", "C:\\hw\\a.py", "a\udcff\n/a.py"])
def test_a_name_cannot_point_outside(catalog, name):
    assert names(read_program(sources({name: PYTHON_SUM}), catalog)) == ["a.py"]


def test_the_longest_names_can_be_built(rig):
    assert rig.output("python", {"é" * 200 + ".py": PYTHON_SUM}) == "5\n"


MAIN_C = SUMS["c"]


@pytest.mark.parametrize(
    ("files", "programs"),
    [
        ({"a.py": PYTHON_SUM, "main.py": PYTHON_SUM, "Sum.py": PYTHON_SUM}, [["Sum.py"], ["main.py"], ["a.py"]]),
        ({"sum.py": "def f(): pass\nprint(1)", "z.py": "from sum import f\nf()"}, [["z.py", "sum.py"]]),
        ({"a.py": PYTHON_SUM, "unused.py": "import os\nN = 1\ndef f():\n    pass"}, [["a.py"]]),
        ({"a.py": "import b\nb.f()", "b.py": "import a\nprint()"}, [["a.py", "b.py"]]),
        ({"a.py": "import h\nh.f()", "b.py": "import h\nh.g()", "h.py": ""}, [["a.py", "h.py"], ["b.py", "h.py"]]),
        ({"v1/a.py": "import a\nprint(1)", "v2/a.py": "print(2)"}, [["v1/a.py"], ["v2/a.py"]]),
        ({"sum.py": PYTHON_SUM, "sum.py.txt": PYTHON_SUM}, [["sum.py"], ["sum.py.txt"]]),
        ({"a.c": MAIN_C, "b.c": MAIN_C, "h.c": "/* int main() {} */"}, [["a.c", "h.c"], ["b.c", "h.c"]]),
        ({"a.c": '#include "b.h"\n' + MAIN_C, "b.h": "", "b.c": MAIN_C}, [["a.c", "b.h"], ["b.c"]]),
        ({"Sum.java": SUMS["java"], "Sum-1.java": SUMS["java"]}, [["Sum.java"], ["Sum-1.java"]]),
        ({"a.py": PYTHON_SUM, "sum.c": MAIN_C}, [["sum.c"], ["a.py"]]),
        ({"sum.docx": b"PK\x03\x04"}, []),
    ],
)
def test_independent_programs_are_told_apart(catalog, files, programs):
    found = separate_programs(sources(files), catalog, problem=problem())
    assert [[file.name for file in program] for program in found] == programs


def test_the_callers_choice_is_kept_and_stated(catalog):
    program = read_program(sources({"b.py": PYTHON_SUM, "sum.py": PYTHON_SUM}), catalog, problem=problem())
    assert names(program) == ["b.py"]
    assert program.notes == ("the program starts from b.py, which does not use sum.py",)


def test_a_folder_is_read_without_its_clutter(catalog, tmp_path):
    files = {"hw/a.py": PYTHON_SUM, "hw/sum.py": "import h\nh.f()", "hw/h.py": "", "__MACOSX/hw/._sum.py": b"\0\5"}
    write(tmp_path, files | {".venv/x.py": "print()", "hw/notes.pdf": b"%PDF-"})
    assert names(load_program(tmp_path, catalog, problem=problem())) == ["sum.py", "h.py"]
    with pytest.raises(InputError, match="cannot be read"):
        load_program(tmp_path / "absent.py", catalog)


def test_a_staff_file_brings_what_it_imports_or_names(rig, tmp_path):
    generator = """from pathlib import Path
from judge import kit
import shapes.square, random
from common import N
print(N, open("words.txt").read().split(), (Path(__file__).parent / "words.txt").is_file(), kit.Random(1).randint(5, 5))
"""
    files = {"judge.py": generator, "common.py": "from deeper import N", "deeper.py": "N = 5", "words.txt": "a\r\nb"}
    write(tmp_path, files | {"shapes/square.py": "", "random.py": "print()", "secret.txt": ""})
    program = load_problem_program(tmp_path / "judge.py", rig.catalog)
    assert sorted(names(program)) == ["common.py", "deeper.py", "judge.py", "shapes/square.py", "words.txt"]
    outcome = rig.start(rig.builder.build(program, Profile.TRUSTED))
    assert outcome.stdout == b"5 ['a', 'b'] True 5\n", outcome


@pytest.mark.needs("g++")
@pytest.mark.parametrize("start", ["check", "check/main.cc"])
def test_a_staff_program_brings_its_headers(rig, tmp_path, start):
    main = '#include "../lib.h"\n#include "add.h"\nint main() { std::printf("%d", add(2, 3)); }'
    files = {"lib.h": "#include <cstdio>", "check/main.cc": main, "check/add.h": "int add(int, int);"}
    write(tmp_path, files | {"check/add.cc": "int add(int a, int b) { return a + b; }", "check/other.cc": SUMS["cpp"]})
    program = load_problem_program(tmp_path / start, rig.catalog)
    assert sorted(names(program)) == ["check/add.cc", "check/add.h", "check/main.cc", "lib.h"]
    assert rig.start(rig.builder.build(program, Profile.TRUSTED)).stdout == b"5"


def test_an_unreadable_staff_file_is_named_by_its_path(catalog, tmp_path):
    with pytest.raises(InputError, match=str(tmp_path / "check.sh")):
        load_problem_program(write(tmp_path, {"check.sh": "exit 42"}) / "check.sh", catalog)
