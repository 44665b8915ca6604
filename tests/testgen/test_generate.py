import json
import shutil
import stat

import pytest

from judge.testgen.seeds import seed_for

FILES = "groups:\n  - {name: all, points: 10, tests: [{files: data/*.in}]}\n"


def hidden(course):
    folder = course.root / "testdata/sum/hidden"
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def generate(judge, course, status=0, **env):
    return judge("-C", course.root, "generate", status=status, env=env)


def test_seeds_never_change():
    assert [seed_for(b"secret", "sum", "gen.py  --seed {seed}", repeat) for repeat in (0, 1)] == [966665735, 1651518914]


def test_the_secret_decides_the_tests(judge, course, tmp_path):
    generate(judge, course)
    first = hidden(course)
    assert first["small/02.in"] == b"40 7\n" and first["small/02.ans"] == b"47\n"
    shutil.rmtree(course.root / "testdata/sum/hidden")
    generate(judge, course, JUDGE_CACHE_DIR=tmp_path / "cold")
    assert hidden(course) == first
    generate(judge, course, JUDGE_SECRET="another")
    assert hidden(course)["large/01.in"] != first["large/01.in"]


def test_a_secret_is_made_once_and_kept_private(judge, course):
    generate(judge, course, JUDGE_SECRET=None)
    key = course.root / "testdata/secret.key"
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    secret = key.read_text()
    assert "up to date" in generate(judge, course, JUDGE_SECRET=secret.strip()).stdout
    key.write_bytes(secret.replace("\n", "\r\n").encode("utf-16"))
    assert "up to date" in generate(judge, course, JUDGE_SECRET=None).stdout


def test_only_what_is_stale_is_made_again(judge, course):
    assert "4 made" in generate(judge, course).stdout
    first = hidden(course)
    course.write("testdata/sum/hidden/large/01.ans", "tampered\n")
    assert "1 made" in generate(judge, course).stdout
    assert hidden(course) == first | {"large/01.kept.ans": b"tampered\n"}
    (course.root / "testdata/sum/hidden/large/01.kept.ans").unlink()

    course.write("testdata/sum/hidden/notes.txt", "mine")
    course.edit("problems/sum/problem.yaml", "name: large", "name: big")
    assert "up to date" in generate(judge, course).stdout
    assert hidden(course)["big/01.in"] == first["large/01.in"]
    assert "large/01.in" not in hidden(course) and "notes.txt" in hidden(course)

    course.edit("reference/sum.py", "a + b", "a * b")
    assert "4 made" in generate(judge, course).stdout
    assert hidden(course)["small/02.ans"] == b"280\n"


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("problems/sum/generators/pairs.py", "raise ValueError('no luck')", "generator generators/pairs.py"),
        ("problems/sum/generators/pairs.py", "def (", "does not compile"),
        ("reference/sum.py", "import sys; sys.exit(7)", "reference sum.py ended with exit status 7"),
    ],
)
def test_a_failing_staff_program_leaves_the_earlier_tests(judge, course, name, source, words):
    generate(judge, course)
    before = hidden(course)
    course.write(name, source)
    assert words in generate(judge, course, status=3).stderr
    assert hidden(course) == before


def test_a_new_validator_sees_every_input(judge, course):
    generate(judge, course)
    course.write("problems/sum/validator.py", "import sys; sys.exit('too large' if len(input()) > 9 else 42)")
    course.edit("problems/sum/problem.yaml", "groups:", "validator: validator.py\ngroups:")
    message = generate(judge, course, status=3).stderr
    assert "test large/" in message and "too large" in message


def test_a_generator_that_ignores_its_seed_is_named(judge, course):
    course.write("problems/sum/generators/pairs.py", "print(3, 4)")
    assert "large/01, large/02 are duplicates" in generate(judge, course).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_with_answers_need_no_reference_however_they_were_saved(judge, course, encoding):
    for folder in ("reference", "testdata"):
        shutil.rmtree(course.root / folder)
    course.spec(FILES)
    course.write("problems/sum/data/a.in", "2 3\r\n".encode(encoding))
    course.write("problems/sum/data/a.out", "5\r\n".encode(encoding))
    assert judge.run(course, course.right, status=0)["score"] == 10
    course.write("problems/sum/data/b.in", "1 1\n")
    assert "has no reference solver" in generate(judge, course, status=2).stderr


def test_answers_that_no_program_would_match_are_named(judge, course):
    course.write("testdata/sum/sample/1.ans", "5")
    assert "sample/1 has no line break at its end" in generate(judge, course).stderr
    course.edit("problems/sum/problem.yaml", "memory: 128MiB", "output: 3B")
    assert "raise limits.output" in generate(judge, course, status=2).stderr


def test_a_newer_manifest_is_refused_and_a_damaged_one_rebuilt(judge, course):
    generate(judge, course)
    first = hidden(course)
    course.write("testdata/sum/hidden/manifest.json", json.dumps({"format": 99}))
    assert "newer course-judge" in generate(judge, course, status=2).stderr
    course.write("testdata/sum/hidden/manifest.json", b"\xff{")
    generate(judge, course)
    assert hidden(course) == first


def test_judges_with_different_secrets_do_not_disturb_each_other(judge, course):
    program = course.write("right.py", course.right)
    running = [judge.start("-C", course.root, "run", "sum", program, env={"JUDGE_SECRET": n}) for n in range(3)]
    endings = [process.communicate(timeout=120)[0].splitlines()[-1] for process in running]
    assert endings == ["AC (accepted): 100 of 100 points"] * 3
