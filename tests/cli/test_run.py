import sys

import pytest

READ = "a, b = map(int, input().split())\n"
IN_A_THREAD = "import threading\nthreading.Thread(target=lambda: %s).start()\n"
ONE_TEST = 'limits: {time: 0.3s, memory: 64MiB}\ngroups: [{name: g, points: 100, tests: [{input: "1 1\\n"}]}]\n'


def verdicts(result):
    return [test["verdict"] for test in result["tests"]]


def test_the_json_of_an_accepted_program(judge, course):
    result = judge.run(course, course.right, status=0)
    assert {key: result[key] for key in ("problem", "language", "verdict", "score", "max_score")} == {
        "problem": "sum",
        "language": "python",
        "verdict": "AC",
        "score": 100,
        "max_score": 100,
    }
    assert [test["name"] for test in result["tests"]] == ["sample/1", "small/01", "small/02", "large/01", "large/02"]
    assert all(test["wall_seconds"] > 0 and 0 < test["memory_bytes"] < 50e6 for test in result["tests"])


def test_a_group_stops_at_its_first_failure_unless_it_scores_each(judge, course):
    source = READ + "print(a + b + (a == 1))"
    result = judge.run(course, source, status=1)
    assert (verdicts(result), result["verdict"], result["score"]) == (["AC", "WA", "SKIPPED", "AC", "AC"], "WA", 60)
    course.edit("problems/sum/problem.yaml", "points: 40", "points: 40\n    scoring: each")
    result = judge.run(course, source, status=1)
    assert (verdicts(result), result["score"]) == (["AC", "WA", "AC", "AC", "AC"], 80)


def test_a_failed_sample_decides_the_verdict_but_costs_no_points(judge, course):
    result = judge.run(course, READ + "print(a + b + (a == 2))", status=1)
    assert (result["verdict"], result["score"]) == ("WA", 100)


@pytest.mark.parametrize(
    ("source", "verdict", "words"),
    [
        ("while True: pass", "TLE", "0.3 s of CPU time"),
        ("import time; time.sleep(8); print(5)", "TLE", "wall time"),
        ("x = b'x' * 300_000_000; print(5)", "MLE", "64 MiB"),
        ("while True: print('again' * 999)", "OLE", 'from "againagain'),
        ("import sys; sys.stdout.buffer.write(b'\\xff\\n')", "WA", 'got "\\xff"'),
        ("print('5 ')", "PE", "white space"),
        ("print(5); 1 / 0", "RE", "ZeroDivisionError"),
        (IN_A_THREAD % "[][1]", "RE", "IndexError"),
        (IN_A_THREAD % "bytes(1 << 60)", "MLE", "64 MiB"),
        ("import os; os.abort()", "RE", "SIGABRT"),
        ("print(sum(map(int, input('Enter two numbers: ').split())))", "WA", "only the prompt differs"),
        ("print('Please enter a and b')\n" + READ + "print(a + b)", "WA", "only the prompt differs"),
    ],
)
def test_each_failure_says_what_happened(judge, course, source, verdict, words):
    course.spec(ONE_TEST if verdict == "TLE" else ONE_TEST.replace("0.3s", "5s"))
    result = judge.run(course, source, status=1)
    message = result["tests"][0]["message"]
    assert (result["verdict"], result["score"]) == (verdict, 0)
    assert words in message and len(message) < 800


def test_right_output_is_accepted_though_a_thread_died(judge, course):
    assert judge.run(course, IN_A_THREAD % "[][1]" + course.right)["verdict"] == "AC"


@pytest.mark.needs("g++")
def test_the_notes_of_a_build_reach_the_result(judge, course):
    source = '#include <cstdio>\nint f(long a, long b) { printf("%ld\\n", a + b); }\n'
    source += 'int main() { long a, b; scanf("%ld %ld", &a, &b); f(a, b); }'
    (note,) = judge.run(course, source, "sum.cpp", status=0)["notes"]
    assert note.startswith("sum.cpp, line 2: a function can end without")


