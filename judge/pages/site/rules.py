"""What a problem's spec means for a student, in plain words. Backticks mark code."""

from decimal import Decimal

from judge.compare.prompts import SIGNS
from judge.languages.catalog import Catalog
from judge.model.problem import SAMPLE, Group, Kind, Problem, Restrictions
from judge.model.units import show_seconds

# {output} is "output", or "printed text" on the page of a library problem.
_LINE_ENDS = "Spaces at the end of a line and blank lines at the end of the {output} do not matter."
_WORDS = (
    "Your {output} must have the expected words and numbers, in the same order. "
    "It does not matter how many spaces or line breaks stand between them."
)
# For each mode: its name among the limits, and what it accepts.
_COMPARISONS = {
    "exact": (
        "Exact match",
        "Your {output} must match the expected {output} exactly, character for character. "
        "Every space and line break counts, and so does the line break at the end.",
    ),
    "unordered": (
        "Lines, any order",
        "Your {output} must have the expected lines, in any order, each as many times as expected. " + _LINE_ENDS,
    ),
    "lines": ("Line by line", "Your {output} must have the expected lines, in the same order. " + _LINE_ENDS),
    "tokens": ("Word by word", _WORDS),
    "float": ("With tolerance", _WORDS),
    "numbers": (
        "Last numbers",
        "Words are ignored. The last numbers in your {output} must be the expected numbers, in the same order. "
        "Where the expected {output} has no number, your {output} must end with its words.",
    ),
    "checker": (
        "By a checker",
        "A checker program reads your {output} and decides whether it is right. "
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
    "line end, or where the first prompt was a whole line without a sign too; such a whole line may hold a digit "
    "only if its first word is in the first prompt. All other output counts.",
)
_ERRORS = {"either": "absolute or relative", "absolute": "absolute", "relative": "relative"}
_MEMCHECK = "A bad memory access, undefined behaviour or a leak fails a test."


def comparison_name(problem: Problem) -> str:
    if problem.library:
        return "By calling your code"
    return "Interactive" if problem.kind is Kind.INTERACTION else _COMPARISONS[problem.compare][0]


def input_label(problem: Problem) -> str:
    return "Call" if problem.library else "Input"


def answer_label(problem: Problem) -> str:
    """What stands above a sample's answer."""
    if problem.library:
        return "Expected result"
    return {"unordered": "Output, in any order", "checker": "One right output"}.get(problem.compare, "Output")


def judging(problem: Problem, catalog: Catalog) -> list[str]:
    if problem.library:
        talk = _library(problem, catalog)
    elif problem.kind is Kind.INTERACTION:
        talk = list(_INTERACTIVE)
    else:
        talk = [_streams(problem), *_setup(problem), *_comparison(problem, "output"), *_prompts(problem)]
    return [*talk, *_languages(problem, catalog), *_restrictions(problem.rules)]


def group_rule(group: Group) -> str:
    sentences = [_SCORING[group.scoring]]
    if group.requires:
        needed = in_words(["the samples" if name == SAMPLE else name for name in group.requires], "and")
        sentences.append(f"You must first pass {needed}.")
    if group.memcheck:
        sentences.append(_MEMCHECK)
    return " ".join(sentences)


def visibility(problem: Problem, group: Group, *, is_shown: bool) -> str:
    """Whether and when students see a group's tests. It names no time, since that would tell of extensions."""
    if all(other.show == "never" for other in problem.groups):
        return ""
    if is_shown:
        return "Shown above" if problem.kind.has_answers else "Shown in your feedback"
    return "Shown after the deadline" if group.show == "after_due" else "Hidden"


def _library(problem: Problem, catalog: Catalog) -> list[str]:
    language = catalog.get(problem.library_language)
    sources = [source for group in problem.groups for source in group.tests]
    rules = [
        f"Write your code in {language.title}. "
        f"The judge loads it under the name `{problem.library}`, and the tests call it."
    ]
    if any(source.unit for source in sources):
        rules.append("A unit test passes if it runs to its end and all of its checks hold.")
    if all(source.unit for source in sources):
        return rules
    rules.append("Each call starts afresh, and one that crashes or runs too long fails that test alone.")
    if language.family == "python":
        rules += [
            "Where a value is expected, return it: printing it does not count. Values are compared as data, so a list "
            f"is not a tuple and `'1'` is not `1`. A float, at any depth, is right if its {_error(problem)}.",
            "Where an exception is expected, raise it or a subclass of it.",
            "Where printed text is expected, only what the call prints counts, not what your file prints as it loads.",
        ]
    else:
        rules.append("A call is a few statements that use your code, and what they print is compared.")
    return [*rules, *_comparison(problem, "printed text")]


def _restrictions(restrictions: Restrictions) -> list[str]:
    rules = []
    if restrictions.forbid:
        rules.append(f"Do not use {in_words([f'`{name}`' for name in restrictions.forbid], 'or')}.")
    if restrictions.recursive:
        names = in_words([f"`{name}`" for name in restrictions.recursive], "and")
        rules.append(f"{names} must be recursive.")
    if rules:
        rules[-1] += " Code that breaks such a rule earns no points."
    return rules


def _setup(problem: Problem) -> list[str]:
    """What the tests of a whole program give and ask besides the two streams."""
    sources = [source for group in problem.groups for source in group.tests]
    rules = []
    if any(source.args for source in sources):
        rules.append("Tests may give your program command-line arguments.")
    if any(source.given for source in sources):
        rules.append("Tests may put files into your program's working folder.")
    if any(source.writes for source in sources):
        rules.append("Tests may expect files in the working folder afterwards, which are compared as output is.")
    if any(source.exit for source in sources):
        rules.append("Tests may expect a certain exit status. All others expect the status 0.")
    if any(source.matches is not None for source in sources):
        rules.append("Tests may search your output for a pattern.")
    return rules


def _streams(problem: Problem) -> str:
    files = problem.files
    tests = [test for group in problem.groups for test in group.tests]
    if all(test.has_setup and not (test.input or test.generate or test.files) for test in tests):
        return "Your program is started with command-line arguments and files, and gets no other input."
    source = f"the file `{files.input}` or from standard input" if files.input else "standard input"
    if not files.output:
        return f"Read from {source}, and write to standard output."
    return (
        f"Read from {source}, and write to the file `{files.output}`. "
        "If your program does not make that file, its standard output is judged instead."
    )


def _comparison(problem: Problem, output: str) -> list[str]:
    rules = [_COMPARISONS[problem.compare][1].format(output=output)]
    if problem.compare in ("float", "numbers"):
        rules.append(f"A number is right if its {_error(problem)}.")
        if problem.exact_integers:
            rules[-1] += " Where a whole number is expected, written without a decimal point, no error is allowed."
    if problem.compare == "float":
        rules[-1] += " Other words must match exactly."
    if problem.compare == "tokens":
        rules[0] += " Numbers are compared as text, so `1.0` is not `1`."
    if problem.compare != "checker":
        same = "count as the same" if problem.ignore_case else "are not the same"
        rules[-1] += f" Capital and small letters {same}."
    return rules


def _error(problem: Problem) -> str:
    return f"{_ERRORS[problem.tolerance_kind]} error is at most {_decimal(problem.tolerance)}"


def _prompts(problem: Problem) -> list[str]:
    if problem.allow_prompts:
        return list(_PROMPTS)
    return ["Print nothing else: a prompt such as “Enter a number:” counts as output."]


def _languages(problem: Problem, catalog: Catalog) -> list[str]:
    allowed = [catalog.get(name) for name in problem.allowed_languages]
    rules = []
    if problem.library:
        allowed = [catalog.get(problem.library_language)]
    elif allowed:
        rules.append(f"Write your program in {in_words([language.title for language in allowed], 'or')}.")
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


def in_words(names: list[str], joint: str) -> str:
    return f"{', '.join(names[:-1])} {joint} {names[-1]}" if len(names) > 1 else names[0]
