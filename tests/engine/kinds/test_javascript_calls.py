"""Calls of a library in JavaScript."""

import pytest

from tests.support.calls import hand_in, library_problem, messages, verdicts

CALLS = {"console.log(twice(2))": "4\n", "const a = [1, 5];\nconsole.log(await stats.mean(a));": "3\n"}
TWICE = "function twice(x) { return 2 * x; }\n"
MEAN = "const mean = (a) => (a[0] + a[1]) / 2;\nconst a = 0;\n"
READ = "require('readline').createInterface({input: process.stdin}).on('close', () => { console.log(1); null.x; });\n"


@pytest.mark.parametrize(
    "files",
    [
        {"my work.js": f"// mine\n'use strict'\n{MEAN}console.log('hi');\n{READ}prompt('x');\n{TWICE}"},
        {"a.js": f"{TWICE}module.exports = {{mean: () => 3}};\nsetInterval(() => console.log(1), 1);\nprocess.exit(2)"},
        {"a.js": f"import fs from 'fs';\nexport {TWICE}{MEAN}await new Promise(() => {{}});"},
        {"test.js": "const mean = require('./b.js');\nwhile (true);", "a.js": TWICE, "b.js": MEAN},
    ],
)
def test_javascript_is_taken_as_it_comes(rig, files):
    library_problem(rig, "javascript", {"always": CALLS})
    report = hand_in(rig, files)
    assert verdicts(report) == "AC AC", messages(report)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (MEAN.replace("mean", "meen"), "mean is not defined; did you mean mean where you wrote meen?"),
        ("function mean(a) { return a.b.c; }", "(a.js:2:"),
        ("const mean = (a, n) => n.x;", "mean has 2 parameters, and the call gives it 1 argument"),
        ("function mean(a) { process.exit(0); }", "before the call had finished"),
    ],
)
def test_one_bad_function_costs_only_its_tests(rig, source, words):
    library_problem(rig, "javascript", {"always": CALLS})
    report = hand_in(rig, {"a.js": TWICE + source})
    assert verdicts(report) == "AC RE"
    assert words in messages(report)[1]
    assert "judge" not in messages(report)[1]


def test_a_syntax_error_quotes_the_students_line_alone(rig):
    library_problem(rig, "javascript", {"always": CALLS})
    report = hand_in(rig, {"a.js": "function twice(x) { return 2 * ; }"})
    assert report.verdict == "CE"
    assert "a.js:1\nfunction twice" in report.message
