"""Nothing hidden reaches the site, by whatever road."""

import os
import re

import pytest

SPEC = """\
compare: checker
checker: check.py
validator: valid.py
languages: {python: {include: driver}}
groups:
  - name: all
    points: 100
    hint: TOP_SECRET
    tests:
      - input: "TOP_SECRET\\n"
      - files: data/*.in
      - generate: make.py seeds.txt
"""
PRIVATE = {
    "testdata/secret.key": "the secret",
    "testdata/sum/hidden/all/1.in": "a hidden test",
    "testdata/renamed/hidden/all/1.ans": "a hidden test",
    "problems/sum/data/1.in": "a hidden test",
    "problems/sum/data/1.ans": "a hidden test",
    "reference/sum.py": "a reference solver",
    "problems/sum/generators/pairs.py": "a generator",
    "problems/sum/make.py": "a generator",
    "problems/sum/seeds.txt": "data for a generator",
    "problems/sum/valid.py": "a validator",
    "problems/sum/driver/main.py": "code that the judge adds to submissions",
    "problems/sum/check.py": "a checker",
    "problems/sum/solutions/AC/sum.py": "a solution",
    "problems/sum/problem.yaml": "the problem's spec",
    "problems/exam/statement.md": "part of a draft",
    "testdata/exam/sample/1.in": "part of a draft",
}
# Where a link may be put, and what makes the site want it.
DOORS = {
    "problems/sum/handout.txt": "attachments: handout.txt\n",
    "problems/sum/start.py": "starter: start.py\n",
    "problems/sum/figure.png": "",
    "problems/sum/statement.md": "",
    "testdata/sum/sample/1.in": "",
    "testdata/sum/sample/1.ans": "",
    "testdata/sum/sample/1.md": "",
    "templates/course.css": "",
}


@pytest.fixture(autouse=True)
def secrets(site, course):
    for name in PRIVATE:
        course.write(name, "TOP_SECRET\n")
    course.spec(SPEC)
    course.write("problems/exam/problem.yaml", "unfinished: [")
    course.write("course.yaml", "drafts: [exam]\n")


def test_a_plain_site_holds_nothing_private(site, course):
    course.write("problems/sum/unused.svg", site.svg)
    files = site.build().files
    assert list(files) == [
        *("booklet.html", "downloads/sum.zip", "how-to-check.html", "index.html"),
        *("samples/sum/1.ans", "samples/sum/1.in", "sum.html"),
    ]
    assert not [name for name, data in files.items() if b"TOP_SECRET" in data or re.search(rb"\bexam\b", data)]


@pytest.mark.parametrize(("name", "kind"), PRIVATE.items())
def test_a_private_file_cannot_be_named(site, course, name, kind):
    relative = os.path.relpath(name, "problems/sum")
    course.write("problems/sum/statement.md", f'[a]({relative})\n![b]({relative})\n<a href="{relative}">c</a>\n')
    course.spec(f"attachments: {relative}\n{SPEC}")
    errors = site.errors()
    assert [error.partition(": ")[0].rpartition("/")[2] for error in errors] == [
        *("problem.yaml:1", "statement.md:1", "statement.md:2", "statement.md:3")
    ]
    assert all(f"{name} is {kind}, which is never published" in error for error in errors)


@pytest.mark.parametrize("make_link", [os.symlink, os.link])
@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("name", ["testdata/secret.key", "problems/sum/data/1.in", "problems/sum/solutions/AC/sum.py"])
def test_a_private_file_cannot_be_reached_through_a_link(site, course, make_link, door, name):
    course.spec(DOORS[door] + SPEC)
    course.write("problems/sum/statement.md", "![a](figure.png)" if "figure" in door else "Text")
    course.write(door, "").unlink()
    make_link(course.root / name, course.root / door)
    (error,) = site.errors()
    assert f"{door} is {PRIVATE[name]}, which is never published" in error


def test_a_link_to_a_folder_is_followed_too(site, course):
    course.write("problems/sum/solutions/idea.svg", site.svg)
    (course.root / "problems/sum/figures").symlink_to("solutions")
    course.write("problems/sum/statement.md", "![a](figures/idea.svg)")
    assert "figures/idea.svg is a solution" in site.errors()[0]


