"""Packages as files: zips, links, damage, refusals, and plain folders of tests."""

import stat
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.kattis.importing import package
from judge.model.errors import InputError
from tests.support.command import SUM, Course
from tests.support.engine import Rig, snapshot, write_files
from tests.support.packages import BASE, CHECK, LEGACY, NEW, cases, failing_on

SCORING = {"problem.yaml": "type: scoring"}
CUSTOM = {"problem.yaml": "validation: custom"}


def zipped(path, files, links=None, top=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(top + name, text)
        for name, target in (links or {}).items():
            member = zipfile.ZipInfo(top + name)
            member.external_attr = (stat.S_IFLNK | 0o777) << 16
            archive.writestr(member, target)
    return path


def linked(path, files, links):
    write_files(path, files)
    for name, target in links.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).symlink_to(target)
    return path


def refused(rig, source, cause):
    before = snapshot(rig.root)
    with pytest.raises(InputError, match=cause):
        rig.take(source)
    assert snapshot(rig.root) == before


@pytest.mark.parametrize(("filename", "top", "name"), [("add (1).zip", "", "add-1"), ("a.kpp", "all/add/", "add")])
def test_a_zip_gives_what_its_folder_gives(rig, tmp_path, filename, top, name):
    plain = rig.take(write_files(tmp_path / "folder", LEGACY)).problem
    path = zipped(tmp_path / filename, LEGACY | {".DS_Store": "x"}, top=top)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("__MACOSX/._add", "x")
    problem = rig.take(path).problem
    assert problem.name == name
    assert snapshot(problem.folder) == snapshot(plain.folder)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(rig, tmp_path, encoding):
    files = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in LEGACY.items()}
    imported = rig.take(write_files(tmp_path / "pack", files))
    assert (imported.problem.title, imported.problem.limits.time, imported.notes) == ("Sum", 1.5, ())
    assert (imported.problem.folder / "statement.md").read_text() == "Add $a$ and $b$.\n"
    assert rig.result(SUM, "pack") == ("AC", 100)


@pytest.mark.parametrize("make", [zipped, linked])
def test_links_that_stay_inside_are_followed(rig, tmp_path, make):
    links = {
        "data/secret/3.in": "../sample/9.in",
        "data/secret/3.ans": "./more/../sample/9.ans",
        "data/secret/more": "../../extra",
        "extra/5.in": "4.in",
        "extra/5.ans": "../data/secret/more/4.ans",
        "sample": "data/sample",
    }
    rig.take(make(tmp_path / "pack", LEGACY | {"extra/4.in": "4 0\n", "extra/4.ans": "4\n"}, links))
    answers = [rig.bench.cache.blob(test.answer) for test in rig.suite("pack").tests]
    assert b"".join(answers).split() == [b"9", b"1", b"2", b"9", b"4", b"4"]


@pytest.mark.parametrize("make", [zipped, linked])
@pytest.mark.parametrize(
    ("links", "cause"),
    [
        ({"attachments/a.txt": "../../outside.txt"}, "attachments/a.txt: is a link that leads outside"),
        ({"attachments/a.txt": "{outside}"}, "leads outside"),
        ({"attachments": ".."}, "leads outside"),
        ({"attachments/a": "../b", "b": "../outside.txt"}, "leads outside"),
        ({"data/secret/again": ".."}, "a folder that holds it"),
        ({"a/to": "../b", "b/to": "../a"}, "a folder that holds it"),
        ({"a": "b", "b": "a"}, "ring of links"),
        ({"data/secret/3.in": "absent", "data/secret/3.ans": "1.ans"}, "3.in: is a link to a missing file"),
    ],
)
def test_other_links_are_refused(rig, tmp_path, make, links, cause):
    (tmp_path / "outside.txt").write_text("not the package's")
    links = {name: target.format(outside=tmp_path / "outside.txt") for name, target in links.items()}
    refused(rig, make(tmp_path / "pack", LEGACY, links), cause)


def test_a_statement_and_the_extras_reach_no_other_files(rig, tmp_path):
    (tmp_path / "outside.tex").write_text("PRIVATE")
    files = {
        "problem_statement/problem.en.tex": "\\input{../../outside}\\input{../data/secret/1.in}",
        "course-judge.yaml": f"format: 1\nlanguages: {{python: {{include: {tmp_path}}}}}",
    }
    problem = rig.take(write_files(tmp_path / "pack", LEGACY | files)).problem
    assert (problem.folder / "statement.md").read_text().strip() == ""
    assert problem.settings("python").include is None


