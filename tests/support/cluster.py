"""A real scheduler and real worker processes on loopback, each worker with a cache of its own."""

import json
import subprocess
import sys

import pytest

from tests.support.classroom import wait_until


class Cluster:
    def __init__(self, folder, env, protocol="tcp"):
        self.folder, self.processes = folder, []
        self.env = {key: value for key, value in env.items() if not key.startswith("JUDGE_")}
        local = ("--host", "127.0.0.1", "--protocol", protocol, "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        self.local = local
        self.start_scheduler()

    def start_scheduler(self, port=0):
        file = self.folder / f"scheduler-{len(self.processes)}.json"
        self.scheduler = self._start("scheduler", *self.local, "--port", port, "--scheduler-file", file)
        self.address = json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]

    def _start(self, *args, env=None):
        with (self.folder / f"dask-{len(self.processes)}.log").open("w") as log:
            command = [sys.executable, "-m", "dask", *map(str, args)]
            process = subprocess.Popen(command, env=self.env | (env or {}), cwd=self.folder, stdout=log, stderr=log)
        self.processes.append(process)
        return process

    def workers(self, *settings):
        """Starts a worker for each dictionary of environment variables, and waits until all have joined."""
        first = len(self.processes)
        for number, env in enumerate(settings, first):
            options = ("--nthreads", 1, "--no-nanny", "--local-directory", self.folder, *self.local)
            self._start("worker", self.address, *options, env={"JUDGE_CACHE_DIR": str(self.cache(number))} | env)
        logs = [self.folder / f"dask-{number}.log" for number in range(first, len(self.processes))]
        wait_until(lambda: all("Registered to" in log.read_text() for log in logs))
        return self.processes[first:]

    def cache(self, number):
        return self.folder / f"worker-{number}"

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture
def start_cluster(tmp_path, judge):
    pytest.importorskip("distributed", reason="the extra `cluster` is not installed")
    clusters = []

    def start(**options):
        folder = tmp_path / f"cluster-{len(clusters)}"
        folder.mkdir()
        clusters.append(Cluster(folder, judge.env, **options))
        return clusters[-1]

    yield start
    for cluster in clusters:
        cluster.stop()
