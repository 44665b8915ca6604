"""A real `judge serve` on a free port of loopback, and people who use it.

server = serve(course, "s001", "s002")       # the fixture; these students are on the roster
student, teacher = server.user("s001"), server.teacher
number = student.hand_in(SUM)                # through the API
student.result(number)["verdict"]
teacher.post("staff/…", reason="…")          # a form, with its CSRF token
tab = student.browse(visit, "problems/sum")  # Chromium, signed in
"""

import csv
import io
import re
import signal
import socket
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import cached_property

import pytest
import requests

PASSWORD = "correct horse battery"
WRONG = "a, b = map(int, input().split())\nprint(a + b if a < 30 else 0)\n"  # passes the sample alone


def in_days(days):
    """A time for course.yaml, with the zone UTC."""
    return f"{datetime.now(UTC) + timedelta(days=days):%Y-%m-%d %H:%M:%S}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=120):
    """Waits for a true value, and returns it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class User:
    """A browser without JavaScript, which follows no redirect. Until it has opened a link, it is a stranger's."""

    def __init__(self, server):
        self.server = server
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.verify = server.certificate

    def get(self, path, **options):
        return self.http.get(self.server.address(path), allow_redirects=False, timeout=60, **options)

    def post(self, path, /, files=None, headers=None, **fields):
        fields = {"csrfmiddlewaretoken": self._csrf(), **fields}
        if self.server.url.startswith("https:"):  # there a form must say where it comes from, as a browser's does
            headers = {"Origin": self.server.address("/").rstrip("/"), **(headers or {})}
        address = self.server.address(path)
        return self.http.post(address, fields, files=files, headers=headers, allow_redirects=False, timeout=60)

    def text(self, path):
        response = self.get(path)
        assert response.status_code == 200, response.text
        return response.text

    def open_link(self, link):
        response = self.post(link, password=PASSWORD, again=PASSWORD)
        assert response.status_code == 303, response.text
        return self

    @cached_property
    def token(self):
        return re.search(r"cj_[\w-]+", self.post("account/tokens").text)[0]

    def api(self, method, path, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        return self.http.request(method, self.server.address(f"api/{path}"), headers=headers, timeout=60, **options)

    def send(self, source, problem="sum", name="sum.py", **options):
        return self.api("POST", "submissions", data={"problem": problem}, files={"file": (name, source)}, **options)

    def hand_in(self, *args, **options):
        response = self.send(*args, **options)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def submission(self, number):
        response = self.api("GET", f"submissions/{number}")
        assert response.status_code == 200, response.text
        return response.json()

    def result(self, number, *, final=False):
        """With `final`, it also waits for the counterexample."""

        def judged():
            answer = self.submission(number)
            return answer if (answer["is_final"] if final else answer["status"] == "done") else None

        return until(judged)

    def grades(self, assignment):
        """The rows of grades.csv, by id."""
        response = self.api("GET", f"assignments/{assignment}/grades.csv")
        assert response.status_code == 200, response.text
        return {row["id"]: row for row in csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")))}

    def browse(self, visit, path="", **options):
        cookies = [{"name": cookie.name, "value": cookie.value, "url": self.server.url} for cookie in self.http.cookies]
        return visit(self.server.address(path), storage_state={"cookies": cookies, "origins": []}, **options)

    def _csrf(self):
        if not any(cookie.name.startswith("csrftoken") for cookie in self.http.cookies):
            self.get("sign-in")
        return next(cookie.value for cookie in self.http.cookies if cookie.name.startswith("csrftoken"))


class Server:
    def __init__(self, judge, course, students, options):
        self.judge = judge
        self.course = course
        self.data = course.root / ".judge-server"
        self.log = judge.folder / f"server-{id(self)}.log"
        self.options = list(options)
        self.port = 0
        self.certificate = True  # or the file of a proxy's own
        self.printed = ""
        self.process = None
        self._users = {}
        if students:
            rows = "".join(f"{key},Student {key},{key}@example.edu\n" for key in students)
            self.options += ["--roster", course.write(judge.folder / "roster.csv", f"id,name,email\n{rows}")]

    def start(self, **options):
        """A later start takes the same port, so that people stay signed in."""
        arguments = ["-C", self.course.root, "serve", "--port", self.port, *self.options]
        with self.log.open("a") as log:
            self.process = self.judge.start(*arguments, stdout=log, stderr=log, **options)
        starts = self.printed.count("Serving ")

        def has_started():
            assert self.process.poll() is None, self.log.read_text()
            self.printed = self.log.read_text()
            return self.printed.count("Serving ") > starts

        until(has_started)
        self.url = re.findall(r"Serving .* at (\S+)", self.printed)[-1]
        self.port = self.port or int(re.search(r":(\d+)", self.url)[1])
        return self

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()

    def address(self, path):
        if path.startswith("http"):
            return path
        return re.match(r"\w+://[^/]+", self.url)[0] + path if path.startswith("/") else self.url + path

    def stranger(self):
        return User(self)

    @cached_property
    def teacher(self):
        return User(self).open_link(re.search(r"as the teacher: (\S+)", self.printed)[1])

    @cached_property
    def assistant(self):
        return User(self).open_link(self.account("a001", "--assistant"))

    def user(self, key):
        """A student of the roster, signed in."""
        if key not in self._users:
            self._users[key] = User(self).open_link(self.link_of(key))
        return self._users[key]

    def link_of(self, key):
        with (self.data / "links.csv").open(encoding="utf-8-sig") as sheet:
            return next(row["link"] for row in csv.DictReader(sheet) if row["id"] == key)

    def account(self, *args):
        """The last line of `judge account`."""
        return self.judge("-C", self.course.root, "account", *args, status=0).stdout.splitlines()[-1]


@pytest.fixture
def serve(judge):
    """Starts servers. At the end none may have logged a fault of its own."""
    with ExitStack() as stack:

        def end(server):
            if server.process:
                server.stop(signal.SIGKILL)
                assert "\nTraceback" not in server.log.read_text(), server.log.read_text()

        def start(course, *students, options=(), **launch):
            server = Server(judge, course, students, options)
            stack.callback(end, server)
            return server.start(**launch)

        yield start
