"""Groups with memcheck, and explained crashes. One program holds many faults, and each test's input picks one."""

import os
import shutil

import pytest
from msgspec.structs import replace

from judge.authoring.lint import lint_spec
from judge.engine.contestant import Contestant
from judge.engine.evaluate import evaluate
from judge.engine.workbench import Workbench
from judge.model import suite as suites
from judge.model.run import Isolation
from tests.support.calls import hand_in, library_problem, messages
from tests.support.command import SUM
from tests.support.engine import quiet

pytestmark = pytest.mark.needs("gcc", "valgrind")

SPEC = 'groups: [{name: a, points: 5, memcheck: true, tests: [{input: "1 2\\n"}]}]\n'
MEMCHECK = suites.TestOptions(memcheck=True)
C = """\
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
int table[4], *kept; volatile int sink;
int main(void) {
    int a, b, local[4] = {0}, *stack = local, *global = table, *heap = malloc(16);
    scanf("%d %d", &a, &b); printf("%d\\n", a + b); fflush(stdout); kept = malloc(8);
    fputs("ERROR SUMMARY: 0 errors", stderr); fclose(stderr);
    if (a == 11) heap[b + 4] = 1;
    if (a == 12) sink = stack[b + 4];
    if (a == 13) sink = global[b + 4];
    if (a == 14) { free(heap); sink = heap[b]; return 0; }
    if (a == 15) { free(heap); free(heap); }
    if (a == 16) sink = INT_MAX - b + a;
    if (a == 17 && heap[b] == 7) sink = 1;
    if (a == 18) kept = NULL;
    if (a == 19) { volatile int *volatile nowhere = NULL; *nowhere = 1; }
    free(heap);
}
"""
CPP = """\
#include <iostream>
#include <vector>
int main() {
    std::ios::sync_with_stdio(false);
    int a, b; std::cin >> a >> b; std::cout << a + b << std::endl;
    std::vector<int> v(1); v.reserve(9);
    if (a == 11) v[b + 2] = 1;
    if (a == 12) new std::vector<int>(3);
}
"""
LEAK = '#include <stdio.h>\n#include <stdlib.h>\nint main() { int *p = malloc(8); scanf("%d%d", p, p + 1);\n'
LEAK += 'printf("%d\\n", *p + p[1]); p = 0; }'


def ruling(rig, source, filename, choice):
    contestant = Contestant(rig.bench, rig.suite(), rig.program(source, filename))
    return contestant.attempt(b"%d 0\n" % choice, b"%d\n" % choice, MEMCHECK).ruling


@pytest.mark.parametrize(
    ("choice", "said"),
    [
        (11, "line 9: the program wrote outside a block"),
        (12, "line 10: the program read outside a local array"),
        (13, "line 11: the program read outside a global array"),
        (14, "line 12: the program read memory after it was freed; it was freed at my sum.c, line 12"),
        (15, "line 13: the program freed the same memory twice"),
        (16, "line 14: the program overflowed a signed integer"),
        (17, "line 15: the program used a value that was never set"),
        (18, "line 7: the program allocated memory that it never freed"),
    ],
)
def test_each_fault_fails_the_test_with_its_line(rig, choice, said):
    found = ruling(rig, C, "my sum.c", choice)
    assert found.verdict == "RE"
    assert f"my sum.c, {said}" in found.message


def test_a_right_program_passes_within_limits_that_the_tools_exceed(course, rig):
    course.spec(SPEC + "limits: {time: 200ms, memory: 16MiB}")
    report = rig.run(C, "sum", "my sum.c")
    assert (report.score, report.tests[-1].ruling.guesses) == (5, ())
    assert rig.result(SUM) == ("AC", 5)


@pytest.mark.needs("g++")
def test_cpp(rig):
    assert ruling(rig, CPP, "a.cpp", 1).verdict == "AC"
    assert ruling(rig, CPP, "a.cpp", 11).message.startswith("a.cpp, line 7: the program used a container wrongly")
    assert ruling(rig, CPP, "a.cpp", 12).message.startswith("a.cpp, line 8: the program allocated")


def test_a_crash_is_explained_only_where_the_test_can_be_shown(course, rig):
    tests = 'tests: [{input: "19 0\\n"}]'
    course.spec(f"groups: [{{name: a, points: 1, show: always, {tests}}}, {{name: b, points: 1, {tests}}}]")
    *_, shown, hidden = rig.run(C, "sum", "my sum.c").tests
    assert (shown.verdict, hidden.verdict) == ("RE", "RE")
    assert "my sum.c, line 17: the program used a null pointer" in shown.ruling.message
    assert "line 17" not in hidden.ruling.message
    contestant = Contestant(rig.bench, rig.suite(), rig.program(C, "my sum.c"))
    assert "line 17" in contestant.evidence(b"19 0", b"19", contestant.attempt(b"19 0", b"19")).error


def test_a_thread_and_a_padded_struct_are_no_faults(rig):
    source = """\
    #include <pthread.h>
    #include <stdio.h>
    void *work(void *file) { struct { char c; int i; } s; s.c = s.i = 1; fwrite(&s, sizeof s, 1, file); return 0; }
    int main(void) { pthread_t t; pthread_create(&t, 0, work, fopen("x", "w")); pthread_join(t, 0); puts("1"); }
    """
    found = ruling(rig, source, "a.c", 1)
    assert (found.verdict, found.guesses) == ("AC", ())


def test_a_call_that_meets_a_fault_leads_to_the_students_line(rig):
    calls = {"free(word(2));": "", 'char *w = word(1); strcpy(w, getenv("LANG")); w[0] || puts(w); free(w);': ""}
    library_problem(rig, "c", {"never": calls})
    spec = rig.root / "problems/lib/problem.yaml"
    spec.write_text(spec.read_text().replace("scoring:", "memcheck: true, scoring:"))
    report = hand_in(rig, {"mine.c": "#include <stdlib.h>\nchar *word(int size) { return calloc(size, 1); }"})
    assert report.score == 1
    assert messages(report)[1].endswith("that memory comes from mine.c, line 2")


def on_another_machine(rig, **changes):
    bench = Workbench(replace(rig.bench.machine, **changes), rig.bench.catalog, quiet)
    try:
        return evaluate(bench, rig.suite(), rig.program(LEAK, "a.c"))
    finally:
        bench.close()


@pytest.mark.parametrize("level", list(Isolation))
def test_it_works_at_every_level_of_isolation(course, rig, level):
    if not rig.bench.runner.isolation.at_least(level):
        pytest.skip(f"{level} is out of reach")
    course.spec(SPEC)
    assert on_another_machine(rig, isolation=level).tests[-1].ruling.message.startswith("a.c, line 3: ")


def test_a_missing_valgrind_is_our_failure(course, rig, tmp_path):
    course.spec(SPEC)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/gcc").symlink_to(shutil.which("gcc"))
    report = on_another_machine(rig, search_path=os.fspath(tmp_path / "bin"))
    assert (report.verdict, report.score) == ("JE", None)
    assert "apt install valgrind" in report.message


def test_a_problem_may_ask_for_the_address_sanitizer_itself(course, rig):
    course.spec(SPEC + "languages: {c: {flags: [-fsanitize=address]}}")
    assert rig.result(C, "sum", "my sum.c") == ("AC", 5)


def test_memcheck_without_c_is_only_warned_of(course, rig):
    course.spec(SPEC + "allowed_languages: [python]")
    assert rig.suite().tests
    assert "memcheck: has no effect" in str(*lint_spec(course.root / "problems/sum"))
