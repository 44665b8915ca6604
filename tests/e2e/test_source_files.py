"""Students' files as they really come, through the whole command."""

import pytest

from tests.languages.reading.test_decoding import notebook
from tests.support.languages import PYTHON_SUM, SUMS, case


@pytest.mark.parametrize(
    ("language", "name", "data", "note"),
    [
        case("python", "sum.py", f"# größer\n{PYTHON_SUM}".encode("utf-16"), "UTF-16", id="utf-16"),
        case("python", "sum.py", f"# 求和\n{PYTHON_SUM}".encode("gbk"), "is not UTF-8", id="gbk"),
        case("python", "sum.py.txt", PYTHON_SUM.encode(), "was read as sum.py", id="txt"),
        case("python", "sum.ipynb", notebook(PYTHON_SUM).encode(), "notebook", id="notebook"),
        case("java", "Sum-1.java", SUMS["java"].encode("utf-8-sig"), "byte-order mark"),
    ],
)
def test_a_repaired_file_is_accepted_with_a_note(judge, course, language, name, data, note):
    result = judge.run(course, data, name, status=0)
    assert (result["verdict"], result["language"]) == ("AC", language)
    assert note in " ".join(result["notes"])
    assert (judge.folder / "submitted" / name).read_bytes() == data


def test_typographic_quotes_are_a_compile_error(judge, course):
    done = judge("-C", course.root, "run", "sum", course.write("sum.py", "x = 1\nprint(“5”)\n"), status=1)
    assert "CE" in done.stdout
    assert "line 2: replace “" in done.stdout


def test_a_word_document_is_unreadable(judge, course):
    done = judge("-C", course.root, "run", "sum", course.write("sum.docx", b"PK\x03\x04\0"), status=2)
    assert "is a Word document" in done.stderr


def test_a_missing_toolchain_is_never_the_students_fault(judge, course):
    program = course.write("sum.pas", SUMS["pascal"])
    done = judge("-C", course.root, "run", "sum", program, env={"PATH": judge.folder}, status=3)
    assert "apt install fp-compiler" in done.stdout + done.stderr


def test_a_class_in_a_legacy_encoding_under_a_driver(judge, course, tmp_path):
    tests = 'groups: [{name: all, points: 10, tests: [{input: "1\\n", answer: "Да\\n"}]}]\n'
    course.spec(tests + "languages: {python: {include: given}}\n")
    course.write("problems/sum/given/main.py", "from words import yes\nprint(yes())\n")
    for sample in (course.root / "problems/sum/samples").glob("*"):
        sample.unlink()
    library = 'def yes():\n    return "Да"\n'
    course.write(tmp_path / "class/s001.py", library.encode("cp1251"))
    course.write(tmp_path / "class/s002/Words-1.py", library.encode())
    judge("-C", course.root, "grade", tmp_path / "class", "--out", tmp_path / "out", status=0)
    rows = (tmp_path / "out/grades.csv").read_text().split()[1:]
    assert [row.rpartition(",")[2] for row in rows] == ["10", "10"]
    assert "--encoding cp1251" in (tmp_path / "out/results.json").read_text()
