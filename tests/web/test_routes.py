"""Every route, as each kind of person. A route that is not listed here fails the test."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import cache

from tests.support.command import ROOT, SUM
from tests.support.server import WRONG, in_days

# Who may use each route, besides all who are listed after them.
ALLOWED = {
    "stranger": "health asset sign_in link oidc_start oidc_return",
    "other student": "home problem problem_file own_marks account new_token sign_out api_hand_in",
    "student": "attempt attempt_status attempt_file api_submission",
    "assistant": """
        api_grades live live_grades similar retry log staff_attempt attempt_test attempt_changes side_by_side
        people staff_student person_link person_tokens extension extra_attempts override
        marking next_unmarked hide_names release_marks mark marker_presence
        regrades regrade exports export_grades export_total export_gradebook""",
    "teacher": """
        upload_roster links new_person person_role person_access
        start_regrade apply_regrade drop_regrade export_everything""",
}
OWNER_ALONE = "revoke_token"
NO_PROVIDER = ("oidc_start", "oidc_return")  # this server has none, so they answer 404
COURSE = f"""\
zone: UTC
slip_days: 1
assignments: {{hw: {{problems: [sum], due: {in_days(1)}, attempts: 9, rubric: {{style: 5}}}}}}
"""
LIST_ROUTES = """\
import django, json
django.setup()
from judge.web.urls import urlpatterns
print(json.dumps({route.name: [str(route.pattern), route.callback.access.methods] for route in urlpatterns}))
"""
COUNT_QUERIES = """\
import sys, threading
if "serve" in sys.orig_argv:
    from django.db.backends.utils import CursorWrapper

    def counted(*args, run=CursorWrapper._execute_with_wrappers, **options):
        if threading.current_thread().name.startswith("waitress"):
            with open({path!r}, "a") as file:
                file.write(".")
        return run(*args, **options)

    CursorWrapper._execute_with_wrappers = counted
