"""Workbooks, and sheets that are not Unicode."""

import openpyxl
import pytest

from judge.lms.sheets.table import Sheet
from judge.model.errors import InputError
from tests.support.downloads import zipped


def test_a_workbook_is_read_as_excel_shows_it_and_edited_as_csv(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "name", "HW"], [1001.0, "Два; Студент"], [], [7, "One, A", 0.1 + 0.2], ["002"]):
        book.active.append(row)
    book.active["A4"].number_format = "0000"
    book.create_sheet("Empty")
    book.save(tmp_path / "book.xlsx")
    sheet = Sheet(tmp_path / "book.xlsx")
    expected = '\ufeffid,name,HW\r\n1001,Два; Студент,5\r\n,,\r\n0007,"One, A",0.3\r\n002,,\r\n'
    assert (sheet.edited(2, {2: "5"}).decode(), sheet.review) == (expected, [])

    book.create_sheet("Other").append(["A note"])
    book.active = book["Other"]
    book.save(tmp_path / "book.xlsx")
    assert '"Sheet" was read' in Sheet(tmp_path / "book.xlsx").review[0].reason


def test_huge_workbooks_are_refused(tmp_path):
    (tmp_path / "packed.xlsx").write_bytes(zipped({"xl/sharedStrings.xml": bytes(65 << 20)}))
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000"] = "id"
    book.save(tmp_path / "sparse.xlsx")
    for name in ("packed.xlsx", "sparse.xlsx"):
        with pytest.raises(InputError, match="too large"):
            Sheet(tmp_path / name)


@pytest.mark.parametrize(("name", "codec"), [("Студент", "cp1251"), ("学生", "gbk"), ("Łąka", "cp1250")])
def test_the_given_encoding_is_used_and_a_garbled_guess_is_listed(tmp_path, name, codec):
    path = tmp_path / "roster.csv"
    path.write_bytes(f"id,name\ns1,{name}\n".encode(codec))
    sheet = Sheet(path, codec)
    assert (sheet.rows[1].cells, sheet.review) == (["s1", name], [])
    assert sheet.edited(0, {}) == path.read_bytes()
    assert "--encoding" in Sheet(path).review[0].reason
    path.write_text(f"id,name\ns1,{name}\n", encoding="utf-8")
    assert Sheet(path, codec).rows[1].cells == ["s1", name]
