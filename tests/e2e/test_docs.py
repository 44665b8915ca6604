"""The guide works as written, and the reference is complete."""

import re
import shlex
import subprocess
from pathlib import Path

import msgspec
import pytest

from judge.model import problem
from judge.model.run import Limits
from tests.support.command import SUM

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"(?ms)^(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)^```")


def test_the_guide_leads_to_a_published_page(judge, tmp_path):
    folder, said = tmp_path, ""
    for path, kind, text in BLOCK.findall((DOCS / "authoring.md").read_text()):
        if kind != "sh":
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        for program, *args in map(shlex.split, text.splitlines() if kind == "sh" else ()):
            if program == "cd":
                folder /= args[0]
            elif program == "judge":
                said += judge(*args, cwd=folder, status=0).stdout
            else:
                subprocess.run([program, *args], cwd=folder, check=True)
    assert "WA/starts_at_zero.py" in said
    assert "warning" not in said
    assert "The largest number" in (folder / "site/index.html").read_text()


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
    section = (DOCS / "spec.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    assert re.findall(r"(?m)^\| `(\w+)` \|", section) == [field.name for field in msgspec.structs.fields(kind)]


def test_the_example_checker(course, rig):
    (_, _, keys), (_, _, source) = BLOCK.findall((DOCS / "checkers.md").read_text())[:2]
    course.write("problems/sum/check.py", source)
    course.edit("problems/sum/problem.yaml", "groups:", keys + "groups:")
    assert rig.result(SUM) == ("AC", 100)
    assert rig.run("print(0)").tests[0].ruling.message == "some numbers are missing or extra"
