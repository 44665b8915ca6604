"""What a statement's Markdown becomes."""

import re
from html import unescape
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.languages.highlight import highlight
from judge.pages.markdown.rawhtml import RawHtml


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("$n \\le 10^5$", "<math><mi>n</mi><mo>≤</mo><msup><mn>10</mn><mn>5</mn></msup></math>"),
        ("$$\nx\n$$", '<math display="block"><mi>x</mi></math>'),
        ("so\n$$x$$\nholds", '<math display="block"><mi>x</mi></math>'),
        ("```math\nx\n```", '<math display="block"><mi>x</mi></math>'),
        ("$\\newcommand{\\most}{q}$ and $\\most$", "and <math><mi>q</mi></math>"),
        ("$\\mbox{if}$", "<mtext>if</mtext>"),
        ("$x$. So", '<span class="whole"><math><mi>x</mi></math>.</span> So'),
        ("$5 and $10", "<p>$5 and $10</p>"),
        ("$5 or `$x`", "<p>$5 or <code>$x</code></p>"),
        ("\\$a\\$", "<p>$a$</p>"),
        ("| a |\n| - |\n| b |", '<div class="scroll" tabindex="0"><table>'),
        ("```python\nif a < b: pass\n```", '<span class="k">if</span> a &lt; b'),
        ("```nosuch\nif <b>\n```", "<code>if &lt;b&gt;\n</code>"),
        ("**注意：**这里", "<strong>注意：</strong>这里"),
        ("**将棋**\nの\n駒", "<p><strong>将棋</strong>の駒</p>"),
        ("한국\n말", "<p>한국\n말</p>"),
        ("a vector<int> of <std::string>", "a vector&lt;int&gt; of &lt;std::string&gt;"),
        ("the line <a> <b>", "the line &lt;a&gt; &lt;b&gt;"),
        ("if a<b and c>d, <b>stop</b>", "if a&lt;b and c&gt;d, <b>stop</b>"),
        ("H<sub onclick='x()'>2</sub>O<br>", "H<sub>2</sub>O<br>"),
        ("a <!-- use a heap --> b", "<p>a  b</p>"),
        ("a <!-- x\n\n```\ny --> b <!-- z --> c", "<p>a  b  c</p>"),
        ("- a\n  <!-- x\n- y\n-->\n- b", "<li>a\n</li>\n<li>b</li>"),
        ("<div>a <!-- x\n\ny --> b</div>", "<div>a  b</div>"),
        ("| a | b |\n| - | - |\n| c <!-- x | y --> | d |", "<td>c</td>\n<td>d</td>"),
        ("<!-- x --> *a*", "<p><em>a</em></p>"),
        ("`<!--` \\<!-- a\n\n    <!-- b\n\n```\n<!-- c\n```", "<code>&lt;!--</code> &lt;!-- a"),
        ("\\( n \\)3 a\\[i\\]", "<math><mi>n</mi></math>3 a[i]"),
        ("\\[ x^2 \\]", '<math display="block">'),
        ("$$$n$$$ or $$$m$$$", "<p><math><mi>n</mi></math> or <math><mi>m</mi></math></p>"),
        ("<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;"),
        ("</div></section>", "&lt;/div&gt;&lt;/section&gt;"),
        ("<div><div>\n\nx\n\n</div>", "</div></div>"),
        ("<table><tr><td>1</table>", "</table></div>"),
        ("[docs](https://example.org/a?b=1&c)", '<a href="https://example.org/a?b=1&amp;c">docs</a>'),
        ("# Task\n\n## Part\n\n# Task", '<h2 id="task">Task</h2>\n<h3 id="part">Part</h3>\n<h2 id="task-1">'),
        ("## 入力\n\n[up](#入力)", '<a href="#%E5%85%A5%E5%8A%9B">'),
        ("##\xa0Cafe\u0301\xa0menu\n\n[up](#café-menu)", '<h2 id="café-menu">'),
        ("{{ course.title }} {% x %}", "{{ course.title }} {% x %}"),
    ],
)
def test_markdown(site, text, html):
    assert html in site.statement(text)


