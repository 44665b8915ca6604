"""Links, passwords, tokens, and what a server refuses to start with."""

import re
import signal
import stat
import subprocess

import pytest

from tests.support.command import SUM
from tests.support.server import PASSWORD, Server, until


def sign_in(server, key, password=PASSWORD, **fields):
    user = server.stranger()
    return user, user.post("sign-in", key=key, password=password, **fields)


def test_links_passwords_and_tokens(serve, course):
    server = serve(course, "s001", "s002")
    link, stranger = server.link_of("s001"), server.stranger()
    assert stranger.get(link).status_code == 200  # as a mail filter would
    for password, again in (("short", "short"), ("password", "password"), (PASSWORD, "another one")):
        assert stranger.post(link, password=password, again=again).status_code == 400
    assert sign_in(server, "s001", "")[1].status_code == 401
    student = server.user("s001")
    assert stranger.post(link, password=PASSWORD, again=PASSWORD).status_code == 404

    other, response = sign_in(server, "S001", next="//example.edu/")
    assert (response.status_code, response.headers["Location"]) == (303, "/")
    assert re.search(r"session-\w+=\w+;.*HttpOnly.*SameSite=Lax", response.headers["Set-Cookie"])
    assert student.post("account", old=PASSWORD, password="a new one here", again="a new one here").status_code == 303
    assert (student.get("").status_code, other.get("").status_code) == (200, 302)

    tokens = [student.token, server.account("s001", "--token")]
    new_link = server.account("s002")
    assert stranger.get(server.link_of("s002")).status_code == 404
    stored = b"".join(path.read_bytes() for path in (*server.data.glob("judge.sqlite3*"), server.log))
    for secret in (*tokens, new_link.rpartition("/")[2], link.rpartition("/")[2], PASSWORD):
        assert secret.encode() not in stored

    def statuses():
        headers = [{"Authorization": f"Bearer {token}"} for token in tokens]
        return [stranger.get("api/submissions/1", headers=header).status_code for header in headers]

    assert statuses() == [404, 404]
    student.post(re.search(r'action="([^"]*/revoke)"', student.text("account"))[1])
    assert statuses() == [401, 404]
    server.account("s001", "--revoke")
    assert statuses() == [401, 401]
    assert student.get("api/submissions/1").status_code == 401  # a cookie is not enough

    assert [sign_in(server, "s001", "a guess")[1].status_code for _ in range(6)][-3:] == [401, 429, 429]
    assert sign_in(server, "s001", "a new one here")[1].status_code == 429
    assert stranger.get("sign-in", headers={"Host": "example.edu"}).status_code == 400


def test_the_data_is_out_of_git_the_site_and_the_sandbox(serve, course, judge, tmp_path):
    server = serve(course, "s001")
    assert stat.S_IMODE(server.data.stat().st_mode) == 0o700
    subprocess.run(["git", "init", "-q"], cwd=course.root, check=True)
    assert b".judge-server" not in subprocess.check_output(["git", "status", "--porcelain", "-uall"], cwd=course.root)
    judge("-C", course.root, "publish", "--out", tmp_path / "site", status=0)
    assert not any(path.name in ("key", "links.csv", "judge.sqlite3") for path in (tmp_path / "site").rglob("*"))

    student = server.user("s001")
    code = f"print(open({str(server.data / 'key')!r}).read())"
    run = student.post("problems/sum", action="own input", code=code).headers["Location"]
    page = until(lambda: "Your own run" in (text := student.text(run)) and text)
    assert "FileNotFoundError" in page or "PermissionError" in page

    assert "is in use by a server" in judge("-C", course.root, "serve", "--port", "0", status=2).stderr


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [(["--isolation", "limits"], [], "no isolation"), ([], ["--host", "192.0.2.1"], "--url https://")],
)
def test_an_unsafe_start_is_refused(judge, course, before, after, words):
    assert words in judge("-C", course.root, *before, "serve", "--port", "0", *after, status=2).stderr
    assert not (course.root / ".judge-server").exists()


def test_a_public_address_without_https_gets_a_warning(serve, course):
    server = serve(course, options=["--url", "http://judge.example.edu:8000"])
    assert "is not HTTPS" in server.printed


def test_the_demo_needs_nothing_and_leaves_nothing(judge, course, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    (scratch := tmp_path / "scratch").mkdir()
    with judge.start("serve", "--demo", "--port", "0", cwd=empty, env={"TMPDIR": scratch}) as process:
        try:
            printed = [process.stdout.readline() for _ in range(4)]
            server = Server(judge, course, (), ())
            links = re.findall(r"Sign in as .*: (\S+)", "".join(printed))
            server.url = links[0].partition("link/")[0]
            student = server.stranger()
            assert student.post(links[0]).status_code == 303
            assert student.result(student.hand_in(SUM))["verdict"] == "AC"
            server.url = links[1].partition("link/")[0]
            teacher = server.stranger()
            teacher.post(links[1])
            assert list(teacher.grades("hw1")) == ["s001"]
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert [*empty.iterdir(), *scratch.iterdir()] == []
