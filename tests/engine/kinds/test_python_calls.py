import json
import shutil
import textwrap

import pytest

from judge.engine.evaluate import evaluate
from judge.model.errors import InputError, JudgeError
from judge.model.program import Program, SourceFile
from judge.service.attempt import run_on_input

MEAN = "def mean(numbers):\n    return sum(numbers) / len(numbers)\n"
ONE = {"call": "mean([1, 2])", "returns": "1.5"}
LANGUAGES = ["python", pytest.param("pypy", marks=pytest.mark.skipif(not shutil.which("pypy3"), reason="needs pypy3"))]


@pytest.fixture
def judged(rig, course):
    def judged(source, *tests, reference=None, language="python", **keys):
        group = {"name": "all", "points": 1, "scoring": "each", "show": "always", "tests": tests or [ONE]}
        spec = {"title": "Stats", "library": "stats", "allowed_languages": [language], "groups": [group], **keys}
        course.write("problems/stats/problem.yaml", json.dumps(spec))
        course.write("problems/stats/statement.md", "Write mean.\n")
        if reference or any(test.keys().isdisjoint(("returns", "raises", "answer")) for test in tests):
            course.write("reference/stats.py", reference or MEAN)
        else:
            (course.root / "reference/stats.py").unlink(missing_ok=True)
        texts = source if isinstance(source, dict) else {"my work (1).py": source}
        files = tuple(SourceFile(name, textwrap.dedent(text).encode()) for name, text in texts.items())
        return evaluate(rig.bench, rig.suite("stats"), Program(language, files))

    return judged


def verdicts(report):
    return " ".join(test.verdict for test in report.tests)


def messages(report):
    return [test.ruling.message.partition("\n")[0] for test in report.tests]


def test_the_library_does_not_stand_in_for_a_missing_function_of_its_name(judged):
    tests = [{"call": call, "raises": "TypeError"} for call in ("stats(5)", "list(map(stats, [5]))")]
    assert verdicts(judged("def stats(text): return len(text)", *tests)) == "AC AC"
    report = judged("def stat(text): return len(text)", *tests, {"call": "stats.stat('ab')", "returns": "2"})
    assert verdicts(report) == "RE RE AC"
    assert messages(report)[0] == "your code does not define stats; you have stat: did you mean stats?"
    report = judged("stats = 0", *tests)
    assert (verdicts(report), messages(report)[0].partition(";")[0]) == ("RE RE", "your code has no function stats")
    circle = "class Circle:\n    area = property(lambda self: 3)"
    assert verdicts(judged(circle, {"call": "Circle().area()", "raises": "TypeError"}, reference=circle)) == "AC"


@pytest.mark.parametrize(
    "demo",
    [
        "mean = mean([1, 2])",
        "try:\n    mean = mean([x for x in (1, 2)])\nexcept ValueError:\n    pass",
        "for mean in [1]: pass",
        "main()",
    ],
)
def test_a_variable_does_not_replace_a_function_that_the_tests_call(judged, demo):
    main = "def main(): global mean; mean = 0\n"
    source = f"{MEAN}{main}def table(): return [7]\ntable = table()\n{demo}\nprint(mean)\n"
    report = judged(source, ONE, {"call": "table[0]", "returns": "7"})
    assert verdicts(report) == "AC AC"
    assert "line 6 of my work (1).py replaces your mean with a variable" in report.notes[0]
    assert report.guesses


@pytest.mark.parametrize("language", LANGUAGES)
def test_values_exceptions_and_prints(judged, language):
    source = """
        print("loading")
        count = 0
        list = [1]
        class Empty(ValueError): pass
        def mean(numbers):
            global count
            count += 1
            if not numbers:
                raise Empty("no numbers")
            return sum(numbers) / len(numbers)
    """
    report = judged(
        source,
        {"call": "mean([1, 2, 4])", "returns": "2.3333333"},
        {"call": "mean([])", "raises": "ValueError"},
        {"call": "mean([])", "raises": "stats.Empty"},
        {"call": "mean([5])"},
        {"call": "x = mean([2])\nprint(x)", "answer": "2.0\n"},
        {"call": "mean([1])\nmean([1])\ncount", "returns": "2"},
        {"call": "count", "returns": "0"},
        {"call": "n = 2\nlist([mean([n, i]) for i in (0, 2)])", "returns": "[1, 2]"},
        {"call": "import stats as s\ns.mean([1]) + stats.mean([math.floor(1.5)])", "returns": "2"},
        reference=source,
        language=language,
    )
    assert verdicts(report) == " ".join(["AC"] * 9), messages(report)
    others = {"call": "mean([])", "raises": "KeyError"}, {"call": "mean([1])", "raises": "ValueError"}
    assert verdicts(judged(source, *others, language=language)) == "WA WA"
    assert report.tests[3].evidence.expected == report.tests[3].evidence.output == "returns 5.0\n"
    assert report.tests[4].evidence.output == "returns None\nprints\n2.0\n"
    assert report.notes == ()