@pytest.mark.parametrize(
    ("title", "statement", "headings"),
    [
        ("title: Sum\n", "<!-- note -->\n\n# SUM\n\nText", ["Sum"]),
        ("title: Sum\n", "---\nauthor: x\n---\nSum\n===\n", ["Sum"]),
        ("title: Sum\n", "# Task 1: Sum\n", ["Sum", "Task 1: Sum"]),
        ("title: Sum\n", "# Summary\n", ["Sum", "Summary"]),
        ("title: sum\n", "# Summary\n", ["sum", "Summary"]),
        ("title: Input validation\n", "# Input\n", ["Input validation", "Input"]),
        ("title: A+B\n", "# A-B\n", ["A+B", "A-B"]),
        ("title: A+B\n", "# *A + B*\n", ["A+B"]),
        ("title: Sum\n", "# Background\n", ["Sum", "Background"]),
        ("", "# Adding up\n", ["Adding up"]),
        ("", "# Task\n\n# Input\n", ["sum", "Task", "Input"]),
    ],
)
def test_the_title_shows_once(site, title, statement, headings):
    site.add("sum", title, statement)
    assert re.findall(r"<h\d[^>]*>(.*?)</h", site.page().partition('<h2 id="samples"')[0]) == headings


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("a\n\nb `c\nd` $\\frac{1}{$", "4: bad formula $\\frac{1}{$: Expected closing token"),
        ("a\n\n$$\n\\nosuch\n$$", '3: bad formula $\\nosuch$: Unknown command "\\nosuch"'),
        ("| a |\n| - |\n| b |\n| $x^$ |", "4: bad formula"),
        ("$" + "{" * 100_000 + "$", "1: a formula is longer than 4,000 characters"),
        ("$" + "{" * 3999 + "$", "1: bad formula"),
        ("- a\n- b\n  ![x](Disc.svg)", "3: there is no file problems/sum/Disc.svg; did you mean disc.svg?"),
        ('<p>\n\n<p>\n<img src="no.png">', "4: there is no file problems/sum/no.png"),
        ("a[^1]\n\n[^1]: see\n    [b](no.md)", "4: there is no file problems/sum/no.md"),
        ("![x](" + "a" * 300 + ".png)", "1: there is no file"),
        ("![x](a%00.png)", "1: there is no file"),
        ("![x](https://example.org/a.png)", "1: the image https://example.org/a.png is not a file of the problem set"),
        ("<img src=//example.org/a.png>", "1: the image //example.org/a.png is not a file"),
        ("![x](statement.md)", "1: problems/sum/statement.md is not a picture"),
        ("[x](javascript:alert(1))", "1: cannot link to javascript:alert(1)"),
        ('<a href="java&#9;script:alert(1)">x</a>', "1: there is no file"),
        ("a <!-- x\n\ny --> b\n\nc <!-- z", "5: this comment never ends"),
        ("<!-- x\n\ny -->\n$x^$", "4: bad formula"),
        ("[x](www.example.com)", "1: there is no file www.example.com; for another site, write https://www.ex"),
        ("[x](/index.html)", "1: /index.html is an absolute path"),
        ("## Input\n[x](#inptu)", "2: sum.html has no heading #inptu; did you mean input?"),
        ("[x](notes.txt)", "1: problems/sum/notes.txt is not published; list it under attachments"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_has_its_file_and_line(site, course, text, error):
    course.write("problems/sum/disc.svg", site.svg)
    course.write("problems/sum/notes.txt", "notes")
    course.write("problems/sum/statement.md", text)
    (found,) = site.errors()
    assert found.startswith(f"problems/sum/statement.md:{error}")


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("a.png", "text", "is not a picture that browsers can show"),
        ("a.svg", "<svg>", "is not well-formed SVG"),
        ("a.svg", "<svg/>", "does not start with <svg xmlns"),
        ("a.svg", '<svg xmlns="http://www.w3.org/2000/svg" onload="f()"/>', "holds a script"),
        ("a.svg", '<svg xmlns="http://www.w3.org/2000/svg"><image href="https://example.org/a"/></svg>', "loads a"),
    ],
)
def test_a_picture_that_would_not_show_is_refused(site, course, name, content, fault):
    course.write(f"problems/sum/{name}", content)
    course.write("problems/sum/statement.md", f"![a]({name})")
    assert f"statement.md:1: problems/sum/{name} {fault}" in site.errors()[0]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a\n![a](my fig.svg)\n[b](my notes.pdf)", [2, 3]),
        ("$ n \\le 5 $\n\n$ n $\n\n$x^2$3", [1, 3, 5]),
        ("| a | b |\n| - | - |\n| $|x|$ | c |\n| $\\|x\\|$ | |", [3]),
        ("a\n\n| $|x|$ | b |\n| --- | --- |", [3]),
        ("$5 and $10, 5 $ or 6 $, $5 for a_b and $x$, \\$ n \\$, a[i](x y), `![a](b c.svg)`", []),
    ],
)
def test_what_is_shown_as_text_by_mistake_gets_a_warning(site, course, text, lines):
    course.write("problems/sum/statement.md", text)
    assert [warning.line for warning in site.warnings()] == lines


