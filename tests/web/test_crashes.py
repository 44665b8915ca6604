"""No acknowledged submission is lost or counted twice, wherever the server is killed."""

import itertools
import random
import signal
import sqlite3
import threading
import time
from contextlib import closing, suppress

import requests

from tests.support.command import SUM
from tests.support.server import until

ROUNDS = 20
STUDENTS = ("s001", "s002", "s003")


def rush(student, keys, acknowledged):
    """Hands in until the server is gone. The request that was cut off is sent again in the next round."""
    with suppress(requests.RequestException):
        while True:
            response = student.send(f"{SUM}# {keys[-1]}\n", headers={"Idempotency-Key": keys[-1]})
            assert response.status_code in (202, 429)
            if response.ok:
                acknowledged[keys[-1]] = response.json()["id"]
                keys.append(f"{keys[0]} {len(keys)}")
            time.sleep(0.1)


def test_kill_9_during_a_rush(serve, course):
    course.spec("groups: [{name: all, points: 10, tests: [{input: '1 1'}]}]")
    server = serve(course, *STUDENTS)
    students = [server.user(key) for key in STUDENTS]
    assert all(student.token for student in students)
    keys, acknowledged, chance = [[key] for key in STUDENTS], {}, random.Random(1)
    for _ in range(ROUNDS):
        before = len(acknowledged)
        threads = [
            threading.Thread(target=rush, args=[*pair, acknowledged]) for pair in zip(students, keys, strict=True)
        ]
        for thread in threads:
            thread.start()
        until(lambda before=before: len(acknowledged) > before)
        time.sleep(chance.uniform(0, 0.4))
        server.stop(signal.SIGKILL)
        for thread in threads:
            thread.join()
        server.start()

    for student, own in zip(students, keys, strict=True):
        acknowledged[own[-1]] = student.hand_in(f"{SUM}# {own[-1]}\n", headers={"Idempotency-Key": own[-1]})
        assert {student.result(acknowledged[key])["score"] for key in own} == {10}
    with closing(sqlite3.connect(server.data / "judge.sqlite3")) as database:
        stored = [number for (number,) in database.execute("select attempt_id from web_result")]
        assert database.execute("select count(*) from web_attempt").fetchone() == (len(stored),)
        assert database.execute("select count(*) from web_job").fetchone() == (0,)
    assert sorted(stored) == sorted(acknowledged[key] for key in itertools.chain(*keys))
