import openpyxl
import pytest

from judge.lms.sheets.marksheet import MarkedStudents, blank_marks, read_marks
from judge.lms.sheets.table import Sheet
from judge.model.errors import InputError
from judge.model.intake import Student

HEADER = "student,item,points,file,line,comment\n"


def read(folder, text, codec="utf-8"):
    (folder / "marks.csv").write_bytes(text.encode(codec))
    rows = read_marks(folder, {"style": 10}, ["sum"], None).rows
    return [(row.student, row.item, row.points, row.file, row.line, row.comment) for row in rows]


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        (HEADER + 's1,style,7.5,a.py,2,"Très ""bien"",\n  go on"\ns2,style,,,,\n', "utf-8"),
        (HEADER.replace(",", ";") + 's1;Style;7,50;a.py;2;"Très ""bien"",\r\n  go on"\r\n;;;;;\r\n', "cp1252"),
        (
            "Week 1\n\nComment\tName\tLine\tFile\tPoints\tItem\tStudent\n"
            '"Très ""bien"",\n  go on"\tA\t2.0\ta.py\t7,5\tstyle\ts1',
            "utf-16",
        ),
    ],
)
def test_it_is_read_as_a_spreadsheet_saves_it(tmp_path, text, codec):
    assert read(tmp_path, text, codec) == [("s1", "style", 7.5, "a.py", 2, 'Très "bien",\n  go on')]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("s1,style,10.5,,,", "above its maximum of 10"),
        ("s1,style,-1,,,", "negative"),
        ("s1,style,7/10,,,", "not a number"),
        ("s1,style,nan,,,", "not a number"),
        ("s1,stile,1,,,", "did you mean style?"),
        ("s1,sum,1,,,", "overrides.yaml"),
        ("s1,,1,,,", "no item"),
        (",style,1,,,", "names no student"),
        ("s1,,,a.py,0,Hm", "not a line number"),
        ("s1,style,7,5,,,", "more cells"),
        ("s1,style,7,,,Good, but long", "more cells"),
    ],
)
def test_a_mistake_has_its_line_and_a_fix(tmp_path, row, said):
    with pytest.raises(InputError, match=said) as caught:
        read(tmp_path, f"{HEADER}s0,style,0,,,\n{row}\n")
    [mistake] = caught.value.diagnostics
    assert (mistake.file, mistake.line) == (str(tmp_path / "marks.csv"), 3) and mistake.fix


@pytest.mark.parametrize(("header", "said"), [("s1,style,3", "no header"), ("student,item,points,coment", "comment")])
def test_no_column_is_lost_in_silence(tmp_path, header, said):
    with pytest.raises(InputError, match=said):
        read(tmp_path, f"{header}\ns1,style,3\n")


def test_a_workbook_beside_the_blank_file_counts(tmp_path):
    book = openpyxl.Workbook()
    for row in (HEADER.strip().split(","), ["s1", "style", 2.5]):
        book.active.append(row)
    book.save(tmp_path / "marks.xlsx")
    assert read(tmp_path, HEADER + "s1,style,,,,\n") == [("s1", "style", 2.5, "", None, "")]
    with pytest.raises(InputError, match="only one can count"):
        read(tmp_path, HEADER + "s1,style,1,,,\n")


def test_every_id_of_the_blank_file_leads_back_to_its_student(tmp_path):
    ids = ["0042", "7", "007", "0009", "09", "1E5", "3-4", "1234567890123456", "=1+1", "Ann  Lee", "é"]
    students = [Student(id=id_) for id_ in ids]
    (tmp_path / "marks.csv").write_bytes(blank_marks(students, ["style"]))
    cells = [row[0] for row in Sheet(tmp_path / "marks.csv").rows[1:]]
    assert cells[:9] == ["0042", "7", "'007", "'0009", "'09", "'1E5", "'3-4", "'1234567890123456", "'=1+1"]
    find = MarkedStudents(students).find
    assert [find(cell) for cell in cells] == [[id_] for id_ in ids]
    assert [find(key) for key in ("42", "42.0", "9", "8")] == [["0042"], ["0042"], ["0009", "09"], []]