def test_damaged_and_oversized_zips(rig, tmp_path, monkeypatch):
    whole = zipped(tmp_path / "pack.zip", LEGACY).read_bytes()
    refused(rig, zipped(tmp_path / "up.zip", LEGACY | {"../up.txt": ""}), "leads out of the archive")
    refused(rig, zipped(tmp_path / "two.zip", LEGACY | {"data": ""}), "two files of the same name")
    refused(rig, write_files(tmp_path, {"cut.zip": whole[:-40]}) / "cut.zip", "damaged or cut short")
    place = whole.index(b"data/secret/2.ans") + len("data/secret/2.ans")
    flipped = whole[:place] + bytes([whole[place] ^ 8]) + whole[place + 1 :]
    refused(rig, write_files(tmp_path, {"bit.zip": flipped}) / "bit.zip", "2.ans: is damaged")
    monkeypatch.setattr(package, "MAX_BYTES", 100)
    refused(rig, tmp_path / "pack.zip", "holds more than 100 B")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"problem.yaml": "name: [a\nb: c"}, r"problem.yaml:2: is not valid YAML"),
        ({"problem.yaml": "- " * 2000}, "is not valid YAML"),
        ({"problem.yaml": "just words"}, "does not hold keys"),
        ({"problem.yaml": "problem_format_version: 2031-01"}, "problem_format_version: '2031-01' is not supported"),
        ({"problem.yaml": "limits: {memory: lots}"}, "limits.memory: cannot use 'lots'"),
        ({"problem.yaml": NEW + "type: multi-pass"}, "multi-pass problems are not supported"),
        ({"problem.yaml": NEW + "type: [submit-answer]"}, "submit-answer"),
        ({"problem.yaml": NEW + "languages: cobol"}, "allows only cobol"),
        ({"problem.yaml": "validator_flags: ignore_order"}, "ignore_order"),
        ({"problem.yaml": "validator_flags: float_tolerance"}, "lack a number"),
        ({"problem.yaml": "validator_flags: float_tolerance 1 float_absolute_tolerance 2"}, "twice"),
        ({"problem.yaml": "type: scoring\ngrading: {objective: min}"}, "objective"),
        ({"problem.yaml": "type: scoring\nscoring: {objective: min}"}, "scoring.objective: a lower score"),
        ({"problem.yaml": "type: scoring\nscoring: {objective: Minimize}"}, "a lower score"),
        ({"problem.yaml": "type: scoring\nscoring: {objectve: min}"}, "did you mean objective"),
        ({"problem.yaml": "type: scoring\nobjective: min"}, "a lower score"),
        ({"problem.yaml": NEW, "data/secret/test_group.yaml": "args: [x]"}, "arguments for the submission"),
        ({"problem.yaml": NEW, "data/secret/1.files/a.txt": ""}, "1.files"),
        ({"problem.yaml": NEW + "type: scoring", "data/secret/test_group.yaml": "max_score: unbounded"}, "upper bound"),
        ({"problem.yaml": NEW, "static_validator/check.py": ""}, "static_validator"),
        ({"problem.yaml": None, "output_validators/v.py": CHECK}, "problem.yaml: is missing"),
        ({".timelimit": "soon"}, "cannot use 'soon'"),
        ({"domjudge-problem.ini": "special_compare=float"}, "special_compare"),
        ({"course-judge.yaml": "format: 2\nfresh: 1"}, "course-judge.yaml: has format 2"),
        ({"data/secret/2.ans": None}, "2.in: has no answer"),
        ({"data/secret/2.in": None}, "2.ans: has no input"),
        ({"data/secret/2.in": b"\0\1\r\2\3\4\5"}, "is binary"),
        (dict.fromkeys(cases("secret", 1, 2)), "holds no tests"),
        (CUSTOM, "the package has none"),
        (CUSTOM | {"output_validators/a.py": CHECK, "output_validators/b/b.py": CHECK}, r"several .* \(a.py, b\)"),
        (CUSTOM | {"output_validators/v/v.hs": ""}, "its language is not supported"),
        (CUSTOM | {"output_validators/v.py": "print 42"}, "not Python 3"),
        (CUSTOM | {"output_validators/v.py": "def ("}, "does not compile"),
        (CUSTOM | {"output_validators/v.py": "1 / 0", ".timelimit": None}, "ZeroDivisionError"),
        (SCORING | {"data/secret/testdata.yaml": "grading: custom"}, "custom graders"),
        (SCORING | {"data/secret/testdata.yaml": "grader_flags: max"}, "the max of the tests"),
        (SCORING | {"data/secret/testdata.yaml": "reject_score: 1"}, "reject_score"),
    ],
)
def test_what_would_change_a_result_is_refused(rig, tmp_path, files, cause):
    refused(rig, write_files(tmp_path / "pack", LEGACY | files), cause)


def test_the_command_refuses_a_taken_name(course, judge, tmp_path):
    write_files(tmp_path / "contest/a", LEGACY)
    write_files(tmp_path / "contest/sum", LEGACY)
    assert "import each by itself" in judge("-C", course.root, "import", "contest", "--no-split", status=2).stderr
    assert "exists already" in judge("-C", course.root, "import", "contest", status=2).stderr
    assert not (course.root / "problems/a").exists()
    assert "exists already" in judge("-C", course.root, "import", "contest/sum", status=2).stderr
    judge("-C", course.root, "import", "contest/sum", "--name", "other", status=0)


