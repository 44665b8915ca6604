"""However a source file was saved, it means the same."""

import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from judge.languages.reading import lexical
from judge.languages.reading.decoding import decode_source
from judge.languages.reading.source import Unreadable, read_program
from judge.model.errors import InputError
from tests.support.languages import PYTHON_SUM, SUMS, case, sources

FAMILIES = ["python", "c", "java", "pascal", "javascript", "rust", "other"]
TEXT = "# größer\nprint('é')\n"


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_any_encoding_and_line_end_gives_the_clean_text_and_a_note_on_each(codec, end):
    text, notes = decode_source(TEXT.replace("\n", end).encode(codec), "python")
    assert text == TEXT
    assert len(notes) == 1 + (end != "\n")


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff")))
def test_valid_utf8_is_never_guessed_again(text):
    assert decode_source(text.encode(), "c", "gbk") == (text, [])


def test_what_dos_leaves_at_the_end_is_removed():
    assert decode_source(b"end.\r\n\x1a", "pascal")[0] == "end.\n"


@pytest.mark.parametrize(
    ("data", "fallback", "text"),
    [
        ("# coding: gbk\nx = '和'".encode("gbk"), "cp1251", "# coding: utf-8\nx = '和'"),
        ("#!x\n# -*- coding: gbk -*-\nx = '和'".encode(), None, "#!x\n# -*- coding: utf-8 -*-\nx = '和'"),
        (b"# coding=mbcs\nx = 1", None, "# coding=utf-8\nx = 1"),
        ("# coding: utf-8\nx = 'é'".encode("cp1252"), None, "# coding: utf-8\nx = 'é'"),
        (b"x = 1\n# coding: nonsense", None, "x = 1\n# coding: nonsense"),
        ("x = 'да'".encode("cp1251"), "cp1251", "x = 'да'"),
        ("x = 'é'".encode("cp1252"), "gbk", "x = 'é'"),
        ("总和 = 1".encode("gbk"), None, "总和 = 1"),
        ("x = '表'".encode("shift_jis"), "shift_jis", "x = '表'"),
        ("x = 'café\\n'".encode("cp1252"), None, "x = 'café\\n'"),
    ],
)
def test_a_declared_encoding_comes_before_the_fallback(data, fallback, text):
    assert decode_source(data, "python", fallback)[0] == text


@pytest.mark.parametrize("name", ["nonsense", "utf-16", "rot13", "raw_unicode_escape", "cp037"])
def test_a_bad_fallback_is_the_teachers_mistake(catalog, name):
    with pytest.raises(InputError) as caught:
        read_program(sources({"sum.py": PYTHON_SUM}), catalog, encoding=name)
    assert not isinstance(caught.value, Unreadable)


def letters(codec):
    """Characters of this encoding, those whose second byte means something in code above all."""
    pairs = [bytes([a, b]) for a in range(0x80, 0x100, 5) for b in b"\\{}`\x85\xa1\xd0"]
    return sorted({c for pair in pairs for c in pair.decode(codec, "ignore") if not c.isascii()} - {"\x85"})


COMMENTED = {
    "c": "a; // {}\nb; /* {}*/ c('x');\n",
    "java": "a; // {}user\nb; /* {}*/ c;\n",
    "python": 'a # {}\n"""{}"""\nb\n',
    "pascal": "a; {{ {}}} b; {{{} x }} c('x');\n",
}


@pytest.mark.parametrize("codec", ["gbk", "big5", "shift_jis", "euc_kr", "cp1252", "cp1251"])
@given(data=st.data())
def test_the_default_keeps_the_meaning_whichever_encoding_a_comment_is_in(codec, data):
    comments = st.text(st.sampled_from(LETTERS[codec]), min_size=1, max_size=4)
    family = data.draw(st.sampled_from(list(COMMENTED)))
    written = COMMENTED[family].format(data.draw(comments), data.draw(comments))
    # A few short texts, such as Shift-JIS ﾆ兔, are also valid UTF-8, which is never guessed against.
    assume(written.encode(codec).decode(errors="ignore").encode() != written.encode(codec))
    text, _ = decode_source(written.encode(codec), family)
    assert lexical.code_of(text, family).split() == lexical.code_of(written, family).split()
    assert text.count("\n") == written.count("\n")
    assert "\\\n" not in text or family != "c"
    assert "\\u" not in text or family != "java"


LETTERS = {codec: letters(codec) for codec in ["gbk", "big5", "shift_jis", "euc_kr", "cp1252", "cp1251"]}


@pytest.mark.parametrize(
    ("language", "comment", "codec"),
    [
        case("c", "// 表\n", "shift_jis", id="shift-jis"),
        case("c", "// 成功\n", "big5", id="big5"),
        case("c", "// 求和乗\n", "gbk", id="gbk"),
        case("pascal", "{ 亇 }{ 亄 }", "gbk", id="gbk"),
        case("pascal", "{ café}", "cp1252", id="cp1252"),
        case("python", "# wait… exit(1)\n", "cp1252", id="0x85"),
    ],
)
def test_real_toolchains_agree(rig, language, comment, codec):
    assert rig.output(language, (comment + SUMS[language]).encode(codec)) == "5\n"


@given(
    st.binary(max_size=60) | st.text("\"'\\/*#{}()\n\rRr`é ", max_size=40).map(str.encode), st.sampled_from(FAMILIES)
)
def test_any_bytes_give_text_whose_lines_the_lexer_keeps(data, family):
    text, _ = decode_source(data, family)
    assert "\r" not in text
    assert list(map(len, lexical.code_of(text, family).split("\n"))) == list(map(len, text.split("\n")))


def notebook(*cells, language="python"):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    cells.insert(0, {"cell_type": "markdown", "source": "# Not code"})
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}, "nbformat": 4})


@pytest.mark.parametrize("name", ["sum.ipynb", "sum.ipynb.json", "sum.py"])
def test_a_notebook_is_its_code_cells(rig, name):
    cells = (
        "!pip install it's\n%matplotlib inline",
        "%%bash\nls -l",
        "%%time\nm = 7\nif m:\n    %load_ext x\nn = (12\n%m)\ns = '''\n!kept'''",
        "%time print(n, s.strip())",
    )
    assert rig.output("python", {name: notebook(*cells)}) == "5 !kept\n"
    program = read_program(sources({name: notebook(*cells)}), rig.catalog)
    assert program.main.name == "sum.py"
    assert "notebook" in program.notes[0]


@pytest.mark.parametrize(
    "text", [notebook("x")[:-9], "[]", '{"cells": [1]}', notebook(), notebook("x", language="R"), "[" * 9999]
)
def test_a_notebook_without_python_is_unreadable(catalog, text):
    with pytest.raises(Unreadable, match=r"sum.ipynb: .*notebook.*hand in the code as a .py file"):
        read_program(sources({"sum.ipynb": text}), catalog)
