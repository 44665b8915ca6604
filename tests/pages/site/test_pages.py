"""What the pages say about a course and its problems."""

import io
import re
import zipfile

import pytest
from markupsafe import Markup

from judge.model.errors import JudgeError


def words(html):
    return Markup(html).striptags()


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("limits: {time: 1500ms, memory: 64MiB}", "Time limit1.5 s Memory limit64 MiB Output limit8 MiB"),
        ("compare: exact", "character for character"),
        ("compare: unordered", "in any order, each as many times as expected"),
        ("compare: lines", "the expected lines, in the same order. Spaces at the end of a line"),
        ("compare: tokens", "Numbers are compared as text"),
        ("compare: float", "its absolute or relative error is at most 0.000001."),
        ("compare: float\ntolerance: 10\ntolerance_kind: absolute", "its absolute error is at most 10."),
        ("compare: checker\nchecker: staff.py", "A checker program reads your output"),
        ("interactor: staff.py", "Flush the output after each line"),
        ("ignore_case: true", "Capital and small letters count as the same."),
        ("allow_prompts: true", "“Enter a number:”, is ignored"),
        ("files: {input: a.in, output: a.out}", "the file a.in or from standard input, and write to the file a.out"),
        ("allowed_languages: [c, cpp, java]", "Write your program in C, C++ or Java."),
        ("languages: {java: {time_factor: 2.5}}", "In Java, the time limit is 5 s."),
        ("languages: {c: {flags: [-ansi, -Wall]}}", "In C, your program gets the options -ansi -Wall."),
    ],
)
def test_the_spec_in_plain_words(site, course, spec, said):
    course.write("problems/sum/staff.py", "")
    site.add("sum", spec + "\n")
    assert said in words(site.page())


def test_groups(site, course):
    course.edit(
        "problems/sum/problem.yaml", "points: 60", "points: 2.5\n    scoring: each\n    requires: [sample, small]"
    )
    text = words(site.page().replace("<t", " <t"))
    assert "small Every test in a group must pass. 40" in text
    assert "equal share of its group's points. You must first pass the samples and small. 2.5 Total 42.5" in text


def test_the_course_file_sets_title_order_and_drafts(site, course):
    for name in ("week10", "week2", "exam"):
        site.add(name)
    assert re.findall(r'href="(\w+).html', site.page("index.html")) == ["exam", "sum", "week2", "week10"]
    course.write("course.yaml", "title: R&D <1>\nintroduction: Be *brave*.\norder: [week10, gone]\ndrafts: exam\n")
    index = site.page("index.html")
    assert re.findall(r'href="(\w+).html', index) == ["week10", "sum", "week2"]
    assert "<h1>R&amp;D &lt;1&gt;</h1>" in index
    assert "<em>brave</em>" in index
    assert [warning.message for warning in site.warnings()] == ["there is no problem gone"]
    assert b">Draft<" in site.build(with_drafts=True).files["exam.html"]


def test_a_problem_cannot_take_the_name_of_another_page(site):
    site.add("index")
    site.add("Booklet")
    assert re.findall(r'href="(.*?)"', site.page("index.html")) == [
        *("Booklet-problem.html", "index-problem.html", "sum.html")
    ]


def test_the_download_holds_samples_starter_and_attachments(full_site):
    with zipfile.ZipFile(io.BytesIO(full_site.build().files["downloads/sum.zip"])) as archive:
        assert [name for name in archive.namelist() if "/check_files/" not in name] == [
            "sum/check.py",
            *("sum/samples/1.ans", "sum/samples/1.in", "sum/samples/2.ans", "sum/samples/2.in"),
            *("sum/start.py", "sum/words.txt"),
        ]
        assert archive.read("sum/samples/1.in") == b"2 3\n"
        assert {entry.date_time for entry in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}


