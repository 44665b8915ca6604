"""The guides work as written, the reference is complete, and every link leads somewhere."""

import re
import shlex
import shutil
import signal
import subprocess
import zipfile

import msgspec
import pytest

from judge.model import problem
from judge.model.run import Limits
from tests.support.command import ROOT, SUM

DOCS = ROOT / "docs"
GUIDES = ("teaching.md", "authoring.md", "students.md", "server.md")
BLOCK = re.compile(r"(?ms)^(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)^```")


def follow(guide, judge, folder):
    """Writes a guide's files and runs its commands, in their order. Returns what they printed."""
    said = ""
    for path, kind, text in BLOCK.findall((DOCS / guide).read_text()):
        if kind != "sh":
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        for program, *args in map(shlex.split, text.splitlines() if kind == "sh" else ()):
            if program == "cd":
                folder = (folder / args[0]).resolve()
            elif [program, *args[:1]] == ["judge", "serve"]:
                said += served_once(judge, args, folder)
            elif program == "judge":
                said += judge(*args, cwd=folder, status=0).stdout
            else:
                said += subprocess.check_output([program, *args], cwd=folder, text=True)
    return said


def served_once(judge, args, folder):
    with judge.start(*args, "--port", "0", cwd=folder) as process:
        first = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        said = first + process.stdout.read()
        assert process.wait(60) == 0, process.stderr.read()
    return said


def test_the_authors_guide_leads_to_a_published_page(judge, tmp_path):
    said = follow("authoring.md", judge, tmp_path)
    assert "WA/starts_at_zero.py" in said
    assert "warning" not in said
    assert "The largest number" in (tmp_path / "algorithms/site/index.html").read_text()


def test_the_teachers_guide_leads_to_totals_and_a_site(judge, tmp_path):
    shutil.copytree(ROOT / "examples/course", tmp_path / "examples/course", ignore=shutil.ignore_patterns("grades"))
    follow("teaching.md", judge, tmp_path)
    assert "Shown to me in the lab" in (tmp_path / "my-course/grades/hw1/feedback/s004.html").read_text()
    assert "pending" not in (tmp_path / "my-course/grades/total.csv").read_text()
    assert (tmp_path / "cs1/site/downloads/sum.zip").exists()


def test_the_students_guide_checks_a_program(judge, course, tmp_path):
    judge("-C", course.root, "publish", "--out", "site", status=0)
    with zipfile.ZipFile(tmp_path / "site/downloads/sum.zip") as download:
        download.extractall(tmp_path)
    (tmp_path / "sum/sum.py").write_text(SUM)
    assert "pass" in follow("students.md", judge, tmp_path / "sum")


def test_the_servers_guide_leads_to_links_and_a_backup(judge, tmp_path):
    said = follow("server.md", judge, tmp_path)
    assert said.count("/link/") == 5
    assert "s002@example.edu" in (tmp_path / "cs1/.judge-server/links.csv").read_text()
    assert zipfile.is_zipfile(tmp_path / "cs1-backup.zip")


def test_the_guides_are_short():
    assert sum(len((DOCS / guide).read_text().split()) for guide in GUIDES) < 5000


def test_every_link_leads_somewhere():
    broken = []
    for page in (ROOT / "README.md", ROOT / "examples/course/README.md", *DOCS.rglob("*.md")):
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        ("The problem", problem.Spec),
        ("Limits", Limits),
        ("Files", problem.Files),
        ("Languages", problem.LanguageSettings),
        ("Groups", problem.Group),
        ("Tests", problem.TestSource),
    ],
)
def test_the_reference_lists_every_key_and_no_other(heading, kind):
    section = (DOCS / "reference/spec.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    assert re.findall(r"(?m)^\| `(\w+)` \|", section) == [field.name for field in msgspec.structs.fields(kind)]


def test_the_example_checker(course, rig):
    (_, _, keys), (_, _, source) = BLOCK.findall((DOCS / "reference/checkers.md").read_text())[:2]
    course.write("problems/sum/check.py", source)
    course.edit("problems/sum/problem.yaml", "groups:", keys + "groups:")
    assert rig.result(SUM) == ("AC", 100)
    assert rig.run("print(0)").tests[0].ruling.message == "some numbers are missing or extra"
