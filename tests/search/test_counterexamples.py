"""Counterexamples and the audit, through `judge grade`."""

import base64
import json
import re

READ = "a, b = map(int, input().split())\n"
CLASS = {
    "right": READ + "print(a + b)\n",
    "modulo": READ + "print((a + b) % 1000)\n",
    "modulo2": READ + "print((b + a) % 1000)\n",
    "crash": READ + "assert a < 100, 'too big for me'\nprint(a + b)\n",
    "spaced": READ + "print(a + b, end='\\n' if a < 30 else ' \\n')\n",
    "only-hidden": READ + "print(a + b + ((a, b) == (1, 1)))\n",
    "fails-sample": "print(0)\n",
    "lucky": READ + "print(a + b if b else 0)\n",
}


def grade(judge, course, students, *args, **options):
    for student in students:
        course.write(judge.folder / "class" / student / "sum.py", CLASS[student])
    done = judge("-C", course.root, "grade", "class", "--out", "out", *args, status=0, **options)
    results = json.loads((judge.folder / "out/results.json").read_text())
    return {
        student["id"]: student["problems"]["sum"] | student["marks"]["sum"] for student in results["students"]
    }, done.stderr


def page(judge, name):
    return (judge.folder / "out" / name).read_text()


def examples(marks, kind="counterexample"):
    return {student: mark[kind] for student, mark in marks.items() if mark[kind]}


def test_feedback_is_small_true_and_the_same_on_any_number_of_threads(judge, course, tmp_path):
    course.edit("problems/sum/problem.yaml", "groups:", "visualiser: draw.py\ngroups:")
    course.write("problems/sum/draw.py", "print('<svg xmlns=\"http://www.w3.org/2000/svg\"/>')\n")
    found = examples(grade(judge, course, CLASS, "--jobs", "4", env={"JUDGE_CACHE_DIR": tmp_path / "one"})[0])
    verdicts = {student: example["verdict"] for student, example in found.items()}
    assert verdicts == {"modulo": "WA", "modulo2": "WA", "crash": "RE", "spaced": "PE"}
    total = sum(map(int, found["modulo"]["input"].split()))
    assert (found["modulo"]["expected"], found["modulo"]["output"]) == (f"{total}\n", f"{total % 1000}\n")
    assert "AssertionError: too big for me" in page(judge, "feedback/crash.html")
    assert 'class="picture"' in page(judge, "feedback/crash.html")

    # Any run would leave a build behind.
    (builds,) = (tmp_path / "one").glob("builds*")
    builds.rename(tmp_path / "old-builds")
    assert examples(grade(judge, course, [], env={"JUDGE_CACHE_DIR": tmp_path / "one"})[0]) == found
    assert not [*builds.rglob("sum.py"), *builds.rglob("pairs.py")]
    assert examples(grade(judge, course, [], "--jobs", "1", env={"JUDGE_CACHE_DIR": tmp_path / "two"})[0]) == found


def test_a_hidden_test_is_not_shown_even_with_other_white_space(judge, course):
    course.edit("problems/sum/problem.yaml", '"1 1\\n"', '" 1   1"')
    marks, _ = grade(judge, course, ["only-hidden"])
    assert marks["only-hidden"]["verdict"] == "WA"
    assert not examples(marks)
    # Once that input is no longer hidden, the stored "none found" must not stand.
    course.edit("problems/sum/problem.yaml", '" 1   1"', '"1 01"')
    assert examples(grade(judge, course, [])[0])["only-hidden"]["input"] == "1 1\n"


def test_an_input_that_the_validator_rejects_is_not_shown_though_the_generator_made_it(judge, course):
    course.edit("problems/sum/problem.yaml", "groups:", "validator: validator.py\ngroups:")
    course.write("problems/sum/validator.py", READ + "assert a < 100 or b > 1000")
    (example,) = examples(grade(judge, course, ["crash"])[0]).values()
    a, b = map(int, example["input"].split())
    assert a >= 100 and b > 1000


def test_the_audit_is_for_the_teacher_and_changes_no_grade(judge, course):
    marks, _ = grade(judge, course, ["right", "lucky", "modulo"], "--audit", "--no-counterexamples")
    assert {student: mark["score"] for student, mark in marks.items()} == {"right": 100, "lucky": 100, "modulo": 40}
    assert not examples(marks)
    assert {student: example["input"] for student, example in examples(marks, "audit").items()} == {"lucky": "1 0\n"}
    assert "The audit found" in page(judge, "index.html")
    assert "gets wrong" not in page(judge, "feedback/lucky.html")


def test_a_checker_keeps_its_secrets(judge, course):
    course.edit("problems/sum/problem.yaml", "groups:", "compare: checker\nchecker: check.py\ngroups:")
    course.write(
        "problems/sum/check.py",
        """\
        import sys
        open(sys.argv[3] + "judgemessage.txt", "w").write("for staff alone")
        open(sys.argv[3] + "teammessage.txt", "w").write("think again")
        sys.exit(42 if int(input()) == int(open(sys.argv[2]).read()) else 43)
        """,
    )
    grade(judge, course, ["modulo"])
    assert "think again" in page(judge, "feedback/modulo.html")
    assert "for staff alone" not in page(judge, "feedback/modulo.html")


def test_grades_stand_where_no_search_is_possible(judge, course):
    course.spec('groups: [{name: a, points: 1, tests: [{input: "999 1\\n", answer: "1000\\n"}]}]')
    marks, said = grade(judge, course, ["right", "modulo"], "--audit")
    assert (marks["right"]["score"], marks["modulo"]["score"], examples(marks)) == (1, 0, {})
    assert "cannot be audited: sum has no generator" in said


def test_a_reference_that_fails_on_fresh_inputs_is_a_warning(judge, course):
    course.spec('groups: [{name: a, points: 1, tests: [{generate: "make.py {seed}"}]}]')
    course.write("problems/sum/make.py", "import sys\nprint(sys.argv[1], 1)\n")
    judge("-C", course.root, "generate", status=0)
    hidden = (course.root / "testdata/sum/hidden/a/01.in").read_text().split()[0]
    course.write("reference/sum.py", READ + f"assert a == {hidden}\nprint(a + b)\n")
    marks, said = grade(judge, course, ["modulo"])
    assert (marks["modulo"]["verdict"], examples(marks)) == ("WA", {})
    assert "the reference sum.py ended with exit status 1" in said


def test_an_input_that_cannot_shrink_reaches_the_page_whole(judge, course):
    course.spec("validator: check.py\ngroups:\n  - {name: all, points: 1, tests: [{generate: 'long.py {seed}'}]}\n")
    course.write(
        "problems/sum/long.py", "import sys\nprint(1000 + int(sys.argv[1]) % 999, 1)\nprint('0\\n' * 200 + '7')\n"
    )
    course.write("problems/sum/check.py", "import sys\nassert sys.stdin.read().count('\\n') in (1, 202)\n")
    course.write(judge.folder / "class/long/sum.py", "import sys\nprint(5 if len(sys.stdin.read()) < 99 else -1)\n")
    judge("-C", course.root, "grade", "class", "--out", "out", status=0)
    shown = page(judge, "feedback/long.html")
    saved = base64.b64decode(re.search(r'base64,([^"]*)" download', shown)[1])
    assert saved.count(b"\n") == 202
