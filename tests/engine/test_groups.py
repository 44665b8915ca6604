"""Groups that require groups, and files that are added to submissions."""

import pytest

from tests.support.command import SUM

SPEC = """\
groups:
  - {name: a, points: 1, tests: [{input: "1 0\\n"}]}
  - {name: b, points: 2, requires: a, scoring: each, tests: [{input: "2 0\\n"}, {input: "3 0\\n"}]}
  - {name: c, points: 4, requires: b, tests: [{input: "4 0\\n"}]}
  - {name: d, points: 8, requires: [sample], tests: [{input: "6 0\\n"}]}
"""


@pytest.mark.parametrize(
    ("fails_on", "score", "skipped"), [(0, 15, ""), (1, 8, "bc"), (3, 10, "c"), (4, 11, ""), (5, 7, "d")]
)
def test_a_group_runs_only_after_all_that_it_requires_has_passed(course, rig, fails_on, score, skipped):
    course.spec(SPEC)
    report = rig.run(f"n = sum(map(int, input().split())); print(n + (n == {fails_on}))")
    assert (report.verdict, report.score) == ("WA" if fails_on else "AC", score)
    assert "".join(group.name for group in report.groups if group.verdict == "SKIPPED") == skipped


def test_included_files_reach_the_submission_and_replace_stored_results(course, judge, tmp_path):
    course.spec(SPEC + "languages: {python: {include: given}}\n")
    course.write("problems/sum/given/tools.py", "def add(a, b):\n    return a + b + int(open('offset.txt').read())\n")
    course.write(tmp_path / "class/s001/sum.py", "import tools\nprint(tools.add(*map(int, input().split())))")
    for offset, total in (("0", "15"), ("1", "0")):
        course.write("problems/sum/given/offset.txt", offset)
        judge("-C", course.root, "grade", tmp_path / "class", "--out", tmp_path / "out", status=0)
        assert (tmp_path / "out/grades.csv").read_text().split()[-1].endswith(f",{total}")


@pytest.mark.needs("gcc")
def test_an_included_driver_starts_the_program_in_its_language_alone(course, rig):
    course.spec(SPEC + "languages: {c: {include: given}}\n")
    driver = '#include <stdio.h>\nint add(int, int);\nint main() { int a, b; scanf("%d%d", &a, &b); '
    course.write("problems/sum/given/main.c", driver + 'printf("%d\\n", add(a, b)); }')
    assert rig.result("int add(int a, int b) { return a + b; }", "sum", "add.c") == ("AC", 15)
    assert rig.result(SUM) == ("AC", 15)