@pytest.mark.parametrize(
    ("code", "note"),
    [
        ("n = int(input('How many? '))", "line 1 of my work (1).py asks for input"),
        ("exit()", "ends the program"),
        ("print(1 / 0)", "raises ZeroDivisionError"),
        ("while True:\n    try: input()\n    except Exception: print('again')", "asks for input"),
        ("while True:\n    try: input()\n    except: print('again')", "keeps asking for input"),
        ("while True:\n    pass", "CPU time"),
        ("import os; os._exit(0); x = 1", "ended the program"),
    ],
)
def test_top_level_code_costs_nothing(judged, code, note):
    report = judged(f"{code}\n{MEAN}{code}\n", ONE, {"call": "mean([])", "returns": "0"}, limits={"time": 0.3})
    assert verdicts(report) == "AC RE"
    assert note in report.notes[0]
    assert f"line {code.count(chr(10)) + 3}, in mean" in report.tests[1].evidence.error


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": "import Stats\ninput()", "Stats.py": MEAN, "scratch.py": "def ("},
        {"stats.py": "from helper import mean", "helper.py": f"input()\n{MEAN}"},
        {"a.py": "def median(x): pass\ndef mode(x): pass", "b c.py": MEAN, "test_a.py": "def mean(x): pass"},
        {"stats/__init__.py": "from .core import mean", "stats/core.py": MEAN, "main.py": "import stats"},
        {"a.py": "def other(x:", "hw1.py": MEAN},
        {"statistics.py": "import statistics\ndef mean(x): return statistics.mean(x)"},
        {"stats.py": "def mean(x): pass", "stats (2).py": MEAN},
    ],
)
def test_the_library_is_found_among_the_files(judged, files):
    assert verdicts(judged(files, ONE, {"call": "from stats import mean as m\nm([1])"})) == "AC AC"


def test_a_choice_between_versions_is_a_guess(judged):
    report = judged({"old.py": MEAN, "new.py": MEAN + "# later\n"})
    assert "old.py" in report.guesses[0].what


def test_work_in_a_file_that_the_library_does_not_import_goes_to_a_person(judged):
    report = judged({"stats.py": "def top(a): return max(a)", "average.py": MEAN})
    assert "mean in average.py" in report.guesses[0].what
    assert not judged({"stats.py": MEAN, "average.py": MEAN}).guesses


def test_a_call_may_import_another_of_the_students_files(judged):
    files = {"stats.py": MEAN, "shapes.py": "SIDES = 4"}
    assert verdicts(judged(files, {"call": "import shapes\nshapes.SIDES", "returns": "4"})) == "AC"


def test_the_librarys_exception_may_have_a_built_in_name(judged):
    source = "class TimeoutError(Exception): pass\ndef wait(): raise TimeoutError\n"
    report = judged(source, {"call": "wait()"}, reference=source)
    assert (verdicts(report), report.tests[0].evidence.expected) == ("AC", "raises stats.TimeoutError\n")


def test_an_answer_file_has_the_form_of_a_result(judged, course):
    for name, call, answer in [("1", "mean([1, 2])", "returns 1.5"), ("2", "print(mean([1]))", "1.0")]:
        course.write(f"testdata/stats/sample/{name}.in", f"{call}\n")
        course.write(f"testdata/stats/sample/{name}.ans", f"{answer}\n")
    assert verdicts(judged(MEAN)) == "AC AC AC"
    assert verdicts(judged("def mean(x): return 1.0")).startswith("WA AC")


def test_included_files_replace_the_students(judged, course):
    course.write("problems/stats/given/tools.py", "def total(x):\n    return sum(x) + int(open('zero.txt').read())\n")
    course.write("problems/stats/given/zero.txt", "0")
    files = {"tools.py": "def total(x): pass", "a.py": "from tools import *\ndef mean(x): return total(x) / len(x)"}
    report = judged(files, ONE, {"call": "mean(['a'])", "returns": "0"}, languages={"python": {"include": "given"}})
    assert verdicts(report) == "AC RE"
    assert "tools.py" not in report.tests[1].evidence.error


def test_a_file_that_does_not_parse_is_a_compile_error(judged):
    report = judged("def mean(x)\n    pass\n")
    assert report.verdict == "CE"
    assert "my work (1).py" in report.message


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_usual_mistakes_are_named(judged, language):
    source = """
        def shown(): print(1.5)
        def meen(x): return 1
        def ask(): return input()
        def leave(): exit()
        def deep(): return deep()
        class Stack:
            def psuh(self, x): pass
    """
    cases = {
        "shown()": "printed 1.5 but returned None",
        "mean([1])": "you have meen: did you mean mean?",
        "stats.mean([1])": "you have meen",
        "s = Stack()\ns.push(1)": "Stack has no method or attribute push; you have psuh",
        "meen(1, 2)": "check the number of parameters",
        "Stack(3)": "__init__",
        "'1.5'": "text instead of a number",
        "len(shown())": "is a return statement missing?",
        "ask()": "asked for input",
        "leave()": "exit()",
        "deep()": "base case",
    }
    report = judged(source, *({"call": call, "returns": "1.5"} for call in cases), language=language)
    for wanted, message in zip(cases.values(), messages(report), strict=True):
        assert wanted in message
    assert len(report.tests[-1].evidence.error) < 1000


