"""On the public tests, the page gives the example solutions in Python the judge's verdicts.

Each problem costs a start of Pyodide. So the usual run takes one, and JUDGE_TESTS_ALL_EXAMPLES=1 adds the others.
"""

import os
import shutil

import pytest
from msgspec.structs import replace

from judge.engine.evaluate import evaluate
from judge.languages.reading.source import load_program
from judge.testgen.suite import sample_suite
from tests.support.bundled import NAMES, ROOT
from tests.support.practice import Editor, open_judge, publish_with_editors, serving

PRIVATE = shutil.ignore_patterns("grades", "hidden", "secret.key", "__pycache__")
OTHERS = ("average", "filecopy", "stack", *NAMES) if os.environ.get("JUDGE_TESTS_ALL_EXAMPLES") else ()


def copy_of(name, root):
    """A course with this problem alone. Gives the problem's solutions."""
    origin = ROOT if name in NAMES else ROOT / "examples/course"
    for part in (f"problems/{name}", f"testdata/{name}", "reference"):
        if (origin / part).exists():
            shutil.copytree(origin / part, root / part, ignore=PRIVATE)
    (root / "course.yaml").write_text(f"assignments: {{over: {{problems: [{name}], due: 2020-01-01 09:00 UTC}}}}\n")
    patterns = (f"reference/{name}.py", f"problems/{name}/solutions/*/*.py", f"work/*/*_{name}.py")
    return [path for pattern in patterns for path in sorted(origin.glob(pattern))]


def judges_verdicts(judge, suite, path):
    groups = tuple(replace(group, scoring="each", requires=()) for group in suite.groups)
    program = load_program(path, judge.catalog, problem=judge.problem_set.problem(suite.name))
    report = evaluate(judge.bench, replace(suite, groups=groups), program)
    return ["CE"] if report.verdict == "CE" else [test.verdict for test in report.tests]


@pytest.mark.parametrize("name", ["stats", *OTHERS])
def test_the_verdicts_are_the_judge_s(visit, shared_cache, tmp_path, name):
    paths = copy_of(name, tmp_path / "course")
    with open_judge(tmp_path / "course", shared_cache) as judge:
        publish_with_editors(judge, tmp_path / "site")
        programs = judge.programs(judge.problem_set.problem(name))
        suite = sample_suite(programs) if name in NAMES else judge.public_suite(name)  # those show no other test
        wanted = {path: judges_verdicts(judge, suite, path) for path in paths}
    assert len({str(verdicts) for verdicts in wanted.values()}) > 1
    with serving(tmp_path / "site") as (address, _):
        tab = visit(f"{address}{name}.html")
        assert {path: Editor(tab.page).verdicts(path.read_text()) for path in paths} == wanted
        tab.check(axe=False)
