"""The worker's side of warm starts: which scripts have a holder, and asking one for a child."""

from __future__ import annotations

import os
import select
import stat

from .channel import Channel, PeerGoneError, close_all
from .holder import CHANNEL
from .recent import recall
from .rooms import kill
from .start import RSS_UNIT, Process, environment, execute, guards_for, move_to, stack_limit, start_cold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .job import Job, Warmth
    from .rooms import Room, Rooms
    from .start import Ending

_HOOK = os.path.join(os.path.dirname(__file__), "hook")
_PATIENCE = 30.0  # seconds for an interpreter to reach the hook


class WarmProcess(Process):
    warm = True

    def __init__(self, pid: int, holder: Holder) -> None:
        self.pid = pid
        self.fd = holder.channel.fd
        self._holder = holder

    def reap(self, *, wait: bool) -> Ending:
        self._holder.busy = False
        status, cpu, memory = self._holder.receive()
        return status, cpu, memory * RSS_UNIT


class Holder:
    def __init__(self, job: Job, warmth: Warmth, room: Room, script: str, piped: bool) -> None:
        position, imports, _ = warmth
        self.busy = False
        self._room = room
        self.channel, theirs = Channel.pair()
        os.set_inheritable(theirs, True)
        # Python sets up its streams by their kind, before we get to swap them.
        pipe = os.pipe()
        file = os.open(os.devnull, os.O_RDWR)
        stdin, stdout = pipe if piped else (file, file)
        handles = {**room.handles, "stdin": stdin, "stdout": stdout, "stderr": pipe[1], "trouble": file}
        self._env = environment(job, room)
        env = {**self._env, "PYTHONPATH": _HOOK, CHANNEL: str(theirs)}
        guards = {"folder": room.path, "rlimits": [stack_limit(job)]}
        self._process = execute((*job.argv[:position], script), env, guards, handles)
        close_all([theirs])
        try:
            self.channel.send((job.env.get("PYTHONPATH"), imports))
            self.works = bool(select.select([self.channel.fd], [], [], _PATIENCE)[0] and self.channel.receive())
        except PeerGoneError:
            self.works = False
        close_all([*pipe, file])

    def fork(self, job: Job, position: int, room: Room, streams: dict[str, int]) -> Process:
        move_to(self._process.pid, job.cores)
        handles = {**room.handles, **streams}
        folders = {name: value for name, value in environment(job, room).items() if value != self._env[name]}
        request = (guards_for(job, room), list(handles), job.argv[position + 1 :], folders)
        try:
            self.channel.send(request, list(handles.values()))
        except PeerGoneError:
            raise OSError("a held interpreter was killed") from None
        self.busy = True
        return WarmProcess(self.receive(), self)

    def receive(self) -> Any:
        try:
            return self.channel.receive()[0]
        except PeerGoneError:
            raise OSError("a held interpreter was killed") from None

    def close(self) -> None:
        kill(self._process.pid)
        self._process.reap(wait=True)
        self.channel.close()
        self._room.close()


class Holders:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms
        self._seen: dict[object, object] = {}
        self._holders: dict[object, Holder] = {}
        self._reach_hook: dict[object, bool] = {}

    def start(self, job: Job, room: Room, streams: dict[str, int]) -> Process:
        if job.warm:
            holder = self._holder(job, job.warm, stat.S_ISFIFO(os.fstat(streams["stdin"]).st_mode))
            if holder and holder.works and not holder.busy:
                return holder.fork(job, job.warm[0], room, streams)
        return start_cold(job, room, streams)

    def _holder(self, job: Job, warmth: Warmth, piped: bool) -> Holder | None:
        position, _, sight = warmth
        key = (job.argv[: position + 1], tuple(job.env.items()), warmth, job.memory, piped)
        # A holder costs more than a cold start, and many programs run only once.
        if recall(self._seen, key, lambda: job, lambda _: None, 64) is job and not job.repeated:
            return None

        def make(script: str) -> Holder:
            return Holder(job, warmth, self._rooms.open_for_holder(job, sight), script, piped)

        # An interpreter that missed the hook would run the script unconfined, so it first gets an empty one.
        interpreter = job.argv[:position], tuple(item for item in job.env.items() if item[0] != "PYTHONPATH")
        if interpreter not in self._reach_hook:
            trial = make(os.devnull)
            self._reach_hook[interpreter] = trial.works
            trial.close()
        if not self._reach_hook[interpreter]:
            return None
        return recall(self._holders, key, lambda: make(job.argv[position]), Holder.close)
