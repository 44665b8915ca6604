"""What the judge tells a worker about one program. It travels as the dictionary of its fields."""

from __future__ import annotations

MAX_TASKS = 256  # threads and processes of one program together
OWN_PID = 0x7EEDBEEF  # in a system-call filter; a child puts its pid in place of this
DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")


class Job:
    argv: tuple[str, ...]
    env: dict[str, str]
    submission: bool  # gets threads but no processes
    cpu: float
    wall: float
    memory: int
    output: int
    space: int  # what the work folder may hold
    stderr_kept: int
    sight: Sight
    has_files: bool  # the judge fills the work folder, or takes files from it
    warm: Warmth | None
    repeated: bool
    cores: tuple[int, ...]  # those that the asking thread may use; none where the system cannot say

    def __init__(self, **fields: object) -> None:
        self.__dict__ = fields


TYPE_CHECKING = False
if TYPE_CHECKING:
    # Real paths, parents first, each with whether it is shown or hidden and its inode; then (link, target) pairs.
    Sight = tuple[tuple[tuple[str, bool, int], ...], tuple[tuple[str, str], ...]]
    # The script's place in argv, the modules to import ahead, and what the holder sees.
    Warmth = tuple[int, tuple[str, ...], Sight]
