"""AddressSanitizer and UndefinedBehaviorSanitizer: how to build and run with them, and what their reports mean."""

import re

from msgspec.structs import replace

from judge.engine.memcheck.tool import FAULT_STATUS, REPORT, UNNAMED_FAULT, MemoryFault, MemoryTool, Stack
from judge.model.errors import JudgeError
from judge.model.run import RunOutcome, RunRequest
from judge.model.text import excerpt

_FLAGS = (
    "-fsanitize=address,undefined,float-cast-overflow",
    "-fno-sanitize=nonnull-attribute",  # memcpy(NULL, NULL, 0) harms nobody
    "-fno-sanitize-recover=all",
    "-D_GLIBCXX_ASSERTIONS",  # sees an index beyond a vector's size, though within its capacity
    "-no-pie",  # under wide address randomisation, a program may otherwise land on the sanitizer's own memory
)
# As two shared libraries, GCC's sanitizers would report undefined behaviour on standard error.
_GCC_FLAGS = ("-static-libasan", "-static-libubsan")
_COMMON = f"log_path={REPORT}:exitcode={FAULT_STATUS}:abort_on_error=0:print_stacktrace=1"
_ADDRESS = (
    "detect_leaks=0:detect_stack_use_after_return=1:allocator_may_return_null=1:quarantine_size_mb=64"
    ":handle_segv=2:handle_abort=1:handle_sigill=1:print_legend=0"
)
# What each kind of report means. The first that fits counts, and {used} is "read", "wrote" or "used".
_ADDRESS_FAULTS = {
    "heap-buffer-overflow": "{used} outside a block of memory that it had allocated",
    r"(dynamic-)?stack-buffer-\w+": "{used} outside a local array or variable on the stack",
    "global-buffer-overflow": "{used} outside a global array or variable",
    "heap-use-after-free": "{used} memory after it was freed",
    r"stack-use-after-\w+": "{used} a local variable after its function or block had ended",
    "attempting double-free": "freed the same memory twice (a double free)",
    "attempting free": "freed memory that it had not allocated",
    r"(alloc-dealloc|new-delete-type)-mismatch": (
        "released memory in a way that does not match its allocation (malloc needs free, new needs delete, "
        "new[] needs delete[], and a base class needs a virtual destructor)"
    ),
    r"\w+-param-overlap": "copied between two areas of memory that overlap",
    "negative-size-param": "gave a negative size to a library function",
    "stack-overflow": "ran out of stack, by recursing too deeply or with a huge local array",
    "SEGV on unknown address 0x0{9}": "{used} memory through a null pointer",
    "SEGV|BUS|unknown-crash": "{used} memory through an invalid pointer",
    "FPE": "divided by zero",
    "ILL": "reached code that must never be reached",
}
_UNDEFINED = {
    "signed integer overflow|negation of|division of": "overflowed a signed integer, which is undefined behaviour",
    "division by zero": "divided by zero",
    "index .* out of bounds": "used an index outside an array",
    ".*null pointer": "used a null pointer",
    ".*insufficient space": "used memory outside an array or a block",
    "execution reached the end": "reached the end of a function that must return a value",
    "load of value": "used a value that was never set, or that its type cannot hold",
    "": "did something whose behaviour is undefined",
}
_FRAME = r"(?m)^ +#\d+ 0x\w+ in .*?(/?src/.+?):(\d{1,9})(?::\d+)?$"


class Sanitizers(MemoryTool):
    name = "the compiler's sanitizers"
    install = (
        "Debian and Ubuntu: apt install gcc g++, which bring them; Fedora: dnf install libasan-static libubsan-static"
    )

    def __init__(self, compiler: str) -> None:
        self.flags = _FLAGS if "clang" in compiler else _FLAGS + _GCC_FLAGS

    def request(self, plain: RunRequest) -> RunRequest:
        env = dict(plain.env) | {"ASAN_OPTIONS": f"{_COMMON}:{_ADDRESS}", "UBSAN_OPTIONS": _COMMON}
        return replace(plain, env=tuple(env.items()))

    def fault(self, report: str, outcome: RunOutcome) -> MemoryFault | None:
        lines = [line[:2000] for line in report.split("\n")]
        for number, line in enumerate(lines):
            place, found, detail = line.partition(": runtime error: ")
            if found:
                return _undefined(place, detail, "\n".join(lines[number:]))
            _, found, kind = line.partition("ERROR: AddressSanitizer: ")
            if found and not kind.startswith(("out of memory", "allocator is out", "failed")):
                return _bad_access(kind, "\n".join(lines[number:]))
        if outcome.status == FAULT_STATUS and report:
            raise JudgeError(f"{self.name} failed: {excerpt(report.encode(), 600)}")
        return None


def _undefined(place: str, detail: str, report: str) -> MemoryFault:
    what = next(text for pattern, text in _UNDEFINED.items() if re.match(pattern, detail))
    found = re.match(r"(.*?):(\d{1,9})(?::\d+)?$", place)
    start = ((found[1], int(found[2])),) if found else ()
    detail = detail.removeprefix("signed integer overflow: ")[:200]
    # An address differs from run to run.
    return MemoryFault(what if "0x" in detail else f"{what} ({detail})", start + _stack(report))


def _bad_access(kind: str, report: str) -> MemoryFault:
    first = report.partition("\n\n")[0]
    if kind.startswith("ABRT"):
        return MemoryFault(_abort(first), _stack(first))
    used = "wrote" if "WRITE" in first else "read" if "READ" in first else "used"
    what = next((text for pattern, text in _ADDRESS_FAULTS.items() if re.match(pattern, kind)), UNNAMED_FAULT.what)
    freed = _stack(report.partition("\nfreed by thread")[2])
    made = _stack(report.partition("allocated by thread")[2])
    return MemoryFault(what.format(used=used), _stack(first), freed, made)


def _abort(stack: str) -> str:
    if "__glibcxx_assert_fail" in stack or "__replacement_assert" in stack:
        return "used a container wrongly, as with an index outside it or an element of an empty one"
    if "__cxa_throw" in stack:
        return "threw an exception that nothing caught"
    return "failed an assertion" if "__assert_fail" in stack else "aborted"


def _stack(text: str) -> Stack:
    """The first stack in a part of a report."""
    return tuple((path, int(line)) for path, line in re.findall(_FRAME, text.partition("\n\n")[0]))
