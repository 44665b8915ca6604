"""The tests that students may see, and the pages of problems with functions, files, rules and memory checks."""

import io
import re
import zipfile

import pytest
from markupsafe import Markup

from judge.pages.site import shown_tests

PROGRAM = r"""
groups:
  - name: open
    points: 1
    show: always
    tests:
      - {name: <b>tiny</b>, input: "1 2\n"}
      - {name: copies, args: [in.txt, a b], given: {in.txt: a.txt}, writes: {out.txt: b.txt}, answer: "done\n"}
      - {args: [-h], exit: 3, matches: "(?i)usage"}
  - {name: later, points: 1, show: after_due, tests: [{name: LATER, input: "LATER\n", answer: "LATER\n"}]}
  - {name: closed, points: 1, hint: TOPSECRET, tests: [{name: TOPSECRET, input: "TOPSECRET\n", answer: "TOPSECRET\n"}]}
"""
TERM = """\
zone: UTC
assignments:
  hw1: {problems: [sum], due: 2020-06-08 12:00, extensions: {s003: 2d}}
"""


def words(html):
    return Markup(re.sub("<(?=pre|td|h4|div|li)", " <", html)).striptags().replace(" Copy", "")


def download(files, name="sum"):
    with zipfile.ZipFile(io.BytesIO(files[f"downloads/{name}.zip"])) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def parts(html):
    """The label and the text of each listing."""
    found = re.findall(r'<div class="label"><span>(.*?)</span>.*?<code>(.*?)</code>', html, re.DOTALL)
    return [(label, Markup(re.sub("<.*?>", "", text)).unescape().strip()) for label, text in found]


@pytest.fixture
def program(course):
    course.write("problems/sum/a.txt", "given\n")
    course.write("problems/sum/b.txt", "written\n")
    course.spec(PROGRAM)
    course.write("course.yaml", TERM)


def test_a_shown_test_has_all_that_it_gives_and_expects(site, program):
    files = site.build(at="2020-06-01").files
    for page in ("sum.html", "booklet.html"):
        html = files[page].decode().partition("Tests that you may see")[2]
        assert re.findall("<h4>(.*?)</h4>", html) == ["&lt;b&gt;tiny&lt;/b&gt;", "copies", "Test 3"]
        assert parts(html) == [
            *(("Input", "1 2"), ("Output", "3")),
            *(("Arguments", "in.txt 'a b'"), ("Given file in.txt", "given")),
            *(("Output", "done"), ("Written file out.txt", "written")),
            *(("Arguments", "-h"), ("Regular expression to be found in the output", "(?i)usage")),
        ]
        assert "must end with exit status 3" in html
        assert "open Shown above 1 later Shown after the deadline 1 closed Hidden 1" in words(html)
    zipped = download(files)
    assert zipped["sum/tests/open/01.ans"] == b"3\n"
    assert zipped["sum/tests/open/02.given/in.txt"] == b"given\n"


@pytest.mark.parametrize(("at", "shown"), [("2020-06-10 12:00", []), ("2020-06-10 12:01", [b"LATER"])])
def test_other_tests_wait_for_the_last_extension_or_for_ever(site, program, at, shown):
    everything = b"".join(site.build(at=at).files.values())
    assert [word for word in (b"LATER", b"TOPSECRET") if word in everything] == shown


def test_a_course_with_a_server_is_told_that_the_site_lacks_its_extensions(judge, course, program):
    def warned(at):
        done = judge("-C", course.root, "publish", "--out", "site", "--at", at)
        return "after_due tests of sum" in done.stderr

    assert not warned("2020-07-01")
    (course.root / ".judge-server").mkdir()
    assert (warned("2020-06-01"), warned("2020-07-01")) == (False, True)


def test_shown_tests_are_bounded(site, course, monkeypatch):
    monkeypatch.setattr(shown_tests, "MAX_TESTS", 2)
    monkeypatch.setattr(shown_tests, "MAX_DOWNLOAD_BYTES", 15_000)
    for number in range(5):
        course.write(f"problems/sum/data/{number}.in", f"{number}\n" * 5000)
        course.write(f"problems/sum/data/{number}.ans", "1\n")
    course.spec("groups: [{name: all, points: 1, show: always, tests: [{files: data/*.in}]}]")
    files = site.build().files
    page = files["sum.html"].decode()
    assert [len(text.split()) for label, text in parts(page) if label == "Input"] == [2, 40, 40]
    assert "This group has 3 more tests." in page
    assert "Only the start is shown. The whole has 9.8 KiB." in page
    assert re.findall('href="(tests/.*?)"', page) == ["tests/sum/all/01-0.in"]
    assert files["tests/sum/all/01-0.in"] == b"0\n" * 5000
    assert [name for name in download(files) if "tests" in name] == ["sum/tests/all/01-0.ans", "sum/tests/all/01-0.in"]


