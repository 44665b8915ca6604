"""Prompts go by what real programs do."""

import pytest

from judge.authoring.verify.solutions import load_solutions

SPEC = "allow_prompts: {}\ngroups: [{{name: all, points: 100, scoring: each, tests: [{}]}}]\n"
TWO_LINES = '{input: "20\\n11\\n"}'
JAVA = """public class Sum { public static void main(String[] x) { var in = new java.util.Scanner(System.in);
    System.out.%s("First"); int a = in.nextInt(); System.out.%s("Second"); System.out.println(a + in.nextInt()); } }"""
C = '#include <stdio.h>\nint main(void) { int a, b; printf("Age: "); scanf("%d", &a); printf("\\nMore: "); '
C += 'scanf("%d", &b); printf("%d\\n", a + b); }'


@pytest.fixture
def two_lines(course):
    course.spec(SPEC.format("true", TWO_LINES))
    course.write("reference/sum.py", "print(int(input()) + int(input()))")
    course.write("testdata/sum/sample/1.in", "2\n3\n")
    return course


@pytest.mark.parametrize(
    ("filename", "source"),
    [
        ("a.py", "PROMPT = 'Introduza um numero: '\nprint(int(input(PROMPT)) + int(input(PROMPT)))"),
        ("a.py", "n = input()\nprint(int(n) + int(input(f'How old are you, {n}? ')))"),
        ("a.py", "print(int(input()) + int(input()))"),
        ("a.py", "import os\nprint('Numbers: ', end='')\nprint(sum(map(int, os.read(0, 999).split())))"),
        pytest.param("a.c", C, marks=pytest.mark.needs("gcc")),
        pytest.param("Sum.java", JAVA % ("print", "print"), marks=pytest.mark.needs("javac")),
        pytest.param("Sum.java", JAVA % ("println", "println"), marks=pytest.mark.needs("javac")),
    ],
)
def test_prompts_are_ignored_in_any_language(two_lines, rig, filename, source):
    assert rig.result(source, "sum", filename) == ("AC", 100)


def test_text_after_the_last_read_is_no_prompt(two_lines, rig):
    assert rig.result("a, b = input(), input()\nprint('Invalid input')\nprint(int(a) + int(b))") == ("WA", 0)


@pytest.mark.parametrize(
    ("source", "score"),
    [
        ("print('prime')\nprint('not prime')\n# input('prime') input('not prime')", 0),
        ("input('not ')\nprint('prime')", 50),
        ("import os\nprint('prime' if os.fstat(0).st_size else 'not prime')", 50),
    ],
)
def test_a_prompt_cannot_give_two_answers(course, rig, source, score):
    course.spec(SPEC.format("true", '{input: "7\\n", answer: "prime\\n"}, {input: "8\\n", answer: "not prime\\n"}'))
    assert rig.result(source) == ("WA", score)


@pytest.mark.parametrize("allowed", ["true", "false"])
def test_the_message_compares_the_answers_and_not_the_prompt(two_lines, rig, allowed):
    two_lines.spec(SPEC.format(allowed, TWO_LINES))
    report = rig.run("print(int(input('Enter a: ')) + int(input('Enter b: ')) - 1)")
    assert report.tests[1].ruling.message.endswith('expected "31", got "30"')


def test_where_the_rule_may_have_cost_a_test_the_teacher_is_told(two_lines, rig):
    report = rig.run("a = input('a: ')\nprint('Thanks')\nprint(int(a) + int(input()))")
    assert report.score == 0 and "override" in report.tests[1].ruling.guesses[0].remedy
    assert not rig.run("print(int(input('a: ')) - int(input('b: ')))").tests[1].ruling.guesses


@pytest.mark.parametrize(
    "wait", ["try: input('\\nPress Enter to exit')\nexcept EOFError: pass", "input('Press Enter')"]
)
@pytest.mark.parametrize(("sign", "told"), [("+", True), ("-", False)])
def test_a_last_prompt_without_a_sign_is_told_if_the_answer_is_right(two_lines, rig, sign, told, wait):
    source = f"print(int(input()) {sign} int(input()))\n{wait}"
    report = rig.run(source)
    assert (report.score, bool(report.tests[1].ruling.guesses)) == (0, told)


@pytest.mark.parametrize(("prompt", "warned"), [("Enter numbers", True), ("Enter numbers:", False)])
def test_verify_warns_where_a_result_of_the_reference_is_taken_for_a_prompt(two_lines, rig, prompt, warned):
    two_lines.write("reference/sum.py", f"print('{prompt}')\nfor _ in 'ab': print(['even', 'odd'][int(input()) % 2])")
    _, results = load_solutions(rig.programs("sum"), rig.suite())
    assert any("“even” on test sample/1" in str(result.diagnostic) for result in results) == warned


def test_a_stored_answer_may_hold_the_prompt_of_the_reference(course, rig):
    course.spec(SPEC.format("true", '{input: "20\\n11\\n", answer: "Enter a: Enter b: 31\\n"}'))
    course.write("testdata/sum/sample/1.in", "2\n3\n")
    course.write("testdata/sum/sample/1.ans", "Enter a: Enter b: 5\n")
    reference = course.write("reference/sum.py", "print(int(input('Enter a: ')) + int(input('Enter b: ')))")
    source = reference.read_text()
    assert rig.result(source.replace("Enter", "Entre")) == ("AC", 100)

    reference.unlink()
    assert rig.result(source) == ("AC", 100)
    _, results = load_solutions(rig.programs("sum"), rig.suite())
    assert "every answer starts with “Enter a:”" in str(results[-1].diagnostic)


def test_a_large_output_and_a_crafted_comment_stall_nothing(course, rig):
    assert rig.result('# input("{a}{b}{c}:")\nprint("1" * 8_000_000)') == ("WA", 0)
