"""What the kit tells a student to install cannot be installed in a browser."""

import json

from judge.practice.browser.inside.limits import excused
from judge.practice.student.problem import FOLDER, KitData
from tests.support.kits import Kit


def test_a_missing_package_is_a_limit_of_the_browser(course, rig, tmp_path):
    course.spec("library: sums\ngroups: [{name: a, points: 1, show: always, tests: [{unit: test_sums.py}]}]")
    course.write("problems/sum/test_sums.py", "import sums\ndef test_it():\n    assert sums.ONE == 1\n")
    course.write("reference/sum.py", "ONE = 1\n")
    for path in course.root.glob("testdata/sum/sample/*"):
        path.unlink()
    kit = Kit(rig, tmp_path / "kit")
    said = json.loads(kit(*kit.write({"sums.py": "ONE = 1\n"}), "--json", status=2))["program"]
    shown = excused(said, KitData(kit.folder / FOLDER).problem())
    assert shown["message"].startswith("The judge has pytest, and the browser does not. This is a limit")