def test_a_file_that_cannot_be_attached_has_to_be_copied(site, course):
    site.add("guess", "interactor: talk.py\n", "[a](../../testdata/guess/sample/1.in)")
    course.write("problems/guess/talk.py", "")
    course.write("testdata/guess/sample/1.in", "5\n")
    assert "link to a copy in the problem's folder" in site.errors()[0]


def test_one_run_names_the_mistakes_of_every_text(site, course):
    course.write("problems/sum/statement.md", "$\\a$\n$\\b$\n")
    course.write("testdata/sum/sample/1.md", "\n![x](no.png)\n")
    course.write("course.yaml", "title: A\nintroduction: |\n  One.\n\n  [Two](no.pdf)\n")
    assert sorted(error.partition(": ")[0] for error in site.errors()) == [
        "course.yaml:5",
        "problems/sum/statement.md:1",
        "problems/sum/statement.md:2",
        "testdata/sum/sample/1.md:2",
    ]


def test_links_and_pictures_are_published_under_relative_addresses(site, course):
    site.add("next", statement="## Input\n")
    for name in ("problems/sum/图 #1.svg", "problems/sum/_a.svg", "art/logo.svg"):
        course.write(name, site.svg)
    html = site.statement(
        '![a](图%20%231.svg "Fig. <1>")\n\n![b](_a.svg) ![c](..\\\\..\\\\art\\\\logo.svg) '
        "[d](../next/statement.md#input) [e](../next/) [f](../../testdata/sum/sample/1.in)"
    )
    assert re.findall(r'(?:src|href)="(.*?)"', html) == [
        *("files/sum/%E5%9B%BE%20%231.svg", "files/sum/-_a.svg", "shared/art/logo.svg"),
        *("next.html#input", "next.html", "samples/sum/1.in"),
    ]
    assert "<figcaption>Fig. &lt;1&gt;</figcaption>" in html
    assert {"files/sum/图 #1.svg", "files/sum/-_a.svg", "shared/art/logo.svg"} < set(site.build().files)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_texts_as_windows_saves_them_give_the_same_site(site, course, encoding):
    texts = {
        "problems/sum/statement.md": "# Sum of two\n\nCafé\n\n```\na\n```\n",
        "testdata/sum/sample/1.in": "2 3\n",
        "testdata/sum/sample/1.md": "Voilà, this is why.\n",
        "course.yaml": "title: Café\nintroduction: |\n  A\n\n  B\n",
        "templates/course.css": "p::after { content: 'é' }\n",
    }
    for name, text in texts.items():
        course.write(name, text)
    plain = site.build().files
    for name, text in texts.items():
        course.write(name, text.replace("\n", "\r\n").encode(encoding))
    warnings = []
    saved = site.build(warnings.append)
    assert saved.files == plain
    assert {w.message for w in warnings} == ({"was read as Windows-1252"} if encoding == "cp1252" else set())


def test_a_file_name_as_macos_spells_it(site, course):
    course.write("problems/sum/cafe\u0301.svg", site.svg)
    assert 'src="files/sum/cafe%CC%81.svg"' in site.statement("![a](café.svg)")


@pytest.mark.parametrize(
    ("text", "language"), [("駒を置く", "ja"), ("放置棋子", "zh"), ("A piece in shogi, 駒, moves", None)]
)
def test_chinese_and_japanese_are_marked_as_such(site, course, text, language):
    course.write("problems/sum/statement.md", text)
    assert re.search(r'<section class="prose" dir="auto"(?: lang="(\w+)")?>', site.page())[1] == language


class _Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


PIECES = [
    "<",
    ">",
    "/",
    " ",
    "=",
    '"',
    "'",
    "<a",
    "</a>",
    "<img",
    "<script",
    "<svg",
    " href=",
    " src=",
    " onerror=",
    "x",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, "<!--", "-->", "&quot;", " title=", " style=", "\n"]), max_size=14))
def test_raw_html_lets_through_no_script_and_no_unchecked_address(pieces):
    text = "".join(pieces)
    html = RawHtml(text, lambda tag, url, line: "checked").clean(text, 0)
    for tag, attributes in _Tags(html).found:
        assert tag in ("a", "img")
        assert set(attributes) <= {"href", "src", "title", "class", "alt"}
        assert {attributes.get("href", "checked"), attributes.get("src", "checked")} == {"checked"}


@given(st.text("ab '\"#/*<>&\\\n\r\t1é"), st.sampled_from(["python", "cpp", "java", "nosuch"]))
def test_highlighting_keeps_the_text_and_no_span_crosses_a_line(text, lexer):
    html = str(highlight(text, lexer))
    assert unescape(re.sub(r"</?span[^>]*>", "", html)) == text
    assert all(line.count("<span") == line.count("</span") for line in html.split("\n"))
