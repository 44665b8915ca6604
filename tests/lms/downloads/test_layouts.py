"""Plain folders and zips: who the students are, and which file answers which problem."""

import pytest

from judge.languages.reading.source import load_program
from judge.lms.downloads.matching import RULE
from judge.lms.downloads.read import read_class
from judge.model.errors import InputError
from tests.support.downloads import CATALOG, RIGHT, WRONG, graded, problem, read, reviewed, save, zipped

C_MAIN = '#include <stdio.h>\nint add(int, int);\nint main(void) { printf("%d", add(2, 3)); }\n'
C_ADD = "int add(int a, int b) { return a + b; }\n"


@pytest.fixture(params=["class", "class.zip"])
def place(request, tmp_path):
    return tmp_path / request.param


def names(intake, number=0):
    return [file.name for file in intake.submissions[number].program.files]


@pytest.mark.parametrize("wrapper", ["", "week 1/", "downloads/week 1/"])
def test_a_folder_for_each_student_inside_any_wrappers(place, wrapper):
    files = {"001001/sum.py": RIGHT, "001001/maze/main.py": WRONG, "1E5/hw/SUM.PY": RIGHT, "sum/maze.py": WRONG}
    clutter = {"__MACOSX/._x": "x", ".DS_Store": "x", f"{wrapper}1E5/Thumbs.db": "x", f"{wrapper}1E5/README.md": "x"}
    intake = read(save(place, {wrapper + name: text for name, text in files.items()} | clutter), "sum maze")
    assert graded(intake) == {"001001 sum": RIGHT, "001001 maze": WRONG, "1E5 sum": RIGHT, "sum maze": WRONG}
    assert intake.review == ()


@pytest.mark.parametrize(
    "name",
    ["s1/sum.py", "s1/sum/main.py", "s1/Sum/answer.py", "s1/src/sum.py", "s1/anything.py", "s1.py", "week/s1/sum.py"],
)
def test_a_class_of_one(tmp_path, name):
    assert graded(read(save(tmp_path / "class.zip", {name: RIGHT}))) == {"s1 sum": RIGHT}


@pytest.mark.parametrize(
    "files",
    [
        {"s1/mine.zip": zipped({"a.py": RIGHT, "b.py": WRONG})},
        {"s1.zip": zipped({"mine/sum.py": RIGHT})},
        {"s1/v1/sum.py": RIGHT, "s1/v2/sum.py": WRONG},
        {"s1/a.py": RIGHT, "s1/b.py": WRONG},
        {"s1/a.py": RIGHT, "s1/old/a.py": WRONG},
    ],
)
def test_the_parts_of_one_students_work_are_not_students(place, files):
    assert graded(read(save(place, files))) == {"s1 sum": RIGHT}


def test_a_zipped_folder_of_files_under_any_name(tmp_path):
    intake = read(save(tmp_path / "class.zip", {f"monday/s{n}.py": RIGHT for n in range(3)}))
    assert list(graded(intake)) == ["s0 sum", "s1 sum", "s2 sum"]
    assert list(reviewed(intake)) == ["monday"]


def test_a_lone_folder_that_could_be_either_is_on_the_review_list(tmp_path):
    intake = read(save(tmp_path / "class", {"s1/first/sum.py": RIGHT}))
    assert graded(intake) == {"s1 sum": RIGHT}
    assert "one student's work" in reviewed(intake)["s1"]


@pytest.mark.parametrize("wrapper", ["", "class/"])
def test_a_file_for_each_student_with_one_problem(place, wrapper):
    files = {"s1.py": RIGHT, "a.b.py.txt": RIGHT, "maze.py": WRONG, "s4.docx": zipped({"word/x": ""}), "list.csv": "x"}
    intake = read(save(place, {wrapper + name: text for name, text in files.items()}), others=["maze"])
    assert graded(intake) == {"s1 sum": RIGHT, "a.b sum": RIGHT, "maze sum": WRONG, "s4 sum": None}
    assert set(reviewed(intake)) == {f"{wrapper}s4.docx", f"{wrapper}list.csv"}


def test_an_archive_for_each_student_and_an_archive_around_the_class(place):
    students = {"s1.zip": zipped({"sum.py": RIGHT, "maze.py": WRONG}), "s2.zip": zipped({"x/maze.py": RIGHT})}
    intake = read(save(place, {"all.zip": zipped(students)}), "sum maze")
    assert graded(intake) == {"s1 sum": RIGHT, "s1 maze": WRONG, "s2 maze": RIGHT}
    assert intake.submissions[2].path == "all.zip/s2.zip/x/maze.py"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Sum (2).py", "sum"),
        ("sum - Copy.py", "sum"),
        ("sum-1.py.txt", "sum"),
        ("sum.py.py", "sum"),
        ("sum-0a1b2c3d-0000-4000-8000-0123456789ab.py", "sum"),
        ("TwoSum.py", "two-sum"),
        ("two_sum-3.py", "two-sum"),
        ("s1_two_sum_final.py", "two-sum"),
        ("hw-1.py", "hw-1"),
        ("hw-1-2.py", "hw-1"),
        ("hw-2.py", "hw"),
        ("summary.py", None),
        ("sum_and_hw.py", None),
    ],
)
def test_file_names(tmp_path, name, expected):
    intake = read(save(tmp_path / "class", {f"s1/{name}": RIGHT, "s2/": ""}), "sum two-sum hw hw-1")
    assert graded(intake) == ({f"s1 {expected}": RIGHT} if expected else {})
    assert (f"s1/{name}" in reviewed(intake)) == (expected is None)
    assert any(submission.guesses for submission in intake.submissions) == ("final" in name)


