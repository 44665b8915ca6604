import random
from array import array
from pathlib import Path

import pytest

from judge.grading.similarity import find_similar, similar_groups
from judge.grading.similarity.evidence import Profile
from judge.grading.similarity.fingerprint import fingerprint
from judge.grading.similarity.ranking import rank
from judge.grading.similarity.regions import matching_regions
from judge.languages.catalog import Catalog
from judge.model.grades import Similar
from judge.model.intake import Submission
from judge.model.problem import Problem
from judge.model.program import Program, SourceFile

DATA = Path(__file__).parent / "data"
CATALOG = Catalog.load(None)
MAZE = Problem(name="maze", folder=DATA, groups=())
FIRST = (DATA / "first.py").read_text()
TRIVIAL = {
    "py": "def f():\n    a, b = map(int, input().split())\n    print(a + b)\n\nif __name__ == '__main__':\n    f()",
    "c": '#include <stdio.h>\nint main(void) { long a, b; scanf("%ld %ld", &a, &b); printf("%ld", a + b); return 0; }',
    "java": """import java.util.Scanner;
        public class Sum { public static void main(String[] args) { Scanner in = new Scanner(System.in);
        long a = in.nextLong(); long b = in.nextLong(); System.out.println(a + b); } }""",
}
COPIED = """\
# add the two numbres
blip = input()
quux = blip.split()

zork = quux[0]
frob = quux[1]

zork = int(zork)
frob = int(frob)

wibble = zork + frob
print(wibble)
"""


def obvious(seed):
    """One of the few ways to add up the even numbers, with everyday names."""
    total, each = ("total", "s", "result")[seed % 3], ("x", "num", "i", "v", "value")[seed % 5]
    step = f"{total} += {each}" if seed % 2 else f"{total} = {total} + {each}"
    return (
        f"n = int(input())\n{total} = 0\nfor _ in range(n):\n    {each} = int(input())\n"
        f"    if {each} % 2 == 0 and {each} > 0:\n        {step}\nprint({total})\n"
    )


def submit(filename, text=None):
    data = (DATA / filename).read_bytes() if text is None else text.encode()
    program = Program(CATALOG.for_file(filename).name, (SourceFile(filename, data),))
    return Submission(student=Path(filename).stem, problem="maze", path=filename, program=program)


def listed(submissions, problem=MAZE):
    return {pair.students: pair.score for pair in find_similar(problem, submissions, CATALOG)}


def invented(seed):
    """A program that shares no more than its syntax with those of other seeds."""
    rng = random.Random(seed)
    return "".join(f"x = y[{rng.randrange(999)}] {rng.choice('+-*%')} {rng.randrange(999)}\n" for _ in range(20))


def groups(submissions):
    return [group.students for group in similar_groups(find_similar(MAZE, submissions, CATALOG))]


def ranked(programs):
    return rank([Profile(grams, array("q")) for grams in programs]).pairs


def print_of(text, lexer="python"):
    return fingerprint([SourceFile("a", text.encode())], lexer)


@pytest.mark.parametrize("pattern", ["*.py", "*.c*", "*.java"])
def test_a_disguised_copy_is_listed_and_independent_solutions_are_not(pattern):
    found = listed([submit(path.name) for path in DATA.glob(pattern)])
    assert list(found) == [("disguised", "first")]
    assert found["disguised", "first"] > 0.85


@pytest.mark.parametrize("others", [[], ["second.py"]])
def test_an_outright_copy_is_listed_in_the_smallest_class(others):
    assert listed([submit("a.py", FIRST), submit("b.py", FIRST), *map(submit, others)]) == {("a", "b"): 1.0}


def test_three_of_three_may_be_copies():
    assert list(listed([submit(f"{name}.py", FIRST) for name in "abc"])) == [("a", "b"), ("a", "c"), ("b", "c")]


def test_a_copy_padded_with_dead_code_is_still_listed():
    padded = FIRST + "def unused():\n" + "".join(f"    {line}\n" for line in invented(0).splitlines())
    assert list(listed([submit("first.py"), submit("padded.py", padded), submit("second.py")])) == [("first", "padded")]


@pytest.mark.parametrize("suffix", TRIVIAL)
@pytest.mark.parametrize("size", [2, 200])
def test_trivial_programs_are_no_evidence(suffix, size):
    assert listed([submit(f"s{i}.{suffix}", TRIVIAL[suffix]) for i in range(size)]) == {}


def test_a_short_program_that_five_copied_is_one_group_with_its_clues():
    honest = [submit(f"s{i:02}.py", obvious(i)) for i in range(30)]
    ring = [submit(f"copier{i}.py", COPIED) for i in range(5)]
    (group,) = similar_groups(find_similar(MAZE, honest + ring, CATALOG))
    assert group.students == groups(ring)[0] == tuple(work.student for work in ring)
    assert {"“numbres” in a comment", "the name zork"} <= set(group.pairs[0].clues)


@pytest.mark.parametrize("size", [12, 60])
@pytest.mark.parametrize("pledge", ["", "# I pledge on my honour that nobody has helped me with this assignment\n"])
def test_a_class_that_wrote_the_obvious_is_not_accused(size, pledge):
    assert groups([submit(f"s{i:02}.py", pledge + obvious(i)) for i in range(size)]) == []


@pytest.mark.parametrize("size", [8, 16])
def test_a_long_obvious_solution_links_nobody_even_after_copies_are_found(size):
    habits = [range(1000 + 3 * i, 1003 + 3 * i) for i in range(size)]
    honest = [array("q", [*range(200), *habit]) for habit in habits]
    assert ranked(honest) == []
    ring = [array("q", [*range(260), 300 + i]) for i in range(4)]
    assert {index for _, *pair in ranked(ring + honest) for index in pair} == {0, 1, 2, 3}