@pytest.mark.needs("fpc")
@pytest.mark.parametrize(("last", "explained"), [("writeln(a div (a - b))", True), ("halt(200)", False)])
def test_a_pascal_error_number_is_explained(judge, course, last, explained):
    source = f"var a, b: longint; begin read(a); b := a; {last} end."
    message = judge.run(course, source, "sum.pas", status=1)["tests"][0]["message"]
    assert "status 200" in message and ("divided by zero" in message) == explained


def test_a_spec_can_allow_prompts(judge, course):
    course.spec("allow_prompts: true\n" + ONE_TEST)
    assert judge.run(course, "print(sum(map(int, input('a b> ').split())))")["verdict"] == "AC"
    result = judge.run(course, "print(1 + sum(map(int, input('a b> ').split())))")
    assert result["verdict"] == "WA" and "prompt" not in result["tests"][0]["message"]


def test_source_that_does_not_parse_runs_no_test(judge, course):
    result = judge.run(course, "print 5", status=1)
    assert (result["verdict"], result["score"], set(verdicts(result))) == ("CE", 0, {"SKIPPED"})
    assert "SyntaxError" in result["message"]


def test_a_language_that_is_not_allowed(judge, course):
    course.spec("allowed_languages: [c]\n" + ONE_TEST)
    result = judge.run(course, course.right, status=1)
    assert result["verdict"] == "CE" and "not allowed" in result["message"]


def test_a_time_factor_stretches_the_limit(judge, course):
    busy = "import time\nwhile time.process_time() < 0.5: pass\n" + course.right
    course.spec("languages: {python: {time_factor: 5}}\n" + ONE_TEST)
    assert judge.run(course, busy)["verdict"] == "AC"


def test_a_missing_toolchain_is_our_fault(judge, course):
    result = judge.run(course, "int main() {}", "sum.c", status=3, env={"PATH": "/nonexistent"})
    assert (result["verdict"], result["score"]) == ("JE", None)
    assert "install" in result["message"].lower()


def test_files_may_stand_in_for_the_streams(judge, course):
    course.spec("files: {input: word.in, output: word.out}\n" + ONE_TEST)
    by_files = "print('noise'); print(sum(map(int, open('word.in').read().split())), file=open('word.out', 'w'))"
    assert [judge.run(course, source)["verdict"] for source in (by_files, course.right)] == ["AC", "AC"]


def test_the_text_names_the_difference_and_the_hint(judge, course):
    program = course.write("wrong.py", READ + "print(a + b if a > 1 else '\\x1b[2J')")
    text = judge("run", "sum", program, cwd=course.root / "problems", status=1).stdout
    assert 'small/01: line 1: expected "2", got "\\x1b[2J"' in text
    assert "hint: Check the smallest numbers." in text and text.endswith("WA (wrong answer): 60 of 100 points\n")


def test_limits_alone_warn(judge, course):
    done = judge("-C", course.root, "--isolation", "limits", "run", "sum", course.root / "reference/sum.py", status=0)
    assert "no isolation" in done.stderr


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["run", "sun", "reference/sum.py"], "did you mean sum?"),
        (["run", "sum", "nothing.py"], "nothing.py"),
        (["run", "sum", "problems/sum/statement.md"], "statement.md"),
        (["run", "sum", "reference/sum.py", "--language", "pyhton"], "did you mean python?"),
        (["-C", "reference", "generate"], "is not a problem set"),
        (["frobnicate"], "No such command"),
    ],
)
def test_bad_input_gets_one_message(judge, course, args, words):
    done = judge(*args, cwd=course.root, status=2)
    assert words in done.stderr and not done.stdout and "Traceback" not in done.stderr


def test_run_imports_nothing_heavy(judge, course):
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    judge("-C", course.root, "run", "sum", course.root / "reference/sum.py", status=0)
    imports = judge("-C", course.root, "run", "sum", course.root / "reference/sum.py", env=env, status=0).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()} - sys.stdlib_module_names
    assert "msgspec" in loaded and not loaded & {"rich", "jinja2", "pygments", "markdown_it", "distributed"}