def test_an_empty_folder_is_a_student_to_review(place):
    intake = read(save(place, {"s1/sum.py": RIGHT, "s2/": "", "s3/.DS_Store": "x", "sum.py": WRONG}))
    assert [student.id for student in intake.students] == ["s1", "s2", "s3"]
    assert set(reviewed(intake)) == {"s2", "s3", "sum.py"}


def test_files_for_other_problems_are_reviewed_only_where_nothing_else_is_graded(place):
    files = {
        "s1/maze.py": WRONG,
        "s2/maze/main.py": WRONG,
        "s2/mine.py": RIGHT,
        "s3/Maze-1.py": WRONG,
        "s3/sum.py": RIGHT,
    }
    intake = read(save(place, files), others=["maze"])
    assert graded(intake) == {"s2 sum": RIGHT, "s3 sum": RIGHT}
    assert list(reviewed(intake)) == ["s1/maze.py"]


@pytest.mark.parametrize(
    ("chosen", "other"),
    [
        ("sum.py", "old/sum.py"),
        ("sum (1).py", "sum.py"),
        ("sum.py", "sum_old.py"),
        ("sum/main.py", "sum/a.py"),
        ("a.py", "b.py"),
    ],
)
def test_of_two_different_files_one_is_graded_and_the_rule_is_stated(place, chosen, other):
    intake = read(save(place, {f"s1/{other}": WRONG, f"s1/{chosen}": RIGHT, "s2/sum.py": RIGHT}))
    assert graded(intake)["s1 sum"] == RIGHT
    [guess] = intake.submissions[0].guesses
    assert (intake.submissions[0].path, intake.review) == (f"s1/{chosen}", ())
    assert f"s1/{other}" in guess.what
    assert RULE in guess.what
    assert guess.stake == ("cost" if other == "sum_old.py" else "either")


def test_equal_copies_are_no_rivals(place):
    assert (
        read(save(place, {"s1/sum.py": RIGHT, "s1/hw.zip": zipped({"sum.py": RIGHT}), "s2/sum.py": RIGHT})).review == ()
    )


def test_an_allowed_language_wins(tmp_path):
    path = save(tmp_path / "class", {"s1/sum.c": C_MAIN, "s1/sum.py": RIGHT})
    intake = read_class(path, [problem("sum", allowed_languages=("python",))], CATALOG)
    assert graded(intake) == {"s1 sum": RIGHT}


USES = "from helper import add\nprint(add(2, 3))\n"
ADD = "def add(a, b):\n    return a + b\n"


@pytest.mark.parametrize(
    ("files", "program", "left"),
    [
        ({"sum.py": USES, "helper.py": ADD, "maze.py": WRONG}, ["sum.py", "helper.py"], []),
        ({"sum.py": "import solution", "solution.py": RIGHT}, ["solution.py"], ["sum.py"]),
        ({"sum.py": "import helper; helper.add(2, 3)", "helper.py": ADD}, ["sum.py", "helper.py"], []),
        ({"sum.c": '#include "work.c"', "work.c": C_MAIN + C_ADD}, ["work.c"], ["sum.c"]),
        ({"sum-1.py": USES, "helper-1.py": ADD}, ["sum-1.py", "helper.py"], []),
        ({"sum/zed.py": USES, "sum/helper.py": ADD}, ["zed.py", "helper.py"], []),
        ({"sum.py": USES, "helper/__init__.py": ADD}, ["sum.py", "helper/__init__.py"], []),
        ({"sum/main.py": "import sum\nprint(1)", "sum/sum.py": ADD}, ["main.py", "sum.py"], []),
        ({"sum.py": "import maze\nprint(1)", "maze.py": ADD}, ["sum.py", "maze.py"], []),
        ({"sum.py": RIGHT + "# see maze", "maze.py": "import sum\nprint(1)"}, ["sum.py"], []),
        ({"sum.py": RIGHT, "test_sum.py": "import sum\nprint(1)"}, ["sum.py"], []),
        ({"sum.py": RIGHT, "check.py": "import sum\nprint(1)"}, ["sum.py"], ["check.py"]),
        ({"sum.c": C_MAIN, "add.c": C_ADD, "maze.c": "unfinished"}, ["sum.c", "add.c"], []),
        ({"sum.c": C_MAIN + C_ADD, "draft.c": C_ADD}, ["sum.c"], ["draft.c"]),
        ({"sum/a.c": C_MAIN, "sum/b.c": C_ADD, "sum/old/a.c": "", "sum/old/b.c": C_ADD}, ["a.c", "b.c"], ["old/a.c"]),
        ({"sum.c": '#include "u.h"\n' + C_MAIN, "u.h": "", "u.c": C_ADD}, ["sum.c", "u.c", "u.h"], []),
        (
            {
                "sum/Main.java": "class Main { public static void main(String[] a) { new Sum(); } }",
                "sum/Sum.java": "class Sum {}",
            },
            ["Main.java", "Sum.java"],
            [],
        ),
    ],
)
def test_a_program_of_several_files(tmp_path, files, program, left):
    path = save(tmp_path / "class", {f"s1/{name}": text for name, text in files.items()} | {"s2/sum.py": RIGHT})
    intake = read(path, "sum maze")
    found = names(intake)
    assert [found[0], *sorted(found[1:])] == program
    told = [f"{item.path} {item.reason}" for item in intake.review]
    told += [guess.what for guess in intake.submissions[0].guesses]
    assert all(name in text for name, text in zip(left, told, strict=True))


