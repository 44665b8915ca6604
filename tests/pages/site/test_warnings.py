"""What a teacher is told about things that the site or the booklet would lose, or give away."""

import pytest


def said(site):
    return [str(warning).replace(f"{site.course.root}/", "") for warning in site.warnings()]


def test_paper_cannot_hold_a_huge_sample_or_a_pdf(site, course):
    course.write("testdata/sum/sample/1.in", "1\n" * 1001)
    (course.root / "problems/sum/statement.md").unlink()
    course.write("problems/sum/statement.pdf", "%PDF-1.4")
    pdf, sample = said(site)
    assert pdf.startswith("problems/sum/statement.pdf: is linked, so the printed booklet lacks it")
    assert sample.startswith("problems/sum: the printed booklet has only the start of 1.in")


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("---\nA story to begin with.\n---\nText", [1]),
        ("---\n\nNote: read this first.\n\n---\nText", [1]),
        ("---\nnote: this\nis a paragraph\n---\nText", [1]),
        ("---\n# mine\nauthor: Ann\ntags:\n  - easy\n\nyear: 2026\n---\nText", []),
        ("So:\n\n\\begin{align}\na &= \\frac{1}{2}\n\\end{align}", [3]),
        ("a\nb \\textbf{c}", [2]),
        ("$$\n\\begin{align} a \\end{align}\n$$\n\n`\\begin{x}` C:\\temp \\{a\\}", []),
    ],
)
def test_text_that_is_lost_or_raw(site, course, text, lines):
    course.write("problems/sum/statement.md", text)
    assert [warning.line for warning in site.warnings()] == lines


def test_a_formula_where_none_can_be_shown(site, course):
    course.write("course.yaml", "title: About $x$\nassignments: {a: {title: $y$, problems: sum}}\n")
    course.edit("problems/sum/problem.yaml", "name: small", "name: $n < 5$")
    assert [warning.message.split(" is shown")[0] for warning in site.warnings()] == [
        "the formula in the name $n < 5$",
        "the formula in the title About $x$",
        "the formula in the title $y$",
    ]


def test_a_bad_formula_in_a_title_has_its_line(site, course):
    course.edit("problems/sum/problem.yaml", "Sum of two", "$\\oops$")
    assert site.errors()[0].startswith("problems/sum/problem.yaml:1: title: bad formula")


@pytest.mark.parametrize(
    "keys",
    [
        'attachments: ["*.md"]\ngroups: [{name: a, points: 1, tests: [{input: "1 1"}]}]',
        'starter: other-name.txt\ngroups: [{name: a, points: 1, tests: [{input: "1 1"}]}]',
        "groups: [{name: a, points: 1, show: always, tests: [{given: {a: statement.md}, answer: x}]}]",
    ],
)
def test_the_source_of_a_statement_is_refused(site, course, keys):
    (course.root / "problems/sum/other-name.txt").symlink_to("statement.md")
    course.spec(keys)
    assert "is the source of a page, with your comments" in site.errors()[0]


def test_a_renamed_problem_leaves_its_samples_and_reference_behind(site, course, judge):
    course.spec('groups: [{name: a, points: 1, tests: [{input: "1 1\\n", answer: "2\\n"}]}]')
    course.write("testdata/common/words.txt", "")
    assert said(site) == []
    (course.root / "problems/sum").rename(course.root / "problems/add")
    message = "there is no problem sum, so nothing uses testdata/sum and reference/sum.py"
    assert said(site)[0].startswith(message)
    assert message in judge("-C", course.root, "verify", "add", "--strict", status=1).stdout


def test_a_helper_beside_the_references_is_not_left_behind(site, course):
    course.write("reference/helper.py", "")
    assert said(site) == []


@pytest.mark.parametrize(("key", "fix"), [("draft: true", "'drafts: [sum]'"), ("due: 2026-01-01", "under assignments")])
def test_a_key_of_the_course_in_a_spec(site, course, key, fix):
    course.edit("problems/sum/problem.yaml", "limits:", f"{key}\nlimits:")
    assert f"{fix} in course.yaml" in site.errors()[0]


def test_a_command_says_when_it_uses_the_bundled_problems(judge, course):
    assert "the bundled problems are used" in judge("generate", "nonesuch", status=2).stderr
    assert "bundled" not in judge("generate", "nonesuch", status=2, cwd=course.root).stderr
