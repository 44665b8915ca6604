"""The filter, run through a small BPF interpreter. This is all the testing that AArch64 gets."""

import errno
import re
import struct
import subprocess

import pytest

from judge.sandbox.worker import seccomp
from judge.sandbox.worker.protocol import OWN_PID
from judge.sandbox.worker.seccomp import ALLOWED, METADATA, OTHERS

NUMBERS = ALLOWED | METADATA | OTHERS
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
ALLOW = "allow"


def decide(program, arch, number, *arguments):
    data = struct.pack("<II7Q", number, arch, 0, *arguments, *[0] * (6 - len(arguments)))
    steps, position, value = list(struct.iter_unpack("<HBBI", program)), 0, 0
    while True:
        code, yes, no, constant = steps[position]
        position += 1
        if code == 0x06:
            return ALLOW if constant == 0x7FFF0000 else constant - 0x50000
        if code in (0x20, 0x54):
            value = struct.unpack_from("<I", data, constant)[0] if code == 0x20 else value & constant
        else:
            position += yes if {0x15: value == constant, 0x35: value >= constant}[code] else no


@pytest.mark.needs("gcc")
@pytest.mark.parametrize(("column", "header"), [(0, "asm/unistd_64.h"), (1, "asm-generic/unistd.h")])
def test_the_numbers_are_the_kernels(column, header):
    wants = [f"-D__ARCH_WANT_{name}" for name in ("RENAMEAT", "NEW_STAT", "SET_GET_RLIMIT")]  # as AArch64 does
    done = subprocess.run(["gcc", "-E", "-dM", *wants, "-include", header, "-"], input=b"", capture_output=True)
    if done.returncode:
        pytest.skip(f"{header} is not installed")
    macros = dict(re.findall(r"#define (\w+) (\w+)", done.stdout.decode()))
    values = {name: macros.get(f"__NR_{name}") for name in NUMBERS}
    kernels = {name: value and int(macros.get(value, value)) for name, value in values.items()}
    assert {name: numbers[column] for name, numbers in NUMBERS.items()} == kernels


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("submission", [True, False])
@pytest.mark.parametrize("own_mounts", [True, False])
def test_only_listed_calls_pass(machine, submission, own_mounts):
    column, arch = MACHINES[machine]
    program = seccomp.program(submission=submission, own_mounts=own_mounts, own_signals=own_mounts, machine=machine)
    names = {numbers[column]: name for name, numbers in NUMBERS.items() if name != "pivot_root"}
    for number in [*range(600), 0x40000000, 0x40000039, 2**32 - 1]:
        if names.get(number) in ALLOWED or number not in names:
            assert decide(program, arch, number) == (ALLOW if number in names else errno.ENOSYS), number
    assert decide(program, 0x40000003, 3) == errno.ENOSYS  # a 32-bit call


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize(
    ("call", "arguments", "expected"),
    [
        ("clone", [0x3D0F00], ALLOW),
        ("clone", [0x1200011], errno.EPERM),
        ("clone", [0x3D0F00 | 0x10000000], errno.EPERM),
        ("kill", [OWN_PID], ALLOW),
        ("kill", [4242], errno.EPERM),
        ("kill", [2**64 - 1], errno.EPERM),
        ("tgkill", [4242], errno.EPERM),
        ("prlimit64", [0], ALLOW),
        ("prlimit64", [4242], errno.EPERM),
        ("openat", [0, 0, 0o1101], ALLOW),
        ("openat", [0, 0, 0o1000], errno.EACCES),
        ("ioctl", [0, 0x5401], ALLOW),
        ("ioctl", [0, 0x5412 | 1 << 32], errno.ENOTTY),
        ("fcntl", [0, 1024], errno.EINVAL),
        ("prctl", [1], errno.EINVAL),
        ("socket", [2, 1], errno.EACCES),
        ("socketpair", [1, 0x80001], ALLOW),
        ("socketpair", [1, 2], errno.EPERM),
        ("fchmodat", [], errno.EPERM),
        ("setsid", [], errno.EPERM),
    ],
)
def test_a_submissions_rules_at_the_landlock_level(machine, call, arguments, expected):
    column, arch = MACHINES[machine]
    program = seccomp.program(submission=True, own_mounts=False, own_signals=False, machine=machine)
    assert decide(program, arch, NUMBERS[call][column], *arguments) == expected