@pytest.mark.parametrize(
    ("word", "codec"),
    [("Да", "cp1251"), ("Błąd", "cp1250"), ("Ναι", "cp1253"), ("Hayır", "cp1254"), ("是", "gbk"), ("はい", "cp932")],
)
def test_a_guessed_encoding_is_told_and_its_rivals_are_offered(tmp_path, word, codec):
    text = f'print("{word}")\n'
    path = save(tmp_path / "class", {"s1/sum.py": text.encode(codec), "s2/sum.py": f"# {word}\n{RIGHT}".encode(codec)})
    printing, commenting = read(path).submissions
    assert "--encoding" in printing.program.guesses[0].remedy
    assert text.encode() in [each.main.data for each in (printing.program, *printing.other_readings.values())]
    for certain in (commenting, read(path, encoding=codec).submissions[0]):
        assert (certain.program.guesses, certain.other_readings) == ((), {})


def test_build_products_are_clutter_beside_source_and_unreadable_alone(place):
    built = b"\xca\xfe\xba\xbe\0\0\0\x34"
    files = {"s1/sum.py": RIGHT, "s1/Sum.class": built, "s1/env/pyvenv.cfg": "", "s1/env/bin/x.py": WRONG}
    intake = read(save(place, files | {"s2/Sum.class": built}))
    assert graded(intake) == {"s1 sum": RIGHT, "s2 sum": None}
    assert list(reviewed(intake)) == ["s2/Sum.class"]


def test_many_stray_files_make_a_short_list(tmp_path):
    files = {f"s1/data/{n:03}.dat": "x" for n in range(300)} | {"s1/sum.py": RIGHT}
    review = read(save(tmp_path / "class.zip", files)).review
    assert len(review) == 11
    assert "289 more files" in review[-1].reason


def test_our_own_output_inside_the_download_is_no_student(tmp_path):
    path = save(tmp_path / "class", {"s1/sum.py": RIGHT, "out/grades.csv": "id", "roster.csv": "id"})
    intake = read(path, skip=[path / "out", path / "s1" / ".." / "roster.csv"])
    assert ([student.id for student in intake.students], intake.review) == (["s1"], ())


@pytest.mark.parametrize("files", [{}, {"notes.txt": "x"}, {"s1.py": RIGHT, "s2.py": RIGHT}, {".git/HEAD": "x"}])
def test_no_student_at_all_says_what_was_expected(place, files):
    with pytest.raises(InputError, match=r"no student's work.*s001/sum\.py.*--problem"):
        read(save(place, files), "sum maze")


def test_a_document_inside_a_folder_is_refused_by_its_own_name(tmp_path):
    intake = read(save(tmp_path / "class", {"s1/work/sum.pdf": "%PDF-1.7", "s2/sum.py": RIGHT}))
    assert intake.submissions[0].reason.startswith("sum.pdf: is a PDF document")


@pytest.mark.parametrize(
    "files",
    [
        {"sum.py": RIGHT, "test_sum.py": "import sum\nprint(1)"},
        {"sum.py": RIGHT, "check.py": "import sum\nprint(1)"},
        {"sum.py": "from solution import *", "solution.py": RIGHT},
        {"sum.py": WRONG, "sum-1.py": USES, "helper-1.py": ADD},
        {"a.py": WRONG, "my_sum.py": RIGHT},
        {"a_test.py": WRONG, "mine.py": RIGHT},
        {"a.py": WRONG, "sum/b.py": RIGHT},
        {"sum.c": C_MAIN + C_ADD, "draft.c": C_ADD},
        {"mine.py": RIGHT, "env/pyvenv.cfg": "", "env/bin/main.py": WRONG},
        {"my work.py": RIGHT, "check.py": WRONG, "check_files/problem.json": "{}", "check_files/main.py": WRONG},
    ],
)
def test_a_folder_is_the_same_program_alone_and_in_a_class(tmp_path, files):
    path = save(tmp_path / "class", {f"s1/{name}": text for name, text in files.items()} | {"s2/sum.py": RIGHT})
    alone = load_program(path / "s1", CATALOG, problem=problem("sum"))
    assert [file.data for file in alone.files] == [file.data for file in read(path).submissions[0].program.files]
