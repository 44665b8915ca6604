"""Calls of a library in C and C++."""

import pytest

from tests.support.calls import hand_in, library_problem, messages, verdicts, watch_builds

CALLS = {
    'printf("%d\\n", twice(2));': "4\n",
    'int a[] = {1, 5};\nprintf("%.1f\\n", mean(a, 2)) // no semicolon': "3.0\n",
    'int a[] = {7};\nprintf("%.1f\\n", mean(a, 1));': "7.0\n",
}
HEADER = "int twice(int x);\ndouble mean(const int *a, int n);\n"
TWICE = "int twice(int x) { return 2 * x; }\n"
MEAN = "double mean(const int *a, int n) { double s = 0; for (int i = 0; i < n; i++) s += a[i]; return s / n; }\n"
INCLUDE = '#include "stats.h"\n'


def stats(rig, language="c", header=None, flags=""):
    include = "include: given, " if header else ""
    extra = f"languages: {{{language}: {{{include}flags: [{flags}]}}}}"
    library_problem(rig, language, {"always": CALLS}, {"problems/lib/given/stats.h": header}, extra)


@pytest.mark.parametrize(
    "files",
    [
        {"my work (1).c": f'#include <stdio.h>\nstatic {TWICE}{MEAN}void main() {{ puts("hi"); }}'},
        {"a.c": f"typedef enum {{false, true}} bool;\nint round(int x) {{ return x; }}\n#define n_ 1\n{TWICE}{MEAN}"},
        {
            "test.c": '#include "a.c"\nint main() { return twice(1); }',
            "a.c": "static int k(void) { return 2; }\nint twice(int x) { return k() * x; }",
            "b.c": f"static int k(void) {{ return 1; }}\n{MEAN.replace('s / n', 's / n * k()')}",
        },
    ],
)
def test_c_is_taken_as_it_comes(rig, files):
    stats(rig)
    assert verdicts(hand_in(rig, files)) == "AC AC AC"


@pytest.mark.parametrize(
    ("header", "source", "words"),
    [
        (None, MEAN.replace("mean", "meen"), "mean is not defined; did you mean mean where you wrote meen?"),
        (HEADER, INCLUDE + MEAN.replace("mean", "Mean"), "where you wrote Mean?"),
        (None, "double mean(int *a) { return *a; }", "wrong number of parameters"),
        (HEADER, INCLUDE + "int mean(int *a) { return *a; }", "mean does not have the parameters"),
        (HEADER, "int mean(int *a) { return *a; }", "that stats.h gives it"),
        (None, "int sum(int *);\ndouble mean(int *a, int n) { return sum(a) / n; }", "sum is not defined"),
        (None, "double mean(int *a, int n) { return *(volatile int *)0; }", "SIGSEGV"),
        (None, "#include <stdlib.h>\ndouble mean(int *a, int n) { exit(0); }", "before the call had finished"),
    ],
)
def test_one_bad_function_costs_only_its_tests(rig, header, source, words):
    stats(rig, header=header)
    report = hand_in(rig, {"a.c": f"{source}\n{TWICE}"})
    assert verdicts(report) == "AC RE RE"
    assert all(words in message for message in messages(report)[1:]), messages(report)


def test_a_file_that_does_not_compile_is_told_with_its_own_lines(rig):
    stats(rig)
    report = hand_in(rig, {"a.c": f"{MEAN}int twice(int x) {{ return 2 * x }}\n"})
    assert report.verdict == "CE"
    assert "a.c:2:" in report.message
    assert "judge" not in report.message


def test_strict_flags_bind_the_student_and_not_the_calls(rig):
    calls = {"always": {'int unused; printf("%d", twice(2));': "4"}}
    library_problem(rig, "c", calls, extra="languages: {c: {flags: [-Wall, -Wextra, -Werror, -pedantic, -DK=2]}}")
    assert verdicts(hand_in(rig, {"a.c": "static int twice(int x) { return K * x; }"})) == "AC"
    assert hand_in(rig, {"a.c": "int twice(int x) { int y; return K * x; }"}).verdict == "CE"


def test_warnings_on_the_students_lines_are_kept(rig):
    stats(rig)
    report = hand_in(rig, {"a.c": TWICE + MEAN.replace("s = 0", "s")})
    assert any("a.c, line 2" in note and "uninitialized" in note for note in report.notes)
    assert report.guesses


def test_twenty_calls_need_one_build(rig, monkeypatch):
    library_problem(rig, "c", {"never": {f'printf("%d", twice({n}));': str(2 * n) for n in range(20)}})
    rig.suite("lib")
    built = watch_builds(rig, monkeypatch)
    assert hand_in(rig, {"a.c": TWICE}).score == 20
    assert len(built) == 1


