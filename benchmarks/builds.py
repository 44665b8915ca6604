"""What the tuning of builds saves: the processor time of a tuned step, as a share of the plain one's.

Run it with `python benchmarks/builds.py`. Both forms run in the sandbox, in turn, and the median ratio is shown.
"""

import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from judge.languages.building.builder import Builder
from judge.languages.catalog import Catalog
from judge.model.program import Program, SourceFile
from judge.model.run import Dialogue, Isolation, Profile, RunOutcome, RunRequest
from judge.sandbox.runner import Sandbox

ROUNDS = 7
CPP = "#include <bits/stdc++.h>\nint main() { std::vector<int> v{3, 2}; std::cout << v[0] + v[1]; }"
JAVA = "class Main { public static void main(String[] a) { System.out.println(java.util.List.of(2, 3)); } }"


class Recorder:
    """A runner that remembers the last build request."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.last: RunRequest | None = None

    @property
    def isolation(self) -> Isolation:
        return self.sandbox.isolation

    def run(self, request: RunRequest) -> RunOutcome:
        self.last = request
        return self.sandbox.run(request)

    def interact(self, submission: RunRequest, interactor: RunRequest) -> Dialogue:
        return self.sandbox.interact(submission, interactor)


def without(unwanted: Callable[[str], bool]) -> Callable[[RunRequest], RunRequest]:
    return lambda request: replace(request, argv=tuple(word for word in request.argv if not unwanted(word)))


STEPS = {
    "g++ with bits/stdc++.h": ("cpp", "a.cpp", CPP, without(lambda word: word == "-isystem" or "builds-" in word)),
    "javac": ("java", "a.java", JAVA, without(lambda word: word.startswith("-J-XX") and "PerfData" not in word)),
    "Python's syntax check": ("python", "a.py", "print(2 + 3)", lambda request: replace(request, warm=False)),
}


def seconds(sandbox: Sandbox, request: RunRequest) -> float:
    outcome = sandbox.run(request)
    if not outcome.ok:
        sys.exit(f"a build failed: {outcome.stderr.decode(errors='replace')}")
    return outcome.cpu_seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Sandbox(scratch=Path(folder, "scratch")) as sandbox:
        recorder = Recorder(sandbox)
        builder = Builder(Catalog.load(None), recorder, Path(folder), os.environ["PATH"])
        for step, (language, name, source, untune) in STEPS.items():
            builder.build(Program(language, (SourceFile(name, source.encode()),)), Profile.TRUSTED)
            tuned = recorder.last
            assert tuned is not None
            pairs = [(seconds(sandbox, untune(tuned)), seconds(sandbox, tuned)) for _ in range(ROUNDS)]
            plain_ms, tuned_ms = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
            ratio = statistics.median(after / before for before, after in pairs)
            print(f"{step:24} plain {plain_ms:6.0f} ms   tuned {tuned_ms:6.0f} ms   ratio {ratio:.2f}")


if __name__ == "__main__":
    main()
