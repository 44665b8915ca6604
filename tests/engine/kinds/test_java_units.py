import pytest

from judge.engine.kinds import java_units
from judge.model.errors import InputError, JudgeError

pytestmark = pytest.mark.skipif(
    not all((java_units.SYSTEM_JARS / name).exists() for name in ("junit4.jar", "junit-jupiter-api.jar")),
    reason="JUnit 4 and 5 are not installed",
)

SPEC = """
    title: Statistics
    library: Stats
    allowed_languages: [java]
    groups:
      - {name: all, points: 12, scoring: each, show: always, tests: [{unit: tests/StatsTest.java}]}
"""
RIGHT = """
public class Stats {
    public int twice(int n) { return 2 * n; }
    public int half(int n) { return n / 2; }
}
"""
JUNIT4 = """
    package course;
    import static org.junit.Assert.*;
    import org.junit.*;
    import org.junit.runner.RunWith;
    import org.junit.runners.Parameterized;

    @RunWith(Parameterized.class)
    public class StatsTest {
        @Parameterized.Parameters(name = "{0}") public static Object[] data() { return new Object[] {2, 4}; }
        @Parameterized.Parameter public int n;
        Stats stats;
        @Before public void start() { stats = new Stats(); }
        @Test public void twice() { assertEquals(n + n, stats.twice(n)); }
        @Test public void half() { assertEquals(n / 2, stats.half(n)); }
        @Ignore @Test public void later() { fail(); }
    }
"""
JUNIT5 = """
    import static org.junit.jupiter.api.Assertions.*;
    import org.junit.jupiter.api.*;
    import org.junit.jupiter.params.ParameterizedTest;
    import org.junit.jupiter.params.provider.ValueSource;

    class StatsTest {
        Stats stats = new Stats();
        @ParameterizedTest @ValueSource(ints = {2, 4})
        void twice(int n) { assertEquals(n + n, stats.twice(n)); }
        @Test @DisplayName("half of ten") void half() { assertEquals(5, stats.half(10)); }
        @Disabled @Test void later() { fail(); }
    }
"""


@pytest.fixture
def problem(course):
    def write(tests, reference=RIGHT):
        course.write("problems/stats/problem.yaml", SPEC)
        course.write("problems/stats/tests/StatsTest.java", tests)
        if reference:
            course.write("reference/stats.java", reference)

    return write


def verdicts(report):
    return {test.title: test.verdict for test in report.tests}


def test_junit4_with_a_missing_method_and_an_exit(rig, problem):
    problem(JUNIT4)
    source = "package mine;\npublic class Stats { int twice(int n) { if (n == 4) System.exit(0); return 2 * n; } }"
    report = rig.run(source, "stats", "hw (1).java")
    assert verdicts(report) == {"twice[2]": "AC", "twice[4]": "RE", "half[2]": "RE", "half[4]": "RE"}
    assert report.tests[2].ruling.message.endswith("cannot find symbol: method half(int)")
    broken = rig.run("public class Stats { int twice(int n) { return m; } }", "stats", "hw.java")
    assert broken.verdict == "CE"
    assert "hw.java:1" in broken.message and "half" not in broken.message


def test_junit5_without_a_reference(rig, problem):
    problem(JUNIT5, reference=None)
    report = rig.run(RIGHT.replace("2 * n", "n * n").replace("n / 2", "n / 0"), "stats", "Stats.java")
    assert verdicts(report) == {"twice [1] 2": "AC", "twice [2] 4": "WA", "half of ten": "RE"}
    evidence = report.tests[2].evidence
    assert "void half()" in evidence.input and "twice" not in evidence.input
    assert evidence.error == "java.lang.ArithmeticException: / by zero\n  at Stats.half(Stats.java:4)"


def test_tests_that_do_not_fit_the_reference_are_the_authors_error(rig, problem):
    problem(JUNIT4.replace("stats.half", "stats.third"))
    with pytest.raises(InputError, match=r"StatsTest\.java:15: .*method third"):
        rig.suite("stats")


def test_a_missing_jar_is_a_judge_error(rig, problem, monkeypatch, tmp_path):
    monkeypatch.setattr(java_units, "SYSTEM_JARS", tmp_path)
    problem(JUNIT4 + "// not yet listed")
    with pytest.raises(JudgeError, match="apt install junit4"):
        rig.suite("stats")
