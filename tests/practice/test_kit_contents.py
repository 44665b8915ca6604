"""What the bytes of a kit hold: nothing hidden, and nothing that a bare Python cannot run."""

import base64
import json
import re
import subprocess
from datetime import UTC, datetime
from itertools import product

import pytest

from judge.model.errors import InputError
from judge.practice.student.older_python import without_possessives
from tests.support.command import SUM, SUM_SPEC
from tests.support.engine import write_files
from tests.support.kits import Kit
from tests.support.pythons import newest_python, oldest_python

MARKED = {
    "course.yaml": """
        zone: UTC
        assignments:
          now: {problems: [sum], release: 2030-01-01 09:00, due: 2030-01-08 09:00}
          SECRET_week: {problems: [later], release: 2031-01-01 09:00, due: 2031-01-08 09:00}
        """,
    "problems/later/problem.yaml": 'title: SECRET title\ngroups: [{name: a, points: 1, tests: [{input: "1"}]}]',
    "problems/sum/problem.yaml": """
        # SECRET comment
        compare: checker
        checker: near.py SECRET_argument
        validator: valid.py
        languages: {c: {include: given}}
        groups:
          - {name: open, points: 1, show: always, hint: SECRET hint, tests: [{generate: "gen.py 111222 SECRET_word"}]}
          - {name: late, points: 1, show: after_due, tests: [{input: "333444 1\\n"}]}
          - name: SECRET_group
            points: 1
            checker_args: [SECRET_flag]
            tests:
              - {name: SECRET name, input: "555666 1\\n", args: [SECRET_arg], given: {a.txt: data.txt}}
              - {generate: "gen.py 777888"}
        """,
    "problems/sum/data.txt": "SECRET data",
    "problems/sum/gen.py": "import sys\nprint(sys.argv[1], 1)  # SECRET generator",
    "problems/sum/near.py": "raise SystemExit(42)  # SECRET checker",
    "problems/sum/valid.py": "# SECRET validator",
    "problems/sum/given/extra.h": "// SECRET header",
    "problems/sum/solutions/AC/a.py": f"{SUM}# SECRET solution",
    "reference/sum.py": f"{SUM}# SECRET reference",
}
IMPORT_ALL = """
import importlib, pathlib, sys
sys.path.insert(0, ".")
import judge.practice.student
for path in sorted(pathlib.Path().rglob("*.py")):
    compile(path.read_bytes(), str(path), "exec")
    if not {"worker", "pyunit", "scripts"} & set(path.parts):  # those run as programs
        importlib.import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__"))
"""


def readable(kit):
    """The names and bytes of all files. Programs are in base64, so every string of problem.json is decoded too."""
    parts = [f"{name}\n".encode() + data for name, data in kit.files.items()]
    for text in re.findall(rb'"((?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/=]{4})"', kit.files["check_files/problem.json"]):
        parts.append(base64.b64decode(text))
    return b"\n".join(parts).decode(errors="replace")


def marks(kit):
    return set(re.findall(r"SECRET.\w+|\b(?:111222|33344.|55566.|77788.)\b", readable(kit)))


def test_nothing_hidden_is_in_a_kit(rig, tmp_path):
    write_files(rig.root, MARKED)
    kit = Kit(rig, tmp_path / "kit", at=datetime(2030, 1, 2, tzinfo=UTC))
    assert marks(kit) == {"111222"}
    hidden = [test for test in rig.suite().tests if test.group in ("late", "SECRET_group")]
    assert not [test for test in hidden if test.input[:16] in readable(kit) or test.answer[:16] in readable(kit)]
    assert str(rig.root) not in readable(kit)


def test_a_kit_gains_what_is_due_or_published(course, rig, tmp_path):
    write_files(rig.root, MARKED)
    course.edit("problems/sum/problem.yaml", "groups:", "publish: [checker]\ngroups:")
    kit = Kit(rig, tmp_path / "kit", at=datetime(2030, 2, 1, tzinfo=UTC))
    assert marks(kit) == {"111222", "333444", "333445", "SECRET checker", "SECRET_argument"}


def test_an_unreleased_problem_has_no_kit(rig, tmp_path):
    write_files(rig.root, MARKED)
    with pytest.raises(InputError, match="sum is not public"):
        Kit(rig, tmp_path / "kit", at=datetime(2029, 1, 1, tzinfo=UTC))


def test_a_checker_that_would_carry_a_generator_is_refused(course, rig, tmp_path):
    write_files(rig.root, MARKED | {"problems/sum/near.py": "import gen"})
    course.edit("problems/sum/problem.yaml", "groups:", "publish: [checker]\ngroups:")
    with pytest.raises(InputError, match=r"would give students gen\.py, which is a generator"):
        Kit(rig, tmp_path / "kit", at=datetime(2030, 1, 2, tzinfo=UTC))


def test_a_checker_that_would_carry_a_hidden_test_is_refused(course, rig, tmp_path):
    spec = "compare: checker\nchecker: near.py\npublish: [checker]\ngroups: [{name: a, points: 1, tests: [%s]}]"
    course.spec(spec % "{files: d/*.in}")
    write_files(rig.root / "problems/sum", {"d/1.in": "555666 1\n", "near.py": "open('d/1.in')"})
    with pytest.raises(InputError, match=r"would give students d/1\.in, which is a hidden test"):
        Kit(rig, tmp_path / "kit")


def test_the_support_of_a_unit_test_is_private_until_published(course, rig, tmp_path):
    spec = "library: stats\ngroups: [{name: a, points: 1, show: always, tests: [{unit: test_stats.py}]}]\n"
    test = "import unittest, model\nclass T(unittest.TestCase):\n    def test_one(self): pass\n"
    write_files(rig.root / "problems/lib", {"problem.yaml": spec, "test_stats.py": test, "model.py": "# SECRET model"})
    kit = Kit(rig, tmp_path / "kit", "lib")
    assert not marks(kit)
    assert "needs files that only the judge has" in kit(*kit.write({"stats.py": "x = 1"}), status=2)
    course.write("problems/lib/problem.yaml", spec + "publish: [unit_support]\n")
    assert marks(Kit(rig, tmp_path / "kit", "lib")) == {"SECRET model"}


def test_samples_alone_need_no_hidden_test(course, rig, tmp_path):
    course.spec(SUM_SPEC)
    course.write("problems/sum/generators/pairs.py", "1 / 0")
    files = Kit(rig, tmp_path / "kit").files
    assert [test["name"] for test in json.loads(files["check_files/problem.json"])["suite"]["tests"]] == ["sample/1"]
    assert files == Kit(rig, tmp_path / "again").files


@pytest.mark.parametrize("python", [oldest_python, newest_python])
def test_every_module_loads_on_the_standard_library_alone(rig, tmp_path, python):
    folder = Kit(rig, tmp_path / "kit").folder / "check_files"
    done = subprocess.run([python(), "-ESB", "-c", IMPORT_ALL], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("pattern", [r"a*+a", r"[ab]++b?", r"(?:a|b\s)*+b", r"a{1,2}+a", r"\s?+\s", r"\+++a"])
def test_possessive_repeats_mean_the_same_on_an_older_python(pattern):
    plain = without_possessives(pattern)
    assert plain != pattern
    for text in map("".join, product("ab +", repeat=5)):
        assert re.findall(plain, text) == re.findall(pattern, text)
