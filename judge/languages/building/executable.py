"""A built program: how to ask the sandbox to run it, and how to read its error text."""

import os
import re
import signal
from collections.abc import Iterable, Sequence

from msgspec import Struct

from judge.languages.building.store import CachedBuild
from judge.languages.language import Language, Values, command, fill
from judge.model.guess import Guess
from judge.model.run import Exceeded, Limits, Profile, RunOutcome, RunRequest
from judge.model.units import KIB, MIB

RUNTIME_MIB = 52  # what the JVM or Node holds beside its heap, once its compilers have been at work
Renames = tuple[tuple[str, str], ...]


class Executable(Struct, frozen=True, kw_only=True):
    language: Language
    profile: Profile
    values: Values  # for the placeholders that do not depend on the limits
    env: tuple[tuple[str, str], ...]
    readable: tuple[str, ...]
    data: tuple[tuple[str, bytes], ...]  # files that the program expects in its work folder
    renames: Renames  # our paths, and what to show in their place
    warm: bool
    builds: tuple[CachedBuild, ...]  # what it runs from, which stays in the cache while this object lives
    notes: tuple[str, ...] = ()  # the build's repairs and the compiler's warnings, in words for the student
    guesses: tuple[Guess, ...] = ()
    static_bytes: int = 0  # the largest block of variables that it declares
    too_large: bool = False  # its variables fit in no memory, so a command that fails stands in for it

    def request(
        self,
        limits: Limits,
        *,
        stdin: bytes = b"",
        args: Sequence[str] = (),
        files: Iterable[tuple[str, bytes]] = (),
        collect: Iterable[str] = (),
    ) -> RunRequest:
        values = {**self.values, **memory_values(limits.memory)}
        collect = tuple(collect)
        data = {name: content for name, content in self.data if name not in collect}
        return RunRequest(
            argv=("/bin/false",) if self.too_large else (*command(self.language.run, values), *args),
            profile=self.profile,
            limits=limits,
            stdin=stdin,
            env=tuple((name, fill(value, values)) for name, value in self.env),
            readable=self.readable,
            files=tuple((data | dict(files)).items()),
            collect=collect,
            warm=self.warm,
        )

    def ran_out_of_memory(self, outcome: RunOutcome) -> bool:
        """Whether the run lacked memory. Also true where the runtime gave up by itself, unseen by the sandbox."""
        if outcome.exceeded is not None:
            return outcome.exceeded is Exceeded.MEMORY
        if self.too_large:
            return True
        failed = outcome.status != 0 or self.lost_a_thread(outcome)
        return failed and _stderr_matches(self.language.out_of_memory, outcome)

    def crashed_on_its_size(self, outcome: RunOutcome, limits: Limits) -> bool:
        """Whether it crashed with more variables than the limit holds, which is how the kernel refuses them."""
        return outcome.status == -signal.SIGSEGV and self.static_bytes > limits.memory

    def lost_a_thread(self, outcome: RunOutcome) -> bool:
        return _stderr_matches(self.language.thread_failure, outcome)

    def tidy(self, text: bytes) -> bytes:
        """Replaces our paths in error text with the student's own file names."""
        return rename(text, self.renames)


def _stderr_matches(pattern: str, outcome: RunOutcome) -> bool:
    return bool(pattern and outcome.stderr and re.search(pattern.encode(), outcome.stderr, re.MULTILINE))


def rename(text: bytes, renames: Renames) -> bytes:
    """Replace in one pass, the longest match first, so that a student's own name is never replaced again."""
    table = {os.fsencode(ours): shown.encode() for ours, shown in renames}
    if os.sep != "/":  # a tool on Windows may write either
        table |= {ours.replace(b"/", os.sep.encode()): shown for ours, shown in table.items()}
    present = sorted((ours for ours in table if ours in text), key=len, reverse=True)
    if not present:
        return text
    pattern = b"|".join(map(re.escape, present))
    return re.sub(pattern, lambda match: table[match[0]], text)


def memory_values(limit: int) -> dict[str, str]:
    """Sizes for a runtime, chosen so that it collects its garbage before the process outgrows the limit."""
    heap = max(limit // MIB - RUNTIME_MIB, limit // MIB // 4, 8)
    # The JVM refuses a stack above 1 GiB, and Node must notice the end of its stack before the kernel does.
    stack = min(max(limit - MIB, MIB), 1024 * MIB)
    sizes = {
        "heap_mib": heap,
        "start_heap_mib": min(heap // 2, 256),  # the machine may have less memory than a generous limit
        "young_mib": min(max(heap // 10, 2), 64),
        "stack_kib": stack // KIB,
        "stack_bytes": stack,
    }
    return {name: str(size) for name, size in sizes.items()}