def test_nothing_that_a_student_sees_holds_a_hidden_call(rig):
    groups = {
        "always": {"show(1);": "1"},
        "after_due": {"show(424242);": "424242"},
        "never": {"show(737373);": "737373", "gone(737373);": ""},
    }
    library_problem(rig, "c", groups)
    source = r"""
    #include <stdio.h>
    __asm__(".data\n.global text\ntext: .incbin \"src/judge_calls.c\"\n.byte 0\n.text");
    extern char text[];
    #include <string.h>
    #define SAY(x) _Pragma(#x)
    #define show(x) SAY(GCC warning #x) puts(strstr(text, "call-0"))
    """
    report = hand_in(rig, {"a.c": source})
    assert "show(1)" in report.tests[0].evidence.output
    seen = repr((report.message, report.notes, report.tests[0]))
    assert "424242" not in seen
    assert "737373" not in seen + repr(report.tests[1])


STACK = """
#include <iostream>
#include <vector>
using namespace std;
struct Hello { Hello() { cout << "loading"; } ~Hello() { cout << "bye"; } } hello;
template <class T> class stack {
    vector<T> items;
public:
    void push(T x) { items.push_back(x); }
    T pop() { T x = items.back(); items.pop_back(); return x; }
    int size() { return items.lenght(); }
};
"""


def test_cpp_classes_and_templates_need_no_header(rig):
    calls = {
        "stack<int> s; s.push(3); cout << s.pop() << std::set<int>{1}.size();": "31",
        "stack<int> s; cout << s.size();": "0",
        "stack<int> s; s.Pop();": "",
    }
    library_problem(rig, "cpp", {"always": calls})
    report = hand_in(rig, {"stack.hpp": STACK, "main.cpp": '#include "stack.hpp"\nint main() { stack<int> s; }'})
    assert verdicts(report) == "AC RE RE"
    assert "stack.hpp, line 11" in messages(report)[1]
    assert "Pop is not defined" in messages(report)[2]


def test_a_method_that_the_header_declares_may_be_missing(rig):
    header = "struct Counter { int n = 0; void add(int); int total() const; };"
    calls = {"Counter c; c.add(2); cout << c.n;": "2", "Counter c; cout << c.total();": "0"}
    files = {"problems/lib/given/stats.h": header}
    library_problem(rig, "cpp", {"always": calls}, files, "languages: {cpp: {include: given}}")
    report = hand_in(rig, {"a.cpp": INCLUDE + "void Counter::add(int k) { n += k; }"})
    assert verdicts(report) == "AC RE"
    assert messages(report)[1] == "Counter::total is not defined"


def test_a_misspelling_of_the_headers_function_is_noted_where_all_tests_are_hidden(rig):
    files = {"problems/lib/given/stats.h": HEADER}
    library_problem(rig, "c", {"never": {"twice(1);": ""}}, files, "languages: {c: {include: given}}")
    report = hand_in(rig, {"a.c": TWICE + MEAN.replace("mean", "meen")})
    assert report.notes == ("mean is not defined; did you mean mean where you wrote meen?",)


def test_the_calls_do_without_a_header_whose_type_the_student_defines_again(rig):
    point = "struct point { int x; };\n"
    files = {"problems/lib/given/stats.h": point}
    calls = {'struct point p = {2}; printf("%d", twice(p.x));': "4"}
    library_problem(rig, "c", {"never": calls}, files, "languages: {c: {include: given}}")
    assert verdicts(hand_in(rig, {"a.c": point + TWICE})) == "AC"


@pytest.mark.needs("gcc")
def test_a_standard_function_does_not_stand_in_for_an_exercise_of_its_name(course, rig):
    own = "unsigned long strlen(const char *s) { return *s ? 1 + strlen(s + 1) : 0; }\n"
    library_problem(rig, "c", {"always": {'printf("%d", (int)strlen("abc"));': "3"}}, {"reference/lib.c": own})
    assert verdicts(hand_in(rig, {"a.c": own})) == "AC"
    assert verdicts(hand_in(rig, {"a.c": f"// strlen is to do\n{TWICE}"})) == "RE"


@pytest.mark.parametrize("point", ["typedef struct Point { int x; } Point;", "typedef struct { int x; } Point;"])
def test_a_student_may_copy_the_headers_type_instead_of_including_it(rig, point):
    calls = {"always": {'Point p = {3}; printf("%d", across(&p));': "3"}}
    header = {"problems/lib/given/point.h": f"{point}\nint across(Point *p);\n"}
    library_problem(rig, "c", calls, header, "languages: {c: {include: given}}")
    report = hand_in(rig, {"a.c": f"{point}\nint across(Point *p) {{ return p->x; }}\n"})
    assert verdicts(report) == "AC", messages(report)
