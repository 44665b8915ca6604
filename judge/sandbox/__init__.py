"""Runs one command under limits, and reports facts about it. The way in is `runner.Sandbox`.

    judge ── supervisor ── worker ─┬─ program
                                   └─ fork server ── program      (a warm start)

The judge knows the answers and is large, so no program is forked from it. It starts one small worker for each
thread, and sends it jobs and open files over a socket. The worker makes a fresh jail and forks the program, which
confines itself and execs; it watches the program, and ends all that it started. A fork server is a Python interpreter
that was stopped just before it runs a script, and is forked in place of an exec.

The worker ends when its socket closes, so it never outlives the judge. The supervisor only waits for the worker, and
clears up after it if it was killed.
"""