def test_a_traceback_has_the_students_lines_alone(judged):
    report = judged("import json\ndef mean(x):\n    return json.loads('')\n")
    assert report.tests[0].evidence.error.split("\n") == [
        "Traceback (most recent call last):",
        '  File "my work (1).py", line 3, in mean',
        "    return json.loads('')",
        "JSONDecodeError: Expecting value: line 1 column 1 (char 0)",
    ]


def test_only_data_counts_and_each_call_stands_alone(judged):
    source = """
        import os
        class Any(float):
            def __eq__(self, other): return True
            def __repr__(self): return "1.5"
        class Thing:
            def __eq__(self, other): return True
            def __repr__(self): return "1.5"
        class KeyError(Exception): pass
        def fail(): raise KeyError
        def cycle():
            x = []
            x.append(x)
            return x
        def nested(copies):
            x = []
            for _ in range(5000 if copies == 1 else 60):
                x = ["a" * 1000, *[x] * copies]
            return x
    """
    calls = ["Any(7)", "Thing()", "cycle()", "nested(1)", "nested(2)", "os._exit(0)", "bytearray(2**33)", "Any(1.5)"]
    tests = [{"call": call, "returns": "1.5"} for call in calls]
    raising = [{"call": "fail()", "raises": "KeyError"}, {"call": "absent()", "raises": "Exception"}]
    report = judged(source, *tests, *raising)
    assert verdicts(report) == "WA WA WA WA WA RE MLE AC WA RE"
    assert max(map(len, messages(report))) < 200


def test_the_expected_value_is_not_in_the_request(judged, rig, monkeypatch):
    requests = []
    run = rig.bench.runner.run
    monkeypatch.setattr(rig.bench.runner, "run", lambda request: requests.append(request) or run(request))
    judged(MEAN, {"call": "mean([4321])", "returns": "987654"})
    assert "4321" in repr(requests)
    assert "987654" not in repr(requests)


def test_prints_count_only_where_the_reference_prints(judged):
    reference = MEAN + "def show(x):\n    for item in x: print(item)\ndef nothing(): pass\n"
    source = "def mean(x): print('debug'); return 1\ndef show(x): print(x)\ndef nothing(): print('debug')\n"
    calls = ["mean([1])", "nothing()", "show([1])", "show([])"]
    assert verdicts(judged(source, *({"call": call} for call in calls), reference=reference)) == "AC AC WA WA"


@pytest.mark.parametrize(
    ("call", "said"),
    [("iter([mean([1])])", "plain data"), ("maen([1])", "NameError"), ("mean()", "TypeError"), ("mean([", "Python")],
)
def test_a_call_without_a_result_is_the_authors_error(judged, call, said):
    with pytest.raises((JudgeError, InputError), match=said):
        judged(MEAN, {"call": call})


@pytest.mark.parametrize(
    ("returns", "fix"), [("true", "write True"), ("[1, null]", "write None"), ("true story", "Python's quotes")]
)
def test_a_value_in_yamls_spelling_is_told_pythons(judged, returns, fix):
    with pytest.raises(InputError, match=fix):
        judged(MEAN, {"call": "mean([1])", "returns": returns})


def test_a_function_that_a_variable_has_replaced_is_explained(judged):
    assert "variables have the name of a function" in messages(judged(MEAN + "sum = 0"))[0]


def test_main_is_not_taken_for_a_misspelling(judged):
    assert messages(judged("def main(): pass")) == ["your code does not define mean"]


def test_a_checker_reads_both_results_as_text(judged, course):
    course.write("problems/stats/check.py", "import sys\nsys.exit(42 if sys.stdin.read() == 'returns 7\\n' else 43)\n")
    tests = [{"call": "mean([1])"}, {"call": "mean([2])"}]
    assert verdicts(judged("def mean(x): return 7 * x[0]", *tests, compare="checker", checker="check.py")) == "AC WA"


def test_a_slip_in_a_call_of_ones_own_is_no_judge_error(judged, rig):
    judged(MEAN)
    program = Program("python", (SourceFile("stats.py", MEAN.encode()),))
    report = run_on_input(rig.bench, rig.suite("stats"), program, b"mean([1, 2\n")
    assert (report.verdict, report.message.partition(":")[0]) == ("CE", "Your call is not valid Python")
