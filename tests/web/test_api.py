"""The JSON API of the contract, and the rules that handing in is held to."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

from tests.support.command import ROOT, SUM, SUM_SPEC
from tests.support.server import WRONG, in_days, until

COURSE = f"""\
zone: UTC
drafts: [draft]
assignments:
  past: {{problems: [old], due: {in_days(-2)}, extensions: {{s002: 5d}}}}
  late: {{problems: [tardy], due: {in_days(-1.5)}, late: {{penalty: 10%, per: 1d}}}}
  now: {{problems: [sum], due: {in_days(2)}, attempts: 2, counts: last, counterexamples: after_due}}
  soon: {{problems: [secret], release: {in_days(1)}, due: {in_days(5)}}}
"""
ECHO = "import sys\ntext = input()\nprint(text, file=sys.stderr)\nprint(5 if text == '2 3' else text)\n"


def add_problems(course, *names):
    for name in names:
        course.write(f"problems/{name}/problem.yaml", "groups: [{name: all, points: 10, tests: [{input: '1 1'}]}]")
        course.write(f"problems/{name}/statement.md", f"All about {name}.")
        course.write(f"reference/{name}.py", SUM)


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def refusal(response):
    assert response.json()["error"]
    return response.status_code


def test_results_are_redacted_and_messy_files_are_taken(serve, course):
    course.spec(SUM_SPEC.replace("40 7", "777123 7") + "allowed_languages: [python]\n")
    server = serve(course, "s001", "s002")
    student = server.user("s001")
    right = student.result(student.hand_in(SUM))
    assert {key: right[key] for key in ("problem", "status", "verdict", "score", "max_score", "counts")} == {
        "problem": "sum",
        "status": "done",
        "verdict": "AC",
        "score": 100,
        "max_score": 100,
        "counts": True,
    }
    assert [(test["group"], test["verdict"]) for test in right["tests"]] == [("sample", "AC")]

    number = student.hand_in(WRONG)
    wrong = student.result(number, final=True)
    a, b = map(int, wrong["counterexample"]["input"].split())
    assert (wrong["counterexample"]["expected"], wrong["counterexample"]["output"]) == (f"{a + b}\n", "0\n")
    assert not wrong["counts"]

    number = student.hand_in(ECHO.replace("else text", "else 2 if text == '1 1' else text"))
    seen = [str(student.result(number, final=True)), student.text(f"attempts/{number}")]
    seen.append(student.text(f"attempts/{number}/status"))
    assert not any("777123" in text or "777130" in text for text in seen)
    assert refusal(server.user("s002").api("GET", f"submissions/{number}")) == 404

    messy = {
        "sum.py.txt": SUM.replace("\n", "\r\n").encode("utf-16"),
        "My work (2).zip": zipped({"hw/Sum.py": SUM, "__MACOSX/hw/._Sum.py": "\0", "hw/.DS_Store": "\0"}),
        "../../résumé <b>.py": b"\xef\xbb\xbf" + SUM.encode(),
    }
    for name, data in messy.items():
        assert student.result(student.hand_in(data, name=name))["verdict"] == "AC", name
    assert student.result(student.hand_in("print("))["verdict"] == "CE"

    assert refusal(student.send(b"%PDF-1.4\0\0", name="sum.pdf")) == 400
    assert refusal(student.send(" \n")) == 400
    assert "JavaScript, and was not taken. Hand in one in Python" in student.send("f(5)", name="sum.js").text
    assert "came with the problem" in student.send((ROOT / "judge/practice/check.py").read_text()).text
    assert refusal(student.api("POST", "submissions", json={"problem": "sum"})) == 400
    assert refusal(student.send(SUM, problem="product")) == 404
    assert refusal(student.api("GET", f"submissions/{10**30}")) == 404
    assert refusal(student.send(b"#" * 11 * 2**20)) == 413
    assert refusal(student.api("GET", "assignments/all/grades.csv")) == 403
    assert [row["total"] for row in server.teacher.grades("all").values()] == ["100", "0"]

    for _ in range(70):
        if (response := student.send(SUM)).status_code != 202:
            break
    assert refusal(response) == 429
    assert int(response.headers["Retry-After"]) > 0
    server.user("s002").hand_in(SUM)
    assert student.text("problems/sum").count('class="counts"') == 1


def test_deadlines_and_attempts(serve, course):
    add_problems(course, "old", "tardy", "secret", "draft")
    course.write("course.yaml", COURSE)
    server = serve(course, "s001", "s002")
    student, other, teacher = server.user("s001"), server.user("s002"), server.teacher

    assert refusal(student.send(SUM, "old", "old.py")) == 403
    assert other.result(other.hand_in(SUM, "old", "old.py"))["mark"]["score"] == 10
    late = student.result(student.hand_in(SUM, "tardy", "a.py"))
    assert (late["score"], late["mark"]["score"]) == (10, 8)
    assert teacher.grades("late")["s001"]["tardy"] == "8"

    for hidden in ("secret", "draft"):
        assert student.send(SUM, hidden).text == student.send(SUM, "nothing").text
        assert student.get(f"problems/{hidden}").status_code == 404
        assert student.get(f"problems/downloads/{hidden}.zip").status_code == 404
        assert hidden not in student.text("")
        assert teacher.result(teacher.hand_in(SUM, hidden, "a.py"))["verdict"] == "AC"
    assert student.get("problems/downloads/sum.zip").status_code == 200
    assert list(teacher.grades("soon")) == ["s001", "s002"]

    trial = student.post("problems/sum", action="trial", language="python", code=SUM)
    until(lambda: "passes the sample" in student.text(trial.headers["Location"]))
    twice = {student.hand_in(SUM, headers={"Idempotency-Key": "k"}) for _ in range(2)}
    assert len(twice) == 1
    with ThreadPoolExecutor(4) as pool:
        responses = list(pool.map(student.send, [WRONG] * 4))
    assert sorted(response.status_code for response in responses) == [202, 403, 403, 403]

    (last,) = (response.json()["id"] for response in responses if response.ok)
    assert student.result(last, final=True)["counterexample"] is None
    assert "An input that your program" not in student.text(f"attempts/{last}") + student.text("assignments/now")
    assert teacher.grades("now")["s001"]["total"] == "0"
    course.write("course.yaml", COURSE.replace(COURSE.split("[sum], due: ")[1][:19], in_days(-0.01)))
    until(lambda: student.submission(last)["counterexample"])


def test_an_edit_shows_and_a_broken_one_keeps_the_last_good_version(serve, course):
    server = serve(course, "s001")
    student, teacher = server.user("s001"), server.teacher
    course.write("problems/sum/statement.md", "Add them up.")
    until(lambda: "Add them up." in student.text("problems/sum"))

    course.edit("problems/sum/problem.yaml", "points: 40", "poinst: 40")
    until(lambda: "poinst" in teacher.text(""))
    course.write("course.yaml", "title: [")
    until(lambda: "course.yaml" in teacher.text(""))
    assert "poinst" not in student.text("") + student.text("problems/sum")
    assert student.result(student.hand_in(SUM))["score"] == 100

    course.write("course.yaml", "title: Mended")
    course.edit("problems/sum/problem.yaml", "poinst: 40", "points: 10")
    until(lambda: "Broken files" not in teacher.text(""))
    assert student.result(student.hand_in(SUM))["score"] == 70
    assert "when the problem had 100 points, not 70" in student.text("")


def test_a_judge_error_costs_nothing_and_is_tried_again(serve, course):
    course.write("course.yaml", "assignments: {hw: {problems: [sum], attempts: 1}}")
    course.spec("compare: checker\nchecker: check.py\ngroups: [{name: all, points: 10, tests: [{input: '1 1'}]}]")
    checker = "import sys\nassert 'five' not in sys.stdin.read(), 'the checker is confused'\nsys.exit(42)\n"
    course.write("problems/sum/check.py", checker)
    server = serve(course, "s001")
    student, teacher = server.user("s001"), server.teacher
    numbers = []
    for _ in range(2):
        numbers.append(student.hand_in("print('five')"))
        failed = student.result(numbers[-1])
        assert (failed["verdict"], failed["score"], failed["is_final"]) == ("JE", None, False)
    assert "confused" not in str(failed) + student.text(f"attempts/{numbers[0]}")
    assert "The judge has failed on 2 attempts" in teacher.text("")
    assert teacher.grades("hw")["s001"]["total"] == "JE"

    course.write("problems/sum/check.py", "import sys\nsys.exit(42)\n")
    assert [student.result(number, final=True)["verdict"] for number in numbers] == ["AC", "AC"]
    assert teacher.grades("hw")["s001"]["total"] == "10"
