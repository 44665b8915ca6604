SPEC = """\
compare: checker
checker: check.py
groups:
  - {name: only, points: 10, tests: [{input: "918273 645\\n"}]}
"""
CHECKER = """\
import sys
answer, output = open(sys.argv[2]).read(), sys.stdin.read()
for name in ("judgemessage.txt", "teammessage.txt"):
    open(f"{sys.argv[3]}/{name}", "w").write(f"wanted {answer} got {output}")
sys.exit(42 if answer == output else 43)
"""
PASS_THE_SAMPLE = "import sys\ntext = input()\nif text == '2 3':\n    print(5)\n    sys.exit()\n"
LEAKS = {"printer": "print(text)", "crasher": "raise ValueError(text)", "quitter": "sys.exit(text)"}


def test_a_program_cannot_carry_a_hidden_test_onto_its_page(judge, course, tmp_path):
    course.spec(SPEC)
    course.write("problems/sum/check.py", CHECKER)
    for student, leak in LEAKS.items():
        course.write(tmp_path / "class" / student / "sum.py", PASS_THE_SAMPLE + leak)
    judge("-C", course.root, "grade", "class", "--out", "out", "--allow-unisolated", status=0)

    overview = (tmp_path / "out" / "index.html").read_text()
    assert "wanted 918918" in overview
    assert "ValueError: 918273 645" in overview
    for student in LEAKS:
        page = (tmp_path / "out" / "feedback" / f"{student}.html").read_text()
        assert "0 of 1 test passed" in page
        assert [word for word in ("918273", "918918", *LEAKS) if word in page] == [student]
