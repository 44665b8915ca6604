"""Backups, restores and upgrades."""

import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.support.command import ROOT, SUM
from tests.support.server import WRONG

LATER_STEP = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [("web", "{last}")]
    operations = [migrations.AddField("account", "nickname", models.TextField(null=True))]
"""


def contents(data):
    """Every row, read without the judge's help."""
    with closing(sqlite3.connect(data / "judge.sqlite3")) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        tables -= {"django_migrations", "sqlite_sequence"}
        rows = {name: sorted(database.execute(f"SELECT * FROM {name}"), key=repr) for name in tables}
    return rows | {"key": (data / "key").read_text()}


def test_a_restored_backup_equals_the_original_in_either_database(serve, course, judge, postgres, tmp_path):
    def run(*args, status=0):
        return judge("-C", course.root, *args, status=status)

    server = serve(course, "s001", "sé2")
    student = server.user("s001")
    wrong = student.result(student.hand_in(f"{WRONG}# é 中\n"), final=True)
    shelf, numbers = tmp_path / "shelf", []
    shelf.mkdir()
    with ThreadPoolExecutor() as pool:
        backup = pool.submit(run, "backup", shelf)
        while not backup.done() and len(numbers) < 25:
            numbers.append(student.result(student.hand_in(f"{SUM}# {len(numbers)}"))["id"])
    assert "Keep the course's files too, and its secret" in backup.result().stdout
    (busy,) = shelf.iterdir()
    assert stat.S_IMODE(busy.stat().st_mode) == 0o600
    assert "is in use by a server" in run("restore", busy, "--replace", status=2).stderr
    run("restore", busy, "--data", tmp_path / "busy")
    rows = contents(tmp_path / "busy")
    jobs = sum("judge" in job for job in rows["web_job"])
    assert len(rows["web_attempt"]) == len(rows["web_upload"]) == len(rows["web_result"]) + jobs
    server.stop()
    original = contents(server.data)

    assert "holds a server's data" in run("restore", busy, status=2).stderr
    assert "exists already" in run("backup", busy, status=2).stderr
    whole = busy.read_bytes()
    busy.write_bytes(whole[:100] + bytes(byte ^ 1 for byte in whole[100:400]) + whole[400:])
    assert "is damaged" in run("restore", busy, "--replace", status=2).stderr
    assert contents(server.data) == original

    # From SQLite to PostgreSQL, and back.
    url = postgres.create("moved")
    assert "move the data: judge backup" in run("serve", "--port", 0, "--database", url, status=2).stderr
    run("backup", shelf / "sqlite.zip")
    run("restore", shelf / "sqlite.zip", "--database", url)
    server.start(env={"JUDGE_DATABASE": url})
    assert student.submission(wrong["id"]) == wrong | {"counts": False}
    run("backup", shelf / "postgres.zip", "--database", url)
    assert student.result(student.hand_in(SUM))["id"] == numbers[-1] + 1
    assert "Sum of two" in student.text("")
    server.stop()
    said = run("restore", shelf / "sqlite.zip", "--database", url, "--replace").stdout
    assert postgres.run("moved", "SELECT max(id) FROM web_attempt") == [(numbers[-1],)]
    assert f"and {len(numbers) + 2} attempts" in run("restore", said.split()[-1], "--data", tmp_path / "undone").stdout

    # A damaged file, which no backup can be made of, is kept as it is.
    (tmp_path / "busy/judge.sqlite3").write_text("damaged " * 1000)
    run("restore", shelf / "postgres.zip", "--data", tmp_path / "busy", "--replace")
    assert contents(tmp_path / "busy") == original
    assert next(tmp_path.glob("busy/backups/*/judge.sqlite3")).read_text().startswith("damaged")


def test_an_upgrade_waits_for_the_old_server_and_can_be_undone(serve, course, judge, tmp_path):
    package = shutil.copytree(ROOT / "judge", tmp_path / "newer/judge")
    last = max(package.glob("web/migrations/0*.py")).stem
    (package / "web/migrations/9999_later.py").write_text(LATER_STEP.format(last=last))
    newer = {"env": {"PYTHONPATH": package.parent}}
    server = serve(course, "s001")
    student = server.user("s001")
    number = student.result(student.hand_in(SUM))["id"]
    original = contents(server.data)

    said = judge("-C", course.root, "account", "s002", status=2, **newer).stderr
    assert "is in use by a server; that is of an older course-judge" in said
    judge("-C", course.root, "backup", tmp_path / "old.zip", status=0, **newer)
    assert contents(server.data) == original

    server.stop()
    server.start(**newer)
    (saved,) = (server.data / "backups").iterdir()
    assert f"upgrading the database, after a backup to {saved}" in server.log.read_text()
    assert student.submission(number)["verdict"] == "AC"
    judge("-C", course.root, "backup", tmp_path / "new.zip", status=0, **newer)
    server.stop()

    for command in (["serve", "--port", 0], ["restore", tmp_path / "new.zip", "--replace"]):
        assert "holds data from a newer course-judge" in judge("-C", course.root, *command, status=2).stderr
    judge("-C", course.root, "restore", saved, "--replace", status=0)
    assert contents(server.data) == original

    (server.data / "judge.sqlite3").unlink()
    assert "judge.sqlite3 holds none" in judge("-C", course.root, "account", "s001", status=2).stderr
