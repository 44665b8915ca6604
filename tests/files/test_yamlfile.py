"""One rule for the names, encodings, format and mistakes of all the teacher's files."""

import pytest

from judge.files.yamlfile import find_document
from judge.model.errors import InputError
from judge.model.problem import Section


class Note(Section, frozen=True, kw_only=True):
    reason: str = ""
    score: float = 0
    students: dict[str, str] = {}


def read(folder, data, name="policy.yaml", kind=Note):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    warnings = []
    return find_document(folder / "policy.yaml", kind, warnings.append), warnings


@pytest.mark.parametrize("name", ["Policy.yaml", "policy.yml", "POLICY.YML", "policy.yaml.txt", "policy.yaml.yaml"])
def test_the_only_candidate_is_used_and_two_are_refused(tmp_path, name):
    document, warnings = read(tmp_path, "score: 3\n", name)
    assert (document.path.name, document.value.score, warnings) == (name, 3, [])
    with pytest.raises(InputError) as refusal:
        read(tmp_path, "score: 4\n")
    assert name in str(refusal.value) and "only one can count" in str(refusal.value)


def test_backups_and_links_are_no_second_candidate(tmp_path):
    assert read(tmp_path, "score: 1\n", "policy.yaml.bak")[0] is None
    (tmp_path / "policy.yml").symlink_to("policy.yaml")
    with pytest.raises(InputError, match="cannot be read"):
        find_document(tmp_path / "policy.yaml", Note)
    assert read(tmp_path, "score: 2\n")[0].value.score == 2


@pytest.mark.parametrize("kind", [Note, dict[str, Note]])
def test_every_file_may_state_its_format(tmp_path, kind):
    assert read(tmp_path, "format: 1\n", kind=kind)[0].value in (Note(), {})
    with pytest.raises(InputError, match="upgrade course-judge"):
        read(tmp_path, "novelty: 1\nformat: 2\n", kind=kind)


@pytest.mark.parametrize(
    ("typed", "lost"),
    [
        ("Test #3 was unfair", "#3 was unfair"),
        ("Test # 3 was unfair", "# 3 was unfair"),
        ("Évalué à tort #3", "#3"),
        ("you forgot\n  the #include", "#include"),
        ("#3 was unfair", "#3 was unfair"),
        ("!done is never true", "!done"),
        ("&x is an address", "&x"),
    ],
)
def test_text_that_yaml_drops_is_warned_of(tmp_path, typed, lost):
    _, (warning,) = read(tmp_path, f"score: 1\nreason: {typed}\n")
    assert (warning.line, warning.key) == (2, "reason") and repr(lost) in warning.message


@pytest.mark.parametrize(
    "text",
    [
        "reason: Fine  # 3 of us agreed",
        "reason: Fine # a comment",
        "reason: 'Test #3'  #1",
        "reason: In C# too",
        "reason: |\n  Test #3\n",
        "reason:  # to do",
        "score: 5 #3",
        "reason: &same Late\nstudents: {s001: *same}",
    ],
)
def test_ordinary_comments_are_quiet(tmp_path, text):
    assert read(tmp_path, text)[1] == []


def test_a_guessed_encoding_is_warned_of_where_it_matters(tmp_path):
    document, (warning,) = read(tmp_path, "score: 1\nreason: très bien\n".encode("cp1252"))
    assert (document.value.reason, warning.line, warning.fix) == ("très bien", 2, "save the file as UTF-8")
    assert "josé" in read(tmp_path, "students: {josé: late}".encode("cp1252"))[1][0].message
    assert read(tmp_path, "# très bien\nreason: good\n".encode("cp1252"))[1] == []
    assert read(tmp_path, "reason: très bien\n".encode("utf-16"))[1] == []
