"""Checks that each generator gives the same test again, and that its seed matters."""

from collections.abc import Callable

from judge.authoring.verify.findings import Finding, Level, or_passed
from judge.engine.parallel import as_finished, cores
from judge.files.cache import content_hash
from judge.model.problem import Problem
from judge.model.suite import Suite
from judge.model.text import counted
from judge.testgen.programs import ProblemPrograms, ProgramFailure
from judge.testgen.seeds import seed_for

_REPEATED = 3  # tests of each command that are made again
_OTHER_SEEDS = 20  # enough that a generator with two possible outputs shows both


def commands(problem: Problem) -> dict[str, int]:
    """Each `generate` command, with the most tests that it is asked for."""
    sources = sorted((source for group in problem.groups for source in group.tests), key=lambda s: s.count)
    return {source.generate: source.count for source in sources if source.generate}


def check_generators(programs: ProblemPrograms, suite: Suite, secret: Callable[[], bytes]) -> list[Finding]:
    counts = commands(programs.problem)
    if not counts:
        return []
    made = {text: {test.input for test in suite.tests if test.origin == text} for text in counts}

    def output(text: str, key: bytes, repeat: int) -> str:
        return content_hash(
            programs.generate(programs.generator(text, seed_for(key, programs.problem.name, text, repeat)))
        )

    def repeats(text: str) -> bool:
        key = secret() if "{seed}" in text else b""
        return all(output(text, key, repeat) in made[text] for repeat in range(min(counts[text], _REPEATED)))

    def varies(text: str) -> bool:
        try:
            return len(made[text]) > 1 or any(output(text, b"", n) not in made[text] for n in range(_OTHER_SEEDS))
        except ProgramFailure as error:
            raise ProgramFailure(f"under another secret, {error}") from None

    steady = dict(as_finished(repeats, counts, cores()))
    varied = dict(as_finished(varies, [text for text in counts if steady[text] and "{seed}" in text], cores()))
    responsive = {programs.command("generator", text).label for text in varied if varied[text]}
    findings = []
    for text, count in counts.items():
        if not steady[text]:
            fix = "draw every choice from {seed}, never from the clock or an unseeded random source"
            findings.append(Finding(Level.ERROR, f"{text} does not repeat: a second run gave another input; {fix}"))
        elif "{seed}" not in text and count > 1:
            findings.append(Finding(Level.ERROR, f"{text} is given no seed, so its tests are duplicates; add {{seed}}"))
        elif not varied.get(text, True):
            # Some arguments leave a sound generator no choice.
            sound = count == 1 and programs.command("generator", text).label in responsive
            words = f"{text} ignores its seed: {_OTHER_SEEDS} other seeds gave the same input"
            findings.append(Finding(Level.WARNING if sound else Level.ERROR, f"{words}; use the seed, or drop it"))
    return or_passed(findings, f"generators repeat and depend on their seeds ({counted(len(counts), 'command')})")
