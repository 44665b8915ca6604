"""How awkward statements lie on paper and on a phone, in Chromium."""

import io
import re
import subprocess

import pytest
from PIL import Image

from judge.service.sitefolder import write_site
from tests.support.browser import PHONE

SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}><rect width="100%" height="100%" fill="#f00"/></svg>'
ARROWS = r" \longrightarrow ".join("abcdefghij")
BOUNDS = r"1 \le n \le 200000, 1 \le m \le 300000, 1 \le k \le 987654321"
LONG_SUM = " + ".join(f"x_{{{number}}}" for number in range(40)) + " = 424242"


def table(*rows):
    head, *body = ("| " + " | ".join(row) + " |\n" for row in rows)
    return head + "|" + " - |" * len(rows[0]) + "\n" + "".join(body) + "\n"


def wide_table(columns):
    return table([f"c{n}" for n in range(columns)], [str(7000 + n) for n in range(columns)])


@pytest.fixture
def show(site, course, visit, tmp_path):
    """Opens a page of the site whose one problem has this statement."""

    def open_page(statement, page="sum.html", **options):
        course.write("problems/sum/statement.md", statement)
        write_site(site.build().files, tmp_path / "site", pytest.fail)
        return visit(tmp_path / "site" / page, **options)

    return open_page


class Paper:
    def __init__(self, tab):
        self._pdf = tab.page.pdf(format="A4")
        self.pages = self._run("pdftotext", "-layout", "-", "-").decode().split("\f")[:-1]
        self.words = " ".join(self.pages).split()

    def _run(self, *command):
        return subprocess.run(command, input=self._pdf, capture_output=True, check=True).stdout

    def page_of(self, word):
        (number,) = (number for number, page in enumerate(self.pages) if word in page.split())
        return number

    def height_of(self, word):
        boxes = self._run("pdftotext", "-bbox", "-", "-").decode()
        top, bottom = re.search(rf'yMin="([\d.]+)" xMax="[\d.]+" yMax="([\d.]+)">{word}<', boxes).groups()
        return round(float(bottom) - float(top), 1)

    def red_pages(self):
        pictures = self._run("pdftoppm", "-r", "10", "-").split(b"P6\n")[1:]
        colours = [Image.open(io.BytesIO(b"P6\n" + picture)).getcolors(1 << 20) for picture in pictures]
        return [number for number, found in enumerate(colours) if (255, 0, 0) in (colour for _, colour in found)]


@pytest.mark.needs("pdftotext", "pdftoppm")
def test_the_booklet_holds_a_wide_table_a_tall_figure_and_a_long_sample(show, course):
    plain = Paper(show("Ordinary words.\n\n" + table(["a"], ["narrow"]), "booklet.html"))
    course.write("problems/sum/tall.svg", SVG.format('width="600" height="1100"'))
    course.write("testdata/sum/sample/1.in", "".join(f"line{number}\n" for number in range(251)))
    statement = f"Ordinary words.\n\n{wide_table(25)}{table(['a'], ['narrow'])}![A tower](tall.svg)\n\n"
    statement += f"$$\\left({LONG_SUM}\\right)$$"
    paper = Paper(show(statement, "booklet.html"))

    assert {str(7000 + column) for column in range(25)} < set(paper.words)
    assert "424242" in "".join(paper.words)
    for word in ("Ordinary", "narrow"):
        assert paper.height_of(word) == plain.height_of(word)
    assert len(paper.red_pages()) == 1
    assert [word for word in paper.words if re.fullmatch(r"line\d+", word)] == [f"line{n}" for n in range(251)]
    assert "Download" not in paper.words


@pytest.mark.needs("pdftotext")
@pytest.mark.parametrize(("columns", "has_script"), [(25, False), (60, True)])
def test_a_table_that_cannot_shrink_breaks_its_words(show, columns, has_script):
    plain = Paper(show("Ordinary words.", java_script_enabled=has_script))
    paper = Paper(
        show("Ordinary words.\n\n" + table(["n"] * columns, ["§§§§"] * columns), java_script_enabled=has_script)
    )
    assert "".join(paper.words).count("§") == 4 * columns
    assert paper.height_of("Ordinary") == plain.height_of("Ordinary")


