"""The server behind nginx with HTTPS, set up as docs/reference/hosting.md says."""

import re
import shlex
import shutil
import socket
import subprocess
from contextlib import ExitStack

import pytest
from requests.adapters import HTTPAdapter

from tests.support.command import ROOT, SUM
from tests.support.server import PASSWORD, free_port, until

PAGE = (ROOT / "docs/reference/hosting.md").read_text()
NGINX = shutil.which("nginx") or "/usr/sbin/nginx"
pytestmark = pytest.mark.needs(NGINX, "openssl")


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def proxied(serve, course, tmp_path):
    """Only the page's names, ports and files are replaced."""
    with ExitStack() as stack:

        def start(prefix, **launch):
            outer, inner = free_port(), free_port()
            make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=judge"
            files = "-addext subjectAltName=IP:127.0.0.1 -keyout judge.key -out judge.pem"
            subprocess.run(f"{make} {files}".split(), cwd=tmp_path, check=True, capture_output=True)
            page = re.sub(r"/etc/ssl(/private)?", str(tmp_path), PAGE).replace("8000", str(inner))
            page = page.replace("443", f"127.0.0.1:{outer}").replace("//judge.example.edu", f"//127.0.0.1:{outer}")
            page = page.replace("/cs1", prefix)
            site = re.search(r"(?s)```nginx\n(.*?)```", page)[1]
            kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
            folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
            frame = "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}"
            (tmp_path / "nginx.conf").write_text(f"{frame} http {{ access_log access.log; {folders}\n{site} }}")
            nginx = stack.enter_context(subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]))
            stack.callback(nginx.kill)
            options = shlex.split(re.search(r"ExecStart=.* serve (.*)", page)[1])
            server = serve(course, "s001", options=options, **launch)
            server.certificate = str(tmp_path / "judge.pem")
            until(lambda: is_open(outer))
            return server

        yield start


def test_a_student_hands_in_under_a_sub_path(proxied, visit, tmp_path):
    server = proxied("/cs1")
    link = server.link_of("s001")
    tab = visit(link, ignore_https_errors=True)
    page = tab.page
    page.fill("[name=password]", PASSWORD)
    page.fill("[name=again]", PASSWORD)
    page.click("button:text('Sign in')")
    page.click("text=Sum of two")
    page.wait_for_selector("#keys")
    page.fill("[name=code]", SUM)
    page.click("button:text('Hand in')")
    page.wait_for_selector("#result .badge:text('accepted')")
    tab.check(axe=False)
    assert {(cookie["path"], cookie["secure"]) for cookie in page.context.cookies()} == {("/cs1/", True)}
    addresses = re.findall(r'(?:href|src|action)="(/[^"]*)', server.teacher.text("") + page.content())
    assert addresses and all(address.startswith("/cs1/") for address in addresses)

    server.stop()
    assert server.stranger().get(link).status_code == 502
    logs = (tmp_path / "access.log").read_text() + (tmp_path / "error.log").read_text()
    assert "/cs1/assets/" in logs and "/link/" not in logs


def test_large_uploads_pass_and_guessers_are_told_apart(proxied):
    server = proxied("")
    student = server.user("s001")
    assert student.result(student.hand_in(f"{SUM}# {'x' * 1_500_000}"))["status"] == "done"

    class FromElsewhere(HTTPAdapter):
        def init_poolmanager(self, *args, **options):
            super().init_poolmanager(*args, source_address=("127.0.0.2", 0), **options)

    guesser = server.stranger()
    guesser.http.mount("https://", FromElsewhere())
    assert [guesser.post("sign-in", key="s001", password="x").status_code for _ in range(6)] == [401] * 5 + [429]
    assert server.stranger().post("sign-in", key="s001", password=PASSWORD).status_code == 303
    assert "a wrong password for s001 from 127.0.0.2" in server.log.read_text()