def test_the_sample_folder_cannot_stand_for_hidden_tests(site, course):
    (course.root / "testdata/sum/sample").rename(course.root / "old")
    (course.root / "testdata/sum/sample").symlink_to("hidden/all")
    assert "sample/1.in is a hidden test" in site.errors()[0]


@pytest.mark.parametrize("spec", ['attachments: "**"', 'attachments: "*.py"', "starter: .", "starter: solutions"])
def test_a_wide_pattern_is_refused_and_not_trimmed(site, course, spec):
    course.spec(f"{spec}\n{SPEC}")
    assert "which is never published" in site.errors()[0]


@pytest.mark.parametrize("target", ["../outside.svg", ".git/a.svg", "problems/nospec/a.svg", "testdata/sum/a.svg"])
def test_only_public_places_are_read(site, course, target):
    course.write(target, site.svg)
    (course.root / "problems/sum/a.svg").symlink_to(course.root / target)
    course.write("problems/sum/statement.md", f"![a](a.svg)\n![b](../../{target})")
    assert len(site.errors()) == 2


def test_handouts_come_from_the_problem_s_own_folder(site, course):
    course.write("staff/roster.csv", "id,name\n")
    course.spec(f"attachments: ../../staff/roster.csv\n{SPEC}")
    assert "staff/roster.csv leads out of problems/sum" in site.errors()[0]


@pytest.mark.parametrize("make_link", [os.symlink, os.link])
def test_nothing_in_the_grades_folder_is_published(site, course, make_link):
    make_link(course.write("grades/hw1/scores.svg", site.svg), course.root / "problems/sum/a.svg")
    course.write("problems/sum/statement.md", "![a](a.svg)\n![b](../../grades/hw1/scores.svg)")
    course.spec(f"attachments: a.svg\n{SPEC}")
    errors = site.errors()
    assert len(errors) == 3
    assert all("lies in grades/, which is never published" in error for error in errors)


@pytest.mark.parametrize("name", ["grades/total.csv", "testdata/secret.key", "testdata/exam/sample/1.in"])
@pytest.mark.parametrize("entry", ["given: {a.txt: ../../%s}", "writes: {a.txt: ../../%s}", "files: ../../%s"])
def test_a_shown_test_is_no_way_out(site, course, entry, name):
    course.write("grades/total.csv", "TOP_SECRET\n")
    course.spec(f"groups: [{{name: all, points: 1, show: always, tests: [{{{entry % name}}}]}}]\n")
    (error,) = site.errors()
    assert name in error
    assert "which is never published" in error


def test_the_site_cannot_lie_among_the_grades(judge, course):
    done = judge("-C", course.root, "publish", "--out", course.root / "grades/site", status=2)
    assert "overlaps the course's grades/ folder" in done.stderr


def test_a_template_cannot_be_a_link_out(site, course, tmp_path):
    course.write("templates/course.css", "").unlink()
    (course.root / "templates/course.css").symlink_to(course.write(tmp_path / "notes.txt", "PRIVATE"))
    assert "course.css: is a link out of templates/" in site.errors()[0]


def test_samples_that_are_also_scored_stay_public(site, course):
    course.spec(SPEC.replace("data/*.in", "../../testdata/sum/sample/*.in"))
    assert site.build().files["samples/sum/1.in"] == b"2 3\n"


def test_a_copy_is_published_on_purpose(site, course):
    course.write("problems/sum/testing_tool.py", "TOP_SECRET\n")
    course.spec(f"attachments: testing_tool.py\n{SPEC}")
    assert site.build().files["files/sum/testing_tool.py"] == b"TOP_SECRET\n"


def test_a_problem_may_be_a_link_into_a_library(site, course, tmp_path):
    (course.root / "problems/sum").rename(tmp_path / "library")
    (course.root / "problems/sum").symlink_to(tmp_path / "library")
    course.write("problems/sum/a.svg", site.svg)
    assert 'src="files/sum/a.svg"' in site.statement("![a](a.svg)")


def test_a_misspelt_draft_stops_the_site(site, course):
    course.write("course.yaml", "title: A\ndrafts: [exma]\n")
    assert site.errors()[0] == "course.yaml:2: drafts[0]: there is no problem exma; did you mean exam?"
