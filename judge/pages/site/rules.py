"""What a problem's spec means for a student, in plain words. Backticks mark code."""

from decimal import Decimal

from judge.compare.prompts import SIGNS
from judge.languages.catalog import Catalog
from judge.model.problem import SAMPLE, Group, Kind, Problem
from judge.model.units import show_seconds

_LINE_ENDS = "Spaces at the end of a line and blank lines at the end of the output do not matter."
_WORDS = "It does not matter how many spaces or line breaks stand between them."
# For each mode: its name among the limits, and what it accepts.
_COMPARISONS = {
    "exact": (
        "Exact match",
        "Your output must match the expected output exactly, character for character. "
        "Every space and line break counts, and so does the line break at the end.",
    ),
    "unordered": (
        "Lines, any order",
        f"Your output must have the expected lines, in any order, each as many times as expected. {_LINE_ENDS}",
    ),
    "lines": ("Line by line", f"Your output must have the expected lines, in the same order. {_LINE_ENDS}"),
    "tokens": ("Word by word", f"Your output must have the expected words and numbers, in the same order. {_WORDS}"),
    "float": ("With tolerance", f"Your output must have the expected words and numbers, in the same order. {_WORDS}"),
    "numbers": (
        "Last numbers",
        "Words are ignored. The last numbers in your output must be the expected numbers, in the same order. "
        "Where the expected output has no number, your output must end with its words.",
    ),
    "checker": (
        "By a checker",
        "A checker program reads your output and decides whether it is right. "
        "Where there are several right answers, yours need not be the one that a sample shows.",
    ),
}
_INTERACTIVE = (
    "This problem is interactive: your program talks with the judge, reading from standard input and writing to "
    "standard output. The judge decides whether what you write is right.",
    "Flush the output after each line that you write, or the judge will wait in vain: "
    "`print(…, flush=True)` in Python, `fflush(stdout)` in C, `std::flush` in C++.",
)
_SCORING = {"all": "Every test in a group must pass.", "each": "Each test earns an equal share of its group's points."}
_PROMPTS = (
    "A prompt, such as “Enter a number:”, is ignored. All that your program prints before it first waits for input is "
    "a prompt. The input is typed one line at a time.",
    "Before each later wait, the last line printed is a prompt if it repeats an earlier one or ends with one of "
    f"`{' '.join(SIGNS)}`. If your program began with a prompt, a line with words needs no such sign where it has no "
    "line end, or where the first prompt was a whole line without a sign too. All other output counts.",
)
_ERRORS = {"either": "absolute or relative", "absolute": "absolute", "relative": "relative"}


def comparison_name(problem: Problem) -> str:
    return "Interactive" if problem.kind is Kind.INTERACTION else _COMPARISONS[problem.compare][0]


def answer_label(problem: Problem) -> str:
    """What stands above a sample's answer."""
    return {"unordered": "Output, in any order", "checker": "One right output"}.get(problem.compare, "Output")


def judging(problem: Problem, catalog: Catalog) -> list[str]:
    talk = list(_INTERACTIVE) if problem.kind is Kind.INTERACTION else [_streams(problem), *_comparison(problem)]
    return [*talk, *_languages(problem, catalog)]


def group_rule(group: Group) -> str:
    rule = _SCORING[group.scoring]
    if not group.requires:
        return rule
    needed = _listed(["the samples" if name == SAMPLE else name for name in group.requires], "and")
    return f"{rule} You must first pass {needed}."


def _streams(problem: Problem) -> str:
    files = problem.files
    source = f"the file `{files.input}` or from standard input" if files.input else "standard input"
    if not files.output:
        return f"Read from {source}, and write to standard output."
    return (
        f"Read from {source}, and write to the file `{files.output}`. "
        "If your program does not make that file, its standard output is judged instead."
    )


def _comparison(problem: Problem) -> list[str]:
    rules = [_COMPARISONS[problem.compare][1]]
    if problem.compare in ("float", "numbers"):
        error = f"{_ERRORS[problem.tolerance_kind]} error is at most {_decimal(problem.tolerance)}"
        rules.append(f"A number is right if its {error}.")
        if problem.exact_integers:
            rules[-1] += " Where a whole number is expected, written without a decimal point, no error is allowed."
    if problem.compare == "float":
        rules[-1] += " Other words must match exactly."
    if problem.compare == "tokens":
        rules[0] += " Numbers are compared as text, so `1.0` is not `1`."
    if problem.compare != "checker":
        same = "count as the same" if problem.ignore_case else "are not the same"
        rules[-1] += f" Capital and small letters {same}."
    if problem.allow_prompts:
        return [*rules, *_PROMPTS]
    return [*rules, "Print nothing else: a prompt such as “Enter a number:” counts as output."]


def _languages(problem: Problem, catalog: Catalog) -> list[str]:
    allowed = [catalog.get(name) for name in problem.allowed_languages]
    rules = [f"Write your program in {_listed([language.title for language in allowed], 'or')}."] if allowed else []
    for name, settings in problem.languages.items():
        language = catalog.get(name)
        if allowed and language not in allowed:
            continue
        if settings.time_factor != 1:
            rules.append(f"In {language.title}, the time limit is {show_seconds(problem.limits_for(name).time)}.")
        if settings.flags:
            rules.append(f"In {language.title}, your program gets the options `{' '.join(settings.flags)}`.")
        if settings.include:
            rules.append(f"In {language.title}, the judge adds files of its own to your program.")
    return rules


def _decimal(number: float) -> str:
    """0.000001, since not every beginner can read 1e-06."""
    text = f"{Decimal(repr(number)).normalize():f}"
    return text if len(text) <= 20 else repr(number)


def _listed(names: list[str], joint: str) -> str:
    return f"{', '.join(names[:-1])} {joint} {names[-1]}" if len(names) > 1 else names[0]
