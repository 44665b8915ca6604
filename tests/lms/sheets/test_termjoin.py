"""Who is who across assignments."""

import pytest

from judge.lms.sheets.table import Sheet
from judge.lms.sheets.termjoin import join_students
from judge.model.intake import Student
from judge.model.term import AssignmentScore, GradedAssignment


@pytest.fixture
def join(tmp_path):
    """Takes each assignment as "ID,NAME,ALIAS;...". Gives each row's ids in the assignments, and the doubts."""

    def run(*classes, source="moodle", roster=None):
        assignments = []
        for number, text in enumerate(classes, 1):
            cells = [[*entry.split(","), ""] for entry in text.split(";")]
            students = [Student(id=id_, name=name, aliases=tuple(filter(None, rest))) for id_, name, *rest in cells]
            scores = [AssignmentScore(student=s, points=0, handed_in="absent" not in s.aliases) for s in students]
            assignments.append(GradedAssignment(name=f"hw{number}", title="", maximum=1, source=source, scores=scores))
        (tmp_path / "roster.csv").write_text(roster or "")
        rows, review = join_students(assignments, Sheet(tmp_path / "roster.csv") if roster else None)
        found = {row.student.id: [score and score.student.id for score in row.scores] for row in rows}
        assert len(found) == len(rows)
        return found, "\n".join(item.reason for item in review)

    return run


def test_aliases_join_moodle_numbers_that_were_dealt_anew(join):
    rows, doubts = join("1,Ann Lee,s1;2,Bo Ray,s2", "2,Ann Lee,s1;1,Bo Ray,s2", "s1,Ann Lee,s1;7,Bo Ray,s2")
    assert (rows, doubts) == ({"s1": ["1", "2", "s1"], "s2": ["2", "1", "7"]}, "")


def test_the_roster_joins_them_by_unique_names_and_says_so(join):
    roster = "id,name\ns1,Ann Lee\ns2,Bo Ray\ns3,Cy Fox\n"
    rows, doubts = join("1,Ann Lee;2,Bo Ray", "2,Ann Lee;1,Bo Ray", roster=roster)
    assert rows == {"s1": ["1", "2"], "s2": ["2", "1"], "s3": [None, None]}
    assert "names paired 2 students in hw1" in doubts


def test_moodle_numbers_that_equal_the_rosters_by_chance(join):
    roster = "id,name\n1,Ann Lee\n2,Bo Ray\n3,Cy Fox\n"
    rows, _ = join("2,Ann Lee;1,Bo Ray;3,Cy Fox", "3,Ann Lee;2,Bo Ray;1,Ann Lee,1,absent", roster=roster)
    assert rows == {"1": ["2", "3"], "2": ["1", "2"], "3": ["3", None]}


def test_a_name_alone_joins_nobody(join):
    rows, doubts = join("1,Ann Lee;2,Bo Ray", "1,Ann Lee;3,Bo Ray")
    assert rows == {"1": ["1", "1"], "2": ["2", None], "3": [None, "3"]}
    assert "several are named Bo Ray" in doubts


def test_namesakes_are_not_guessed_even_with_a_roster(join):
    roster = "id,name\ns1,Ann Lee\ns2,Ann Lee\ns3,Bo Ray\n"
    rows, doubts = join("1,Ann Lee;2,Ann Lee;3,Bo Ray", "2,Ann Lee;1,Ann Lee;9,Bo Ray", roster=roster)
    assert [id_ for id_, found in rows.items() if all(found)] == ["s3"]
    assert "several are named Ann Lee" in doubts


@pytest.mark.parametrize(
    ("source", "first", "second", "told"),
    [
        ("moodle", "1,Ann Lee", "1,Ann Fox", False),
        ("moodle", "1,Ann Lee,s1", "1,Ann Lee,s2", True),
        ("moodle", "1,", "1,", True),
        ("folder", "1,Ann Lee", "1,Bo Ray", True),
        ("gradescope", "1,Ann Lee,a@x.org", "1,Ann Fox,f@x.org", True),
    ],
)
def test_equal_ids_of_different_people_stay_apart(join, source, first, second, told):
    rows, doubts = join(first, second, source=source)
    assert list(rows.values()) == [["1", None], [None, "1"]]
    assert ("kept apart" in doubts) == told


def test_a_row_without_a_name_does_not_tie_two_people_together(join):
    rows, _ = join("x,Ann Lee", "x,", "x,Bo Ray", source="folder")
    assert not any(found[0] and found[2] for found in rows.values())


def test_the_roster_does_not_give_one_persons_id_to_another(join):
    rows, doubts = join("s1,Ann Lee", "s1,Bo Ray", source="folder", roster="id,name\ns1,Ann Lee\n")
    assert rows == {"s1": ["s1", None], "s1 (hw2)": [None, "s1"]}
    assert "kept apart" in doubts


def test_lasting_ids_survive_new_names_capitals_and_namesakes(join):
    rows, doubts = join("1,leeann;2,leeann;Bo,;c,Cy,c@x.org", "1,Ann Lee;2,Ann Lee;bo,;d,Di,C@x.org", source="canvas")
    assert (rows, doubts) == ({"1": ["1", "1"], "2": ["2", "2"], "Bo": ["Bo", "bo"], "c": ["c", "d"]}, "")


def test_a_key_that_classmates_share_joins_nobody(join):
    rows, _ = join("a,,n/a;b,,n/a", "c,,n/a;d,,n/a", source="folder")
    assert len(rows) == 4