"""


@cache
def routes():
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "judge.web.settings"}
    return json.loads(subprocess.check_output([sys.executable, "-c", LIST_ROUTES], env=env, cwd=ROOT))


def sql(server, query):
    with closing(sqlite3.connect(server.data / "judge.sqlite3", timeout=60)) as database, database:
        return database.execute(query).fetchall()


def started(serve, course):
    """Returns a server on which two students have handed in, and the address of each route, for the first student."""
    course.write("course.yaml", COURSE)
    server = serve(course, "s001", "s002")
    student, other = server.user("s001"), server.user("s002")
    numbers = [student.hand_in(SUM.replace("+", "-")), student.hand_in(WRONG), other.hand_in(WRONG)]
    for user, number in zip((student, student, other), numbers, strict=True):
        user.result(number, final=True)
    ((person,),) = sql(server, "select id from web_account where key = 's001'")
    ((token,),) = sql(server, f"select id from web_credential where account_id = {person}")
    values = {"name": "hw", "problem": "sum", "number": numbers[1], "other": numbers[2], "person": person, "index": 0}
    own = {
        "asset": {"name": "style.css"},
        "problem": {"name": "sum"},
        "problem_file": {"folder": "downloads", "rest": "sum.zip"},
        "link": {"code": server.account("s003").rpartition("/")[2]},
        OWNER_ALONE: {"number": token},
    }
    ((third,),) = sql(server, "select id from web_account where key = 's003'")
    own |= {"person_role": {"person": third}, "person_access": {"person": third}}
    paths = {}
    for name, (pattern, _) in routes().items():
        paths[name] = re.sub(r"<\w+:(\w+)>", r"{\1}", pattern).format(**values | own.get(name, {}))
    return server, paths


def ask(user, method, path, *, is_stranger=False):
    if path.startswith("api/") and not is_stranger:
        return user.api(method, path.removeprefix("api/"), allow_redirects=False)
    return user.get(path) if method == "GET" else user.post(path)


def stored(server):
    """All but who is signed in."""
    tables = sql(server, "select name from sqlite_master where type = 'table' and name like 'web_%'")
    return {table: sql(server, f"select * from {table}") for (table,) in tables}


def test_every_route_as_every_kind_of_person(serve, course):
    least = {name: rank for rank, names in enumerate(ALLOWED.values()) for name in names.split()}
    assert {*least, OWNER_ALONE} == routes().keys()
    server, paths = started(serve, course)
    users = [server.stranger(), server.user("s002"), server.user("s001"), server.assistant, server.teacher]
    assert all(user.token for user in users[1:])
    before, allowed_posts = stored(server), []

    for name, path in paths.items():
        for method in sorted({"GET", "POST"}.intersection(routes()[name][1])):
            for rank, user in enumerate(users):
                is_allowed = rank == 2 if name == OWNER_ALONE else rank >= least[name]
                if is_allowed and method == "POST":
                    allowed_posts.append((name, user))
                    continue
                response = ask(user, method, path, is_stranger=not rank)
                if is_allowed:
                    expected = {404} if name in NO_PROVIDER else {200, 302}
                elif rank == 0:
                    expected = {401} if method == "POST" or path.startswith("api/") else {302}
                else:
                    expected = {403} if least.get(name, 0) > 2 else {404}
                assert response.status_code in expected, (name, method, rank, response.text)
                assert ("sign-in" in response.headers.get("Location", "")) == (expected == {302}), (name, rank)
                assert "default-src 'none'" in response.headers["Content-Security-Policy"]
                assert "script-src 'unsafe" not in response.headers["Content-Security-Policy"]
        if "POST" in routes()[name][1] and not path.startswith("api/"):
            assert server.teacher.post(path, csrfmiddlewaretoken="").status_code == 403, name
            assert server.teacher.post(path, headers={"Origin": "http://example.edu"}).status_code == 403, name
    assert stored(server) == before

    last = ["api_hand_in", OWNER_ALONE, "person_tokens", "person_role", "person_access", "sign_out"]
    for name, user in sorted(allowed_posts, key=lambda post: last.index(post[0]) if post[0] in last else -1):
        status = ask(user, "POST", paths[name]).status_code  # with an empty form
        refused_anyway = name in ("sign_in", "own_marks", *NO_PROVIDER)
        assert status < 500 and (refused_anyway or status not in (401, 403, 404)), (name, status)


def copy_rows(server, table, rows, **changed):
    """Stores some rows again for each of 998 more students, who are numbered by `n`."""
    names = [row[1] for row in sql(server, f"pragma table_info({table})")]
    columns = ", ".join(changed.get(name, f'"{name}"') for name in names)
    numbers = "with recursive more(n) as (select 1 union all select n + 1 from more where n < 998)"
    sql(server, f"{numbers} insert into {table} select {columns} from {table}, more where {rows}")


def test_the_number_of_queries_does_not_grow_with_the_class(serve, course, judge, tmp_path):
    tally = tmp_path / "queries"
    course.write(tmp_path / "hook/sitecustomize.py", COUNT_QUERIES.format(path=str(tally)))
    judge.env["PYTHONPATH"] += f":{tmp_path / 'hook'}"
    server, paths = started(serve, course)
    teacher = server.teacher
    ((first,),) = sql(server, "select id from web_account where key = 's001'")
    for table, columns, values in (
        ("extension", "assignment, until, reason", "'hw', '2099-01-01 00:00:00', 'ill'"),
        ("extraattempts", "problem, count, reason", "'sum', 1, 'ill'"),
        ("scoreoverride", 'problem, "add", reason, time', "'sum', 1, 'ill', '2026-01-01 00:00:00'"),
        ("logentry", "time, actor_id, assignment, change, reason", "'2026-01-01 00:00:00', 1, 'hw', 'a', 'b'"),
        (
            "marking",
            "assignment, points, remark, marker_id, time",
            """'hw', '{"style": 1}', 'Hm', 1, '2026-01-01 00:00:00'""",
        ),
        ("secondlook", "assignment, question, asked, answer", "'hw', 'Why?', '2026-01-01 00:00:00', ''"),
    ):
        sql(server, f"insert into web_{table} (account_id, {columns}) values ({first}, {values})")

    def queries():
        counts = {}
        for name, path in paths.items():
            if "GET" in routes()[name][1] and (path.startswith(("staff/", "api/")) or not path):
                tally.write_text("")
                assert ask(teacher, "GET", path).status_code == 200, name
                counts[name] = len(tally.read_text())
        return counts

    assert teacher.token
    few = queries()
    own, account = f"account_id = {first}", "100 + n"
    copy_rows(server, "web_account", f"id = {first}", id=account, key="'x' || n", folded_key="'x' || n", aliases="'[]'")
    copy_rows(server, "web_attempt", own, id="id + 100 * n", account_id=account, request_key="request_key || n")
    for table in ("upload", "result"):
        copy_rows(server, f"web_{table}", "attempt_id <= 2", attempt_id="attempt_id + 100 * n")
    for table in ("extension", "extraattempts", "scoreoverride", "logentry", "marking", "secondlook"):
        copy_rows(server, f"web_{table}", own, id="null", account_id=account)
    assert len(teacher.grades("hw")) > 1000
    assert all(few.values())
    assert queries() == few
