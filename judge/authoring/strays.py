"""Files in a problem's testdata that look as if they counted, and that nothing reads."""

from judge.course.layout import ProblemSet
from judge.course.spec import SPEC_FILE, matching_files
from judge.model.errors import Diagnostic
from judge.model.problem import MANIFEST, Problem
from judge.model.suite import Suite
from judge.model.text import listed
from judge.testgen.hidden import OWN_TESTS

_NO_TESTS = (".gif", ".jpeg", ".jpg", ".pdf", ".png", ".svg", ".webp", "~", "README.md", "Thumbs.db", "desktop.ini")


def strays(problem_set: ProblemSet, problem: Problem, suite: Suite) -> list[Diagnostic]:
    samples, hidden = problem_set.sample_folder(problem.name), problem_set.hidden_folder(problem.name)
    patterns = [source.files for group in problem.groups for source in group.tests if source.files]
    inputs = [path for pattern in patterns for path in matching_files(problem.folder, pattern)]
    inputs += matching_files(samples, "*.in")
    inputs += matching_files(samples, f"*{problem.kind.sample_suffix}")
    used = {path.with_suffix(end) for path in inputs for end in (path.suffix, ".ans", ".out", ".md")}
    used |= {path for pattern in problem.attachments for path in matching_files(problem.folder, pattern)}
    used |= {hidden / MANIFEST, *(hidden / f"{test.name}{end}" for test in suite.tests for end in (".in", ".ans"))}
    used = {path.resolve() for path in used}
    found = []
    for folder, fix in (
        (samples, "name a sample's files as 1.in, 1.ans and 1.md, directly in this folder"),
        (hidden, OWN_TESTS),
        (samples.parent, f"samples go in {samples.name}/, and hidden tests are listed in {SPEC_FILE}"),
    ):
        paths = [path for path in matching_files(folder, "**/*") if not path.name.endswith(_NO_TESTS)]
        unused = [path.relative_to(folder) for path in paths if path.resolve() not in used]
        used |= {path.resolve() for path in paths}  # the last folder holds the others
        if unused:
            found.append(Diagnostic(f"nothing reads {listed(unused)}", str(folder), fix=fix))
    return found
