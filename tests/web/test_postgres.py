"""The server on PostgreSQL."""

import signal

import pytest

from judge.model.errors import InputError
from judge.web.hosting.database import Database
from judge.web.hosting.datafolder import DataFolder
from tests.support.command import SUM
from tests.support.exports import unzipped
from tests.support.server import WRONG, until

SLOW = f"import time\ntime.sleep(0.3)\n{SUM}"


def test_a_crash_of_the_database_loses_no_attempt(serve, course, judge, postgres, tmp_path):
    url = postgres.create("term")
    server = serve(course, "s001", env={"JUDGE_DATABASE": url})
    student, teacher = server.user("s001"), server.teacher
    assert student.result(student.hand_in(WRONG), final=True)["counterexample"]
    seen = student.result(student.hand_in("import os\nprint(*os.environ.values())"))["tests"][0]["output"]
    assert "/" in seen and "postgresql" not in seen

    numbers = [student.hand_in(f"{SLOW}# {number}\n") for number in range(2)]
    postgres.crash()
    refused = student.send(SUM)
    assert refused.status_code == 503 and "Nothing that you just sent was saved" in refused.json()["error"]
    assert student.get("healthz").status_code == student.get("").status_code == 503
    until(lambda: "is put back" in server.log.read_text())
    postgres.start()
    assert [student.result(number)["verdict"] for number in numbers] == ["AC", "AC"]
    assert teacher.grades("all")["s001"]["total"] == "100"
    assert postgres.run("term", "SELECT count(*) FROM web_attempt") == [(4,)]
    assert (
        unzipped(teacher.post("staff/exports/everything.zip").content)["attempts/s001/sum/1/sum.py"] == WRONG.encode()
    )
    folder = unzipped(teacher.post("staff/exports/grades.zip", assignment="all").content)
    assert b"s001,100,100" in folder["grades/total.csv"]

    # Its claim has outlasted the crash, and holds against a server with another folder.
    second = judge("-C", course.root, "serve", "--port", 0, "--data", tmp_path / "other", "--database", url, status=2)
    assert "is in use by a server" in second.stderr
    assert server.account("s002", "--token", "--database", url).startswith("cj_")

    number = student.hand_in(f"{SLOW}# after\n")
    server.stop(signal.SIGKILL)
    forgotten = judge("-C", course.root, "serve", "--port", 0, status=2).stderr
    assert f"keeps its data in postgresql://judge@127.0.0.1:{postgres.port}/term; give --database" in forgotten
    mistaken = judge("-C", course.root, "account", "s001", "--database", postgres.create("other"), status=2).stderr
    assert "/other holds none" in mistaken
    server.start(env={"JUDGE_DATABASE": url})
    assert student.result(number)["verdict"] == "AC"
    assert not list(server.data.glob("*sqlite*"))
    kept = "".join(path.read_text() for path in (server.log, *server.data.iterdir()))
    assert "cret" not in kept + second.stderr + forgotten + mistaken


def test_a_database_that_cannot_be_used_is_named_without_its_password(course, judge, postgres):
    place = f"127.0.0.1:{postgres.port}"
    for url, words in (
        (f"postgresql://judge:hush-hush@{place}/postgres", "password authentication failed"),
        (f"postgresql://judge:hush%hush@{place}/postgres", "%25"),
        (postgres.create("latin", "ENCODING LATIN1 TEMPLATE template0"), "has the encoding LATIN1"),
    ):
        said = judge("-C", course.root, "account", "s001", "--database", url, status=2).stderr
        assert words in said and "hush" not in said and "cret" not in said


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://u:hush@hush@localhost/db",
        "postgresql://u:hush/hush@localhost/db",
        "mysql://u:hush@localhost/db",
        "postgresql://u:hush@localhost",
        "hush.db",
    ],
)
def test_a_url_that_would_be_misread_is_refused(url, tmp_path):
    with pytest.raises(InputError, match="is not the URL of a PostgreSQL database") as refusal:
        Database.of(DataFolder(tmp_path), url)
    assert "hush" not in str(refusal.value)
