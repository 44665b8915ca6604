"""The editor in Chromium. A start of Python takes seconds, so the tests that run programs share one page."""

import io
import zipfile

import pytest

from tests.support.browser import PHONE, Tab
from tests.support.command import SUM, Course
from tests.support.practice import Editor, open_judge, publish_with_editors, serving

SPEC = """\
limits: {time: 0.5s, memory: 32MiB, output: 64KiB}
allow_prompts: true
starter: start.py
groups:
  - {name: open, points: 1, show: always, tests: [{input: "4 4\\n"}]}
  - name: closed
    points: 1
    hint: TOP_SECRET hint
    tests: [{name: TOP_SECRET name, input: "918273 1\\n"}, {generate: make.py}]
"""
STARTER = "\ndef add(a, b):  # </textarea> & so on\n    pass\n"
LIMIT = "This is a limit of the browser, and not a fault in your program."
CACHED_RECURSION = """\
import functools, sys
sys.setrecursionlimit(10**5)
down = functools.cache(lambda n: n and down(n - 1))
down(9000)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, shared_cache):
    course = Course(tmp_path_factory.mktemp("course"))
    course.spec(SPEC)
    course.write("problems/sum/start.py", STARTER.encode())
    course.write("problems/sum/make.py", "print(918273, 2)  # TOP_SECRET generator\n")
    course.write("reference/sum.py", f"{SUM}# TOP_SECRET reference\n")
    course.write("testdata/sum/sample/1.in", "2 3\n9 9\n")  # a program leaves the second line unread
    course.write("problems/top_secret/problem.yaml", "groups: [{name: all, points: 1, tests: [{input: TOP_SECRET}]}]")
    course.write("course.yaml", "assignments: {later: {problems: [top_secret], release: 2999-01-01 09:00 UTC}}\n")
    out = tmp_path_factory.mktemp("www") / "my course"
    with open_judge(course.root, shared_cache) as judge:
        publish_with_editors(judge, out)
    return out


@pytest.fixture(scope="module")
def served(folder):
    """Under a sub-path, by a server that does not know WebAssembly."""
    with serving(folder.parent, knows_types=False) as (address, asked):
        yield f"{address}my%20course/", asked


@pytest.fixture(scope="module")
def tab(chromium, served):
    with chromium.new_context(viewport=PHONE, is_mobile=True, has_touch=True) as context:
        yield Tab(context.new_page(), f"{served[0]}sum.html")


@pytest.fixture
def editor(tab):
    return Editor(tab.page)


def unpacked(name, data):
    if not name.endswith(".zip") or name.endswith("python_stdlib.zip"):
        return {name: data}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {f"{name}/{inner}": archive.read(inner) for inner in archive.namelist()}


def test_nothing_hidden_is_in_the_unpacked_site(folder):
    files = {}
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        files |= unpacked(str(path.relative_to(folder)), path.read_bytes())
    assert any(b"4 4" in data for name, data in files.items() if "/check_files/data/" in name)
    for secret in (b"top_secret", b"918273", b"918274", b"make.py"):
        assert not [name for name, data in files.items() if secret in name.encode() + data.lower()]


def test_a_failure_is_explained_on_a_phone_and_no_other_host_is_asked(tab, editor):
    sample, shown = editor.run("input()\nprint('<b>5</b>' * 40)")
    assert (sample["verdict"], shown["verdict"]) == ("WA", "WA")
    assert "Expected output5" in sample["text"] and "Your output<b>5</b>" in sample["text"]
    assert editor.progress.startswith("Passed 0 of 2 public tests")
    tab.check()


def test_prompts_syntax_errors_and_an_input_of_one_s_own(editor):
    assert editor.verdicts("print(sum(map(int, input('Two numbers: ').split())))") == ["AC", "AC"]
    assert editor.verdicts("print(sum(map(int, open('/dev/stdin').readline().split())))") == ["AC", "AC"]
    (refusal,) = editor.run("\ndef f(:")
    assert refusal["verdict"] == "CE" and '"sum.py", line 2' in refusal["text"]
    assert editor.try_input(SUM, "40 2")["text"].endswith("Your output42\n")


def test_nothing_passes_from_one_test_to_the_next(editor):
    source = f"""\
