"""Keeps the limits that the judge was started under, as by `ulimit`, from deciding a verdict.

Soft limits are raised. Hard ones cannot be, so a run that one of them may have spoilt is our failure.
"""

from __future__ import annotations

import errno
import os
import resource
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .protocol import SandboxJob

OPEN_FILES = 512  # for one program
_FLAGS = {
    resource.RLIMIT_AS: ("-v", "virtual memory"),
    resource.RLIMIT_DATA: ("-d", "the data segment"),
    resource.RLIMIT_FSIZE: ("-f", "the size of files"),
    resource.RLIMIT_CPU: ("-t", "CPU time"),
    resource.RLIMIT_NPROC: ("-u", "processes"),
    resource.RLIMIT_NOFILE: ("-n", "open files"),
    resource.RLIMIT_STACK: ("-s", "the stack"),
}
_ADDRESS_SPACE = (resource.RLIMIT_AS, resource.RLIMIT_DATA)
_RESERVED_PER_USED = 3  # an array that grows holds its old block and one of twice the size
_AMPLE_ADDRESS_SPACE = 16 * 2**30  # Java, Node and threads reserve far more than they use
_AMPLE_FILES = _AMPLE_PROCESSES = 1024
_CPU_ACCURACY = 0.7  # the kernel may enforce its limit this early
# How programs end when they touch memory that they did not get: SIGBUS, SIGSEGV, and Pascal's run-time errors.
_FAULTS = (-7, -11, 202, 203, 216, 217)
_NO_STACK = (b"overflowed its stack", b"segmentation fault")
_NO_MEMORY = (b"memory", b"alloc", b"reserve", b"failed to map", b"heap", b"thread", b"temporarily unavailable")
_NO_THREAD = (b"new thread", b"native thread", b"thread_create", b"temporarily unavailable")


def raise_soft_limits() -> None:
    """Frees this process and its future children. The stack is left, since each program is given its own."""
    for kind in _FLAGS.keys() - {resource.RLIMIT_STACK}:
        soft, hard = resource.getrlimit(kind)
        if kind != resource.RLIMIT_NOFILE or _hard(kind) < _AMPLE_FILES:
            soft = hard
        elif 0 <= soft < _AMPLE_FILES:
            soft = _AMPLE_FILES
        try:
            resource.setrlimit(kind, (soft, hard))
        except (OSError, ValueError):
            pass  # macOS refuses some


def explain(kind: int) -> str:
    flag, what = _FLAGS[kind]
    return (
        f"the judge was started under a limit on {what} that is too low for this run; "
        f"start it from a shell or service without `ulimit {flag}`, or with a higher one"
    )


def too_low_to_start(job: SandboxJob) -> int | None:
    """The limit under which a submission could not use its memory. It might notice, and only give a wrong answer."""
    for kind in _ADDRESS_SPACE:
        if job.submission and _hard(kind) < job.memory * _RESERVED_PER_USED:
            return kind
    return None


def caps_files(job: SandboxJob) -> bool:
    return _hard(resource.RLIMIT_FSIZE) < job.space


def cut_a_file(size: int) -> bool:
    return size >= _hard(resource.RLIMIT_FSIZE)


def behind_failure(job: SandboxJob, status: int, cpu: float, stderr: bytes) -> int | None:
    """The limit that may be why a program failed: one that is low, and whose usual signs the failure has."""
    stderr = stderr.lower()

    def said(*phrases: bytes) -> bool:
        return any(phrase in stderr for phrase in phrases)

    faulted = status in _FAULTS
    if caps_files(job) and (status == -25 or said(b"file too large", b"file size limit")):  # SIGXFSZ
        return resource.RLIMIT_FSIZE
    if cpu >= _hard(resource.RLIMIT_CPU) * _CPU_ACCURACY:
        return resource.RLIMIT_CPU
    if _hard(resource.RLIMIT_NOFILE) < OPEN_FILES and (faulted or said(b"too many open files", b"error 24")):
        return resource.RLIMIT_NOFILE
    if _hard(resource.RLIMIT_NPROC) < _AMPLE_PROCESSES and said(*_NO_THREAD):
        return resource.RLIMIT_NPROC
    for kind in _ADDRESS_SPACE:
        if _hard(kind) < _AMPLE_ADDRESS_SPACE and (faulted or status < 0 or said(*_NO_MEMORY)):
            return kind
    # macOS has a hard limit on the stack that nobody can raise.
    if sys.platform == "linux" and _hard(resource.RLIMIT_STACK) < job.memory and (faulted or said(*_NO_STACK)):
        return resource.RLIMIT_STACK
    return None


def behind_error(reason: str) -> int | None:
    """The limit that may be why a call of our own failed."""
    suspects = {
        errno.EFBIG: (resource.RLIMIT_FSIZE,),
        errno.EMFILE: (resource.RLIMIT_NOFILE,),
        errno.EAGAIN: (resource.RLIMIT_NPROC,),
        errno.ENOMEM: _ADDRESS_SPACE,
    }
    for number, kinds in suspects.items():
        for kind in kinds:
            if os.strerror(number) in reason and _hard(kind) < float("inf"):
                return kind
    return None


def _hard(kind: int) -> float:
    hard = resource.getrlimit(kind)[1]
    return float("inf") if hard == resource.RLIM_INFINITY else hard