def test_a_program_that_most_of_a_small_class_copied_outright_is_not_the_obvious():
    ring = [submit(f"r{i}.py", FIRST) for i in range(8)]
    assert groups([*ring, submit("second.py")]) == [tuple(work.student for work in ring)]


def test_a_comment_gives_away_a_copy_of_the_obvious_unless_the_statement_has_it(tmp_path):
    remark = "# skip teh odd ones, sez Barnaby\n"
    work = [submit(f"s{i:02}.py", remark * (i in (0, 6)) + obvious(i)) for i in range(30)]
    assert groups(work) == [("s00", "s06")]
    (tmp_path / "statement.md").write_text(remark)
    assert listed(work, Problem(name="maze", folder=tmp_path, groups=())) == {}


def test_a_chain_of_pairs_is_one_group_on_each_problem():
    links = [("sum", "a", "b", 0.5), ("sum", "c", "d", 0.9), ("sum", "b", "c", 0.6), ("maze", "a", "e", 0.7)]
    found = similar_groups([Similar(problem=problem, students=(a, b), score=score) for problem, a, b, score in links])
    assert [(group.problem, "".join(group.students), group.score) for group in found] == [
        ("sum", "abcd", 0.9),
        ("maze", "ae", 0.7),
    ]


@pytest.mark.parametrize("given_as", [{"starter": "start.py"}, {"attachments": ("*.py",)}])
def test_what_everyone_was_given_is_subtracted(tmp_path, given_as):
    (tmp_path / "start.py").write_bytes(FIRST.replace("\n", "\r\n").encode("utf-16"))
    work = {"a": invented(1), "b": invented(2), "c": invented(2), "idle": "", "idler": ""}
    submissions = [submit(f"{student}.py", FIRST + own) for student, own in work.items()]
    assert ("idle", "idler") in listed(submissions)
    assert listed(submissions, Problem(name="maze", folder=tmp_path, groups=(), **given_as)) == {("b", "c"): 1.0}


def test_code_that_the_whole_class_shares_counts_for_little():
    submissions = [submit(f"s{i:03}.py", FIRST + invented(i)) for i in range(100)]
    assert list(listed([*submissions, submit("twin.py", FIRST + invented(77))])) == [("s077", "twin")]


def test_a_large_ring_does_not_crowd_out_a_pair():
    ring = [submit(f"r{i:03}.py", invented(0) + invented(1)) for i in range(80)]
    rest = [submit(f"s{i:03}.py", invented(i)) for i in range(2, 200)]
    pairs = find_similar(MAZE, [*ring, *rest, submit("first.py"), submit("disguised.py")], CATALOG)
    found = [(group.students, len(group.pairs)) for group in similar_groups(pairs)]
    assert found == [(tuple(work.student for work in ring), 79), (("disguised", "first"), 1)]


def test_a_twin_is_found_among_programs_made_of_the_same_few_functions():
    functions = [range(200 * i, 200 * i + 200) for i in range(36)]
    programs = [array("q", [*functions[i], *functions[j]]) for i in range(18) for j in range(18, 36)]
    assert ranked([*programs, programs[-1]])[0] == (1.0, 323, 324)


def test_a_ring_at_the_end_of_a_large_class_finds_itself():
    rng = random.Random(1)
    programs = [array("q", [*rng.sample(range(60), 40), *range(100 * i, 100 * i + 100)]) for i in range(1, 301)]
    found = ranked([*programs, *[programs[-1]] * 7])
    assert {index for _, *pair in found for index in pair} == set(range(299, 307))


def test_the_list_is_capped():
    assert len(listed([submit(f"s{i}.py", invented(i // 2)) for i in range(200)])) == 70


def test_the_order_of_submissions_changes_nothing():
    submissions = [submit(f"s{i}.py", invented(i % 3)) for i in range(20)]
    assert find_similar(MAZE, submissions, CATALOG) == find_similar(MAZE, submissions[::-1], CATALOG) != []


def test_empty_and_unreadable_submissions_are_passed_over():
    unreadable = Submission(student="u", problem="maze", path="maze.docx", program=None)
    assert listed([unreadable, submit("a.py", ""), submit("b.py", "# only a comment")]) == {}
    assert listed([]) == {}


def test_strings_count_and_their_quotes_do_not():
    assert print_of("print('a b')").words == print_of('print("a b")').words != print_of("print('a c')").words


def test_regions_follow_functions_that_were_moved():
    texts = [text.split("\n") for text in (FIRST, (DATA / "disguised.py").read_text())]
    regions = matching_regions(*(print_of("\n".join(lines)) for lines in texts), frozenset())

    def twin(part):
        region = next(r for r in regions if any(part in texts[0][line] for line in r.left))
        return "\n".join(texts[1][line] for line in region.right)

    assert "todo.popleft" in twin("queue.popleft")
    assert "raise ValueError" in twin("raise ValueError")
    assert "todo.popleft" not in twin("raise ValueError")


def test_regions_leave_out_the_starter():
    both = print_of(FIRST + invented(0))
    (region,) = matching_regions(both, both, frozenset(print_of(FIRST).grams()))
    assert region.left == region.right
    assert FIRST.count("\n") - 4 <= region.left.start <= FIRST.count("\n")


def test_a_long_table_of_equal_numbers_is_one_region():
    table = print_of("x = [" + "0,\n" * 5000 + "]")
    assert [region.left for region in matching_regions(table, table, frozenset())] == [range(5000)]