@pytest.mark.needs("pdftotext")
def test_short_tables_and_code_are_not_split_between_pages(show):
    blocks = []
    for number in range(8):
        lines = [f"first{number}", *["x"] * (14 + number), f"last{number}"]
        blocks.append(table(*([line] for line in lines)) if number % 2 else "```\n{}\n```\n\n".format("\n".join(lines)))
    paper = Paper(show("".join(blocks) + "".join(blocks[::2]).replace("first", "start").replace("last", "end")))
    for number in range(8):
        assert paper.page_of(f"first{number}") == paper.page_of(f"last{number}")
    for number in range(0, 8, 2):
        assert paper.page_of(f"start{number}") == paper.page_of(f"end{number}")


def boxes(page, selector):
    return [element.bounding_box() for element in page.locator(selector).all()]


def test_drawings_without_a_size_are_shown(show, course):
    course.write("problems/sum/a.svg", SVG.format('viewBox="0 0 10 10"'))
    course.write("problems/sum/b.svg", SVG.format('viewBox="0 0 2000 1000" width="100%" height="100%"'))
    cell = table(["a", "b"], ["![c](a.svg)", "text"])
    page = show(f'![a](a.svg) ![b](b.svg)\n\n{cell}<img src="a.svg" width="150">').page
    left, right, in_table, sized = boxes(page, ".prose img")
    assert left["y"] == right["y"]
    assert min(box[side] for box in (left, right, in_table) for side in ("width", "height")) > 100
    assert sized["width"] == 150


def test_on_a_phone_formulas_wrap_and_chinese_cells_stay_readable(show):
    chinese = table(
        ["测试点编号", "数据范围", "特殊性质", "时间限制", "内存限制", "说明"],
        ["一"] * 5 + ["保证所有的数都是互不相同的正整数"],
    )
    tab = show(f"So ${ARROWS}$, and ${BOUNDS}$.\n\n$${LONG_SUM}$$\n\n{chinese}", viewport=PHONE)
    assert tab.sideways_scroll() == 0
    assert max(box["x"] + box["width"] for box in boxes(tab.page, ".prose :is(mi, mn)")) < PHONE["width"]
    head, body = boxes(tab.page, ".prose tr")
    assert head["height"] < 45
    assert body["height"] < 100
    tab.check()


def test_what_scrolls_has_a_shadow_on_the_side_where_there_is_more(show):
    wide = f"$$\\left({LONG_SUM}\\right)$$\n\n{wide_table(25)}```\n{'x ' * 99}\n```\n\n"
    narrow = f"$$x$$\n\n{table(['a'], ['b'])}```\nx\n```\n"
    page = show(wide + narrow, viewport=PHONE).page

    def shadows(frame):
        picture = Image.open(io.BytesIO(frame.screenshot())).convert("L")
        left, middle, right = (picture.getpixel((x, 2)) for x in (3, picture.width // 2, picture.width - 4))
        return middle - left > 20, middle - right > 20

    frames = page.locator(".prose :is(.formula, .scroll, pre)").all()
    assert [shadows(frame) for frame in frames] == [(False, True)] * 3 + [(False, False)] * 3
    frames[1].evaluate("frame => frame.scrollLeft = frame.scrollWidth")
    assert shadows(frames[1]) == (True, False)


def test_inline_code_keeps_its_spaces(show):
    page = show("Print `a  b` or <kbd>c   d</kbd>.").page
    assert page.locator(".prose p").inner_text() == "Print a  b or c   d."


def test_formulas_in_a_title_and_a_caption(show, site, course):
    course.edit("problems/sum/problem.yaml", "Sum of two", "$N$ queens, $10^5$ <times>")
    course.write("problems/sum/a.svg", site.svg)
    page = show('# $N$ queens, $10^5$ <times>\n\n![a](a.svg "The set $\\{x\\}$ for $5 &amp; *more*")').page
    assert page.title() == "N queens, 10^5 <times> · Problem set"
    assert page.locator("h1 math").count() == 2
    assert page.locator(".prose h2").count() == 0
    assert page.locator("figcaption").text_content() == "The set {x} for $5 & *more*"
    page.get_by_role("link", name="Problem set").click()
    page.locator(".contents a math").first.wait_for()