import builtins, math, os, sys
assert math.pi > 3 and sys.getrecursionlimit() < 5000 and "MARK" not in os.environ
math.pi, os.environ["MARK"] = 0, "1"
sys.setrecursionlimit(5000)
for path in ("mark", "/tmp/mark", "/mark", "../mark", __file__ + ".mark"):
    assert not os.path.exists(path)
    try:
        open(path, "w")
    except PermissionError:
        pass
{SUM}
builtins.int = builtins.print = None
os.close(0)
"""
    assert editor.verdicts(source) == ["AC", "AC"]


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("try:\n    while True: pass\nfinally:\n    while True: pass", "TLE"),
        ("while True: print('again')", "OLE"),
        ("rows = []\nwhile True: rows.append([0] * 10_000)", "MLE"),
        ("def f(): f()\nf()", "RE"),
        ("import numpy", "RE"),  # the judge lacks it too
    ],
)
def test_a_program_s_own_fault_is_stopped_and_the_next_one_runs(editor, source, verdict):
    assert editor.try_input(source)["verdict"] == verdict
    assert editor.try_input(SUM, "1 2")["text"].endswith("Your output3\n")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (CACHED_RECURSION, "stack is full"),
        ("import threading\nthreading.Thread(target=print).start()", "cannot start threads"),
        ("import resource", "lacks the module resource"),
        ("len(range(10**10))", "32 bits"),
        ("import asyncio\nasyncio.run(asyncio.sleep(0.01))", "event loop"),
    ],
)
def test_a_limit_of_the_browser_is_named_as_such(editor, source, words):
    result = editor.try_input(source)
    assert result["status"] == "undecided" and words in result["text"] and LIMIT in result["text"]


def test_maxsize_serves_as_infinity(editor):
    assert editor.try_input("import sys\nprint(min(sys.maxsize, 10**12))")["text"].endswith(f"{10**12}\n")


def test_the_page_ends_what_the_worker_cannot_stop(editor):
    (result,) = editor.run("import time\ntime.sleep(1000)")
    assert result["verdict"] == "TLE" and result["text"].startswith("Sample 1")
    editor.press("Run the public tests")
    editor.press("Stop")
    assert editor.wait() == [] and editor.progress == "Stopped."


def test_python_loads_only_once_it_is_needed_and_its_failure_is_not_the_student_s(visit, folder, tmp_path):
    for path in folder.rglob("*"):
        if path.is_file() and path.suffix != ".wasm":
            copy = tmp_path / path.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.symlink_to(path)
    with serving(tmp_path) as (address, asked):
        editor = Editor(visit(f"{address}sum.html").page)
        editor.page.wait_for_load_state("networkidle")
        assert asked == ["/sum.html"]
        assert editor.run(SUM) == []
    assert "pyodide.asm.wasm is missing (404)" in editor.progress and "not a fault in your program" in editor.progress


def test_from_a_disk_the_page_says_how_to_serve_it(visit, folder):
    tab = visit(folder / "sum.html", color_scheme="dark")
    editor = Editor(tab.page)
    assert tab.page.get_by_text("python -m http.server").is_visible()
    assert editor.run(SUM) == [] and "opened from a disk" in editor.progress
    tab.check()


def test_a_draft_survives_a_reload_and_can_be_saved_or_dropped(visit, folder):
    editor = Editor(visit(folder / "sum.html").page)
    assert editor.source.input_value() == STARTER
    editor.source.fill("print('é')\n")
    editor.page.reload()
    assert editor.source.input_value() == "print('é')\n"
    with editor.page.expect_download() as saved:
        editor.press("Save as a file")
    assert (saved.value.suggested_filename, saved.value.path().read_bytes()) == ("sum.py", "print('é')\n".encode())
    editor.page.once("dialog", lambda dialog: dialog.accept())
    editor.press("Start again")
    editor.page.reload()
    assert editor.source.input_value() == STARTER


def test_indenting_and_leaving_by_keyboard_or_by_touch(visit, folder):
    editor = Editor(visit(folder / "sum.html", viewport=PHONE, has_touch=True).page)
    keyboard = editor.page.keyboard
    editor.source.fill("")
    keyboard.type("if a:\nb\nc")
    keyboard.press("Shift+Tab")
    assert editor.source.input_value() == "if a:\n    b\nc"
    keyboard.press("Control+a")
    keyboard.press("Tab")
    assert editor.source.input_value() == "    if a:\n        b\n    c"
    editor.page.get_by_role("button", name="Indent less").tap()
    assert editor.source.input_value() == "if a:\n    b\nc"
    keyboard.press("Control+z")
    assert editor.source.input_value() == "    if a:\n        b\n    c"
    keyboard.press("Escape")
    keyboard.press("Tab")
    assert editor.page.evaluate("document.activeElement.textContent") == "Run the public tests"


def test_the_page_on_checking_and_handing_in(visit, folder):
    tab = visit(folder / "sum.html")
    tab.page.get_by_role("link", name="hand it in").click()
    headings = tab.page.get_by_role("heading", level=2)
    headings.last.wait_for()
    assert headings.all_inner_texts() == ["In your browser", "On your computer", "What a check tells you", "Hand in"]
    tab.check()
