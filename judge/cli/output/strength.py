"""What `judge mutate` found, as text and as JSON. Outside scripts read the keys: never rename or drop one."""

from click import style

from judge.authoring.mutate.trial import PATIENCE, Strength, Survivor
from judge.cli.output.stress import quoted, whole
from judge.cli.output.terminal import badge
from judge.model.text import counted, visible

_COLOURS = {"+": "green", "-": "red"}


def strength_json(strength: Strength) -> dict[str, object]:
    return {
        "mutants": strength.mutants,
        "killed": strength.killed,
        "timed_out": strength.timed_out,
        "survivors": [
            {"diff": survivor.diff, "input": whole(survivor.failure.data) if survivor.failure else None}
            for survivor in strength.survivors
        ],
    }


def strength_text(strength: Strength) -> str:
    """The holes come last, where the eye ends up."""
    parts = [_survivor(survivor) for survivor in sorted(strength.survivors, key=lambda s: s.failure is not None)]
    lines = [f"{counted(strength.mutants, 'mutant')} of {visible(', '.join(strength.originals))}"]
    if strength.possible > strength.mutants:
        lines[0] += f" (a fixed sample of {strength.possible:,}; --most tries more)"
    slow = f", {strength.timed_out} of them for taking over {PATIENCE} times as long" if strength.timed_out else ""
    lines.append(f"{strength.killed} killed{slow}; {len(strength.survivors)} survived")
    if holes := len(strength.holes):
        lines.append(
            style(f"The tests have holes: {counted(holes, 'survivor')} shown to be wrong.", fg="red", bold=True)
        )
    else:
        lines.append(style("No hole found in the tests.", fg="green", bold=True))
    return "\n\n".join([*parts, "\n".join(lines)])


def _survivor(survivor: Survivor) -> str:
    header, _, *changes = survivor.diff.removesuffix("\n").split("\n")
    lines = [style(visible(header), bold=True)]
    lines += [style(visible(line, keep="\t"), fg=_COLOURS.get(line[:1])) for line in changes]
    if failure := survivor.failure:
        lines += [f"passes every hidden test, but gets {badge(failure.verdict)} on this input:", quoted(failure.data)]
    else:
        lines.append(f"no difference found on {counted(survivor.tried, 'fresh input')}")
    return "\n".join(lines)
