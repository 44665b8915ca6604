"""A PostgreSQL of the test's own, in a temporary folder and on a free port of loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support.server import free_port, until

PASSWORD = "se@cret/of the database"


class Postgres:
    def __init__(self, programs, folder):
        self.programs, self.folder, self.port = programs, folder, free_port()
        self.owner = {"user": "postgres", "cwd": folder} if os.geteuid() == 0 else {}  # it refuses to run as root
        if self.owner:
            shutil.chown(folder, "postgres")
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        options = ["-U", "judge", "-A", "scram-sha-256", "--pwfile", folder / "password", "-E", "UTF8", "--no-locale"]
        make = [programs / "initdb", folder / "data", "--no-sync", *options]
        subprocess.run(make, check=True, stdout=subprocess.DEVNULL, **self.owner)

    def start(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        command = [self.programs / "postgres", "-D", self.folder / "data", *options]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self.owner)
        ready = [self.programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        until(lambda: subprocess.call(ready) == 0)

    def crash(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(60)

    def url(self, name):
        return f"postgresql://judge:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{name}"

    def create(self, name, options=""):
        """Returns the URL of a new database."""
        self.run("postgres", f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def run(self, name, statement):
        import psycopg

        with psycopg.connect(self.url(name), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None


@pytest.fixture(scope="module")
def postgres():
    pytest.importorskip("psycopg", reason="the extra `postgres` is not installed")
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory(prefix="judge-postgres-") as folder:
        server = Postgres(Path(initdb).resolve().parent, Path(folder))
        server.start()
        yield server
        server.crash()
