"""Searches among random calls that have to be compiled."""

from judge.course.layout import ProblemSet
from judge.engine.contestant import Contestant
from judge.model.program import Program, SourceFile
from judge.search.finder import Effort, Search
from judge.search.freshness import Freshness
from judge.search.pool import Pool
from judge.testgen.programs import ProblemPrograms
from tests.support.calls import watch_builds

LOOP = 'int total = 0; for (int i = 0; i < 3; i++) total += twice(x); printf("%d", total);'
TYPED = f"int x = 5; {LOOP}"
TWICE = "int twice(int x) { return 2 * x; }\n"
SPEC = f"""\
library: lib
allowed_languages: [c]
groups:
  - name: all
    points: 1
    tests:
      - call: '{TYPED}'
      - random: 'int x = $int(100, 999999); {LOOP}'
"""


def pool_of(rig, course):
    course.write("problems/lib/problem.yaml", SPEC)
    course.write("reference/lib.c", TWICE)
    problem_set = ProblemSet.at(course.root)
    return Pool(ProblemPrograms(rig.bench, problem_set, problem_set.problem("lib")), print)


def test_the_words_of_a_random_line_do_not_keep_its_calls_from_students(rig, course):
    pool = pool_of(rig, course)
    freshness = Freshness(pool, rig.suite("lib"), rig.bench.cache, print)
    fresh = next(pool.small())
    assert freshness.is_unlike_hidden(fresh.data)
    assert freshness.is_fresh(fresh.invocation)
    assert not freshness.is_unlike_hidden(TYPED.encode())


def test_full_size_calls_share_a_build(rig, course, monkeypatch):
    pool = pool_of(rig, course)
    contestant = Contestant(rig.bench, rig.suite("lib"), Program("c", (SourceFile("a.c", TWICE.encode()),)))
    built = watch_builds(rig, monkeypatch)
    assert Search(pool, contestant, Effort(runs=40, steps=0)).search().tried == 40
    assert sum(program.language == "c" for program in built) <= 5