def test_no_test_is_made_before_it_is_shown(site, course):
    course.edit("problems/sum/problem.yaml", "points: 40", "points: 40\n    show: after_due")
    course.write("reference/sum.py", "raise SystemExit(1)")
    assert "Shown after the deadline" in site.page()
    assert not (course.root / "testdata/sum/hidden").exists()


def test_random_tests_from_a_new_secret_get_a_warning(site, course, monkeypatch):
    monkeypatch.delenv("JUDGE_SECRET", raising=False)
    (course.root / "testdata/secret.key").unlink(missing_ok=True)
    course.write("problems/sum/make.py", "print(1, 2)")
    course.spec("groups: [{name: all, points: 1, show: always, tests: [{generate: 'make.py {seed}'}]}]")
    assert "come from a new secret" in site.warnings()[0].message
    assert site.warnings() == []


def test_a_hidden_test_that_a_shown_one_repeats_gets_a_warning(site, course):
    course.write("problems/sum/make.py", "import sys\nprint(1, sys.argv[1])")
    group = "{name: %s, points: 1, show: %s, tests: [{generate: 'make.py {seed}'}]}"
    course.spec(f"groups: [{group % ('open', 'always')}, {group % ('closed', 'never')}]")
    assert "closed/01" in site.warnings()[-1].message


def test_an_interactor_s_input_is_never_on_the_page(site, course):
    course.write("problems/sum/talk.py", "")
    course.spec("interactor: talk.py\ngroups: [{name: all, points: 1, show: always, tests: [{input: TOPSECRET}]}]")
    assert "Shown in your feedback" in site.page()
    assert not any(b"TOPSECRET" in data for data in site.build().files.values())


@pytest.mark.parametrize(("language", "title"), [("python", "Python"), ("c", "C"), ("java", "Java")])
@pytest.mark.parametrize("compare", ["exact", "unordered", "numbers"])
def test_a_library_s_page_speaks_of_calls_alone(site, course, language, title, compare):
    spec = f"library: stats\ncompare: {compare}\nallowed_languages: [{language}]\n"
    course.write("problems/lib/problem.yaml", spec + "groups: [{name: all, points: 1, tests: [{call: f()}]}]")
    course.write("problems/lib/statement.md", "Write f.")
    text = words(site.page("lib.html"))
    assert re.search(rf"in {title}[ 3]*\. The judge loads it under the name stats", text)
    assert ("raise it or a subclass" in text) == ("at any depth" in text) == (language == "python")
    assert not re.search("input|output|prompt", text, re.IGNORECASE)


def test_rules_and_memory_checks_are_stated(site, course):
    course.edit("problems/sum/problem.yaml", "points: 60", "points: 60\n    memcheck: true")
    rules = "allowed_languages: [c]\nrules: {forbid: [qsort, for], recursive: [walk]}\nlimits:"
    course.edit("problems/sum/problem.yaml", "limits:", rules)
    text = words(site.page())
    assert "Do not use qsort or for. walk must be recursive. Code that breaks such a rule earns no points." in text
    assert "must pass. A bad memory access, undefined behaviour or a leak fails a test. 60" in text
    assert text.count("a leak") == 1


def test_a_library_s_samples_and_tests_are_calls(site, course):
    course.write("reference/sum.py", "def add(a, b):\n    return a + b\n")
    course.write("testdata/sum/sample/1.in", "print(add(2, 3))\n")
    course.write("testdata/sum/sample/2.in", "add('a', 'b')\n")
    tests = "[{call: 'add(1, 2)'}, {call: 'add(1, None)', raises: TypeError}]"
    course.spec(f"library: adding\ngroups: [{{name: all, points: 1, show: always, tests: {tests}}}]")
    found = parts(site.page())
    assert [label for label, _ in found] == ["Call", "Expected result"] * 4
    assert [text for _, text in found] == [
        *("print(add(2, 3))", "prints\n5", "add('a', 'b')", "returns 'ab'"),
        *("add(1, 2)", "returns 3", "add(1, None)", "raises TypeError"),
    ]


def test_of_a_unit_test_the_page_has_only_the_name_and_the_kit_the_file(site, course):
    course.write("problems/lib/test_lib.py", "import lib\n\ndef test_adding():\n    assert lib.f() == 'TOPSECRET'\n")
    course.write("reference/lib.py", "def f():\n    return 'TOPSECRET'\n")
    groups = "groups: [{name: all, points: 1, show: always, tests: [{unit: test_lib.py}]}]"
    course.write("problems/lib/problem.yaml", f"library: lib\n{groups}")
    files = site.build().files
    assert re.search(rb"<li>[\w ]*adding</li>", files["lib.html"])
    assert [name for name, data in files.items() if b"TOPSECRET" in data] == ["downloads/lib.zip"]
    assert b"return 'TOPSECRET'" not in files["downloads/lib.zip"]