KEYS = ("type", "name", "limits", "languages", "constants", "validation", "grading", "credits", "source", "license")
INNER = ("memory", "time_multipliers", "authors", "value", "name", "flags", "score", "aggregation")
GROUP_KEYS = ("max_score", "require_pass", "scoring", "range", "on_reject", "accept_score", "output_validator_flags")
VALUES = st.recursive(
    st.sampled_from(["", "scoring", "1", "-1", "1e999", "nan", "a b", "sample"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(INNER), inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=60)
@given(
    spec=st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2),
    group=st.dictionaries(st.sampled_from(GROUP_KEYS), VALUES, max_size=2),
    version=st.sampled_from(["legacy", "2025-09"]),
)
def test_any_shape_of_settings_is_imported_or_refused(bench, tmp_path_factory, spec, group, version):
    folder = tmp_path_factory.mktemp("shapes")
    rig = Rig(bench, Course(folder / "course").root)
    spec = {"problem_format_version": version, "type": "scoring"} | spec
    files = BASE | cases("secret/a", 1) | {"problem.yaml": repr(spec), "data/secret/a/testdata.yaml": repr(group)}
    try:
        assert rig.take(write_files(folder / "pack", files)).tests == 1
    except InputError as error:
        assert str(folder / "pack") in str(error)


def test_a_plain_folder(course, judge, tmp_path):
    files = {
        "sample1.in": "9 0\n",
        "sample1.out": "9\n",
        "2.in": "2 0\r\n",
        "2.out": "2",
        "10.IN": "10 0",
        "10.ans": "10",
        "in/big one.in": "3 0",
        "out/big one.out": "3 \n\n",
        "more/2.in": "4 0",
        "more/2.ans": "4",
        "notes.txt": "",
    }
    said = judge("-C", course.root, "import", write_files(tmp_path / "Lab 3", files), status=0).stdout
    for text in ("Lab-3: 1 sample, 4 hidden tests", "word by word", "notes.txt"):
        assert text in said
    report = judge.run(course, failing_on(10), problem="Lab-3")
    assert ([test["verdict"] for test in report["tests"]], report["score"]) == (["AC", "AC", "WA", "AC", "AC"], 75)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.txt": ""}, "neither a problem.yaml nor any .in file"),
        ({"1.in": "", "1.out": "", "2.in": ""}, "2.in: has no answer"),
        ({"1.in": "", "1.out": "a", "1.ans": "b"}, "answers that differ"),
        ({"a/1.in": "", "b/1.in": "", "out/1.out": ""}, "has no answer"),
    ],
)
def test_a_plain_folder_that_is_in_doubt(rig, tmp_path, files, cause):
    refused(rig, write_files(tmp_path / "tests", files), cause)


@pytest.mark.parametrize(
    ("given", "answer", "name"),
    [
        ("input/input0{}.txt", "output/output0{}.txt", "input0{}"),
        ("z.in.{}", "z.out.{}", "z-{}"),
        ("in/{}", "out/{}", "{}"),
        ("{}/input.txt", "{}/expected.txt", "{}-input"),
    ],
)
def test_other_layouts_of_a_plain_folder(rig, tmp_path, given, answer, name):
    files = {given.format(n): f"{n} 0\n" for n in (1, 2)} | {answer.format(n): f"{n}\n" for n in (1, 2)}
    folder = rig.take(write_files(tmp_path / "lab", files | {"read_input.py": ""})).problem.folder
    assert (folder / f"data/tests/{name.format(2)}.ans").read_text() == "2\n"
    assert rig.result(SUM, "lab") == ("AC", 100)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"1.in": "1", "1.out": "1", "checker.cpp": ""}, "checker.cpp: seems to judge"),
        ({"z.in.1": "1"}, "add z.out.1"),
        (LEGACY | {"problem.yaml": "validator_flag: float_tolerance 1"}, "did you mean validator_flags"),
        (LEGACY | {"problem.yaml": "limits: {memroy: 5}"}, "did you mean memory"),
        (LEGACY | {"data/testdata.yaml": "grader-flags: min"}, "did you mean grader_flags"),
    ],
)
def test_what_seems_to_decide_verdicts_is_not_dropped(rig, tmp_path, files, cause):
    refused(rig, write_files(tmp_path / "pack", files), cause)


@pytest.mark.parametrize(("year", "warned"), [(2001, False), (2999, True)])
def test_an_embargo_and_harmless_keys(rig, tmp_path, year, warned):
    keys = f"embargo_until: {year}-01-01\nautor: A\nvalidator: a\nlimits: {{time_multipliers: a, validation_time: 1}}"
    notes = rig.take(write_files(tmp_path / "pack", LEGACY | {"problem.yaml": keys})).notes
    assert any("under drafts" in note for note in notes) == warned


@pytest.mark.parametrize("limit", [None, "1"])
def test_an_example_that_fails_is_not_the_reference(rig, tmp_path, limit):
    rig.take(write_files(tmp_path / "pack", LEGACY | {".timelimit": limit, "submissions/accepted/a.py": failing_on(2)}))
    assert (rig.root / "reference/pack.py").read_text() == SUM