def test_an_interactive_problem_shows_its_dialogue_and_never_its_input(full_site, course):
    course.write("testdata/guess/sample/1.in", "THE NUMBER\n")
    course.write("testdata/guess/sample/1.ans", "THE NUMBER\n")
    rows = re.findall(r"<tr><td>(.*?)</td><td>(.*?)</td></tr>", full_site.page("guess.html"))
    assert [tuple(map(words, row)) for row in rows] == [("", "50"), ("lower", ""), ("", "25"), ("correct", "")]
    assert not any(b"THE NUMBER" in data for data in full_site.build().files.values())
    course.write("testdata/guess/sample/1.interaction", ">50\nlower\n")
    assert full_site.errors()[0].startswith("testdata/guess/sample/1.interaction:2: this line belongs to neither side")


@pytest.mark.parametrize(
    ("data", "note"),
    [(b"1\n" * 201, "Only the start"), (b"1" * 100_000, "Only the start"), (b"\xff\x1b\n", "shown as escapes")],
    ids=["long", "wide", "binary"],
)
def test_a_sample_that_cannot_be_shown_whole_is_offered_for_download_and_not_for_copying(site, course, data, note):
    course.write("testdata/sum/sample/1.in", data)
    page = site.page()
    assert note in page
    assert 'href="samples/sum/1.in"' in page
    assert page.count("<button") == 1
    assert site.build().files["samples/sum/1.in"] == data


def test_a_problem_without_statement_or_samples(site, course):
    course.write("problems/bare/problem.yaml", site.groups)
    assert "Sample" not in site.page("bare.html")
    assert [warning.message for warning in site.warnings()] == ["is missing, so the page has no statement"]
    course.write("problems/bare/statement.pdf", "%PDF-1.4\n")
    assert 'href="files/bare/statement.pdf"' in site.page("bare.html")


def test_the_reference_answers_a_sample_and_the_visualiser_draws_it(site, course):
    course.write("testdata/sum/sample/2.in", "20 22\n")
    course.edit("problems/sum/problem.yaml", "limits:", "visualiser: draw.py\nlimits:")
    source = """\
        import sys
        answer = open(sys.argv[2]).read().strip()
        if answer != "5":
            print(f'<svg xmlns="http://www.w3.org/2000/svg"><text>{answer}</text></svg>')
    """
    course.write("problems/sum/draw.py", source)
    files = site.build().files
    assert files["samples/sum/2.ans"] == b"42\n"
    assert b"<text>42</text>" in files["pictures/sum/2.svg"]
    assert re.findall(rb'<img [^>]*src="(.*?)"', files["sum.html"]) == [b"pictures/sum/2.svg"]
    course.write("problems/sum/draw.py", "print('<svg><text></svg>')")
    with pytest.raises(JudgeError, match="visualiser of sum drew for sample 1 is not well-formed"):
        site.build()


def test_the_booklet_keeps_ids_apart_and_its_links_whole(full_site):
    booklet = full_site.page("booklet.html")
    ids = re.findall(r' id="(.*?)"', booklet)
    assert len(ids) == len(set(ids))
    assert {"p1-input", "p2-input"} < set(ids)
    assert set(re.findall(r'href="#(.*?)"', booklet)) < set(ids)


def test_a_course_overrides_templates_and_styles(site, course):
    course.write("logo.svg", site.svg)
    course.write("templates/course.css", "@media print{#main{color:red}}")
    course.write(
        "templates/site/page.html",
        '{% extends "judge/site/page.html" %}{% block masthead %}<img src="{{ picture("logo.svg") }}">{% endblock %}',
    )
    files = site.build().files
    assert b"@media print{#main{color:red}}</style>" in files["index.html"]
    assert all(b'<img src="shared/logo.svg">' in files[page] for page in ("index.html", "booklet.html", "sum.html"))
    assert "shared/logo.svg" in files


@pytest.mark.parametrize(
    ("template", "error"),
    [
        ("a\n{% if %}", "2: the template fails: Expected an expression"),
        ("a\n\n{{ problem.secret }}", "3: the template fails: "),
        ('{% include "no.html" %}', "1: there is no template no.html"),
        ('{% extends "site/problem.html" %}', "1: the template extends or includes itself"),
        ('\n{{ picture("no.png") }}', "2: there is no file no.png"),
    ],
)
def test_a_mistake_in_a_course_s_template_has_its_file_and_line(site, course, template, error):
    course.write("templates/site/problem.html", template)
    assert site.errors()[0].startswith(f"templates/site/problem.html:{error}")
