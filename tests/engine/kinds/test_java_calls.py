"""Calls of a library in Java."""

from tests.support.calls import hand_in, library_problem, messages, verdicts, watch_builds

CALLS = {
    "System.out.println(Stats.twice(2));": "4\n",
    "List<Integer> a = List.of(1, 5);\nSystem.out.println(mean(a)) // no semicolon": "3.0\n",
    "System.out.println(new Box().get());": "1\n",
}
TAKEN_AS_IT_COMES = """\
package week1;
import java.util.List;
public final class Homework {
    static { System.out.println("loading"); }
    private Homework() {}
    private static int twice(int x) { return 2 * x; }
    static double mean(List<Integer> a) { return Homework.twice(a.get(0) + a.get(1)) / 4.0; }
    public static void main(String[] args) { new java.util.Scanner(System.in).nextInt(); }
}
class Box {
    int get() { throw new IllegalStateException("empty"); }
}
"""


def test_java_is_taken_as_it_comes_in_one_build(rig, monkeypatch):
    library_problem(rig, "java", {"always": CALLS}, library="Stats")
    rig.suite("lib")
    built = watch_builds(rig, monkeypatch)
    report = hand_in(rig, {"MyTest.java": "import org.junit.Test;\nclass MyTest {}", "hw 1.java": TAKEN_AS_IT_COMES})
    assert verdicts(report) == "AC AC RE"
    assert messages(report)[2].endswith("at Box.get(hw 1.java:11)")
    assert "the class Homework was used as Stats, which the problem asks for" in report.notes
    assert len(built) == 1


def test_wrong_methods_cost_only_their_tests(rig):
    library_problem(rig, "java", {"always": CALLS}, library="Stats")
    source = """
    class Box { int get() { return 1; } }
    class Stats { static int twice(int x, int y) { return 0; } static double meen(Object a) { return 0; } }
    """
    report = hand_in(rig, {"Stats.java": source})
    assert verdicts(report) == "RE RE AC"
    assert "wrong number of parameters: method twice" in messages(report)[0]
    assert messages(report)[1] == "mean is not defined; did you mean mean where you wrote meen?"

    report = hand_in(rig, {"Stats.java": "class Stats {\n static int twice(int x) { return x } }"})
    assert report.verdict == "CE"
    assert report.message.startswith("Stats.java:2: error")
    assert "println" not in report.message


def test_a_nested_class_serves_and_a_standard_one_does_not(rig):
    call = "Stack<Node> s = new Stack<>(); System.out.print(s.size());"
    library_problem(rig, "java", {"always": {call: "0"}}, library="stack")
    nested = "class Main { static class Stack<T> { int size() { return 0; } } }"
    assert verdicts(hand_in(rig, {"A.java": "class Node {}\n" + nested, "package-info.java": ""})) == "AC"
    assert verdicts(hand_in(rig, {"A.java": "class Node {}"})) == "RE"
