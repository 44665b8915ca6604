"""The comparison modes of problem.yaml, but for `checker`, which needs a program."""

from judge.compare import lines, words
from judge.model.problem import Spec
from judge.model.report import Ruling, Verdict

ACCEPTED = Ruling(Verdict.AC)


def compare(expected: bytes, output: bytes, spec: Spec) -> Ruling:
    if spec.ignore_case:
        expected, output = expected.lower(), output.lower()
    if expected == output:
        return ACCEPTED
    match spec.compare:
        case "exact":
            return _exact(expected, output)
        case "lines":
            difference = lines.in_order(expected, output)
        case "unordered":
            difference = lines.in_any_order(expected, output)
        case "tokens":
            difference = words.in_order(expected, output)
        case "float":
            difference = words.in_order(expected, output, words.Tolerance.of(spec))
        case "checker":
            raise ValueError("a checker program has to judge this output")
    return Ruling(Verdict.WA, difference) if difference else ACCEPTED


def _exact(expected: bytes, output: bytes) -> Ruling:
    difference = lines.first_difference(expected, output)
    if words.differ_in_white_space_alone(expected, output):
        return Ruling(Verdict.PE, f"only white space differs; {difference}")
    return Ruling(Verdict.WA, difference)
