"""Writes the package's statement and attachments: what our problem page shows, but for what Kattis adds itself."""

from pathlib import Path

from judge.course.comments import without_comments
from judge.course.layout import ProblemSet
from judge.course.spec import matching_files
from judge.kattis.exporting.output import Output
from judge.kattis.format import file_name, unique
from judge.kattis.latex.from_markdown import escaped, to_latex
from judge.model.problem import Problem
from judge.model.text import clean, decode, points

# Import drops what stands between these two lines.
RULES_START = "%% course-judge: the rules"
RULES_END = "%% course-judge: end of the rules"
_PICTURES = (".png", ".jpg", ".jpeg", ".pdf")
_ERRORS = {"either": "An absolute or relative", "absolute": "An absolute", "relative": "A relative"}


def write_statement(out: Output, problem_set: ProblemSet, problem: Problem, language: str, *, scoring: bool) -> None:
    files = _StatementFiles(out, problem_set.root, problem.folder)
    attached = [path for pattern in problem.attachments for path in matching_files(problem.folder, pattern)]
    if problem.starter:
        attached.append(problem.folder / problem.starter)
    for path in attached:
        files.attach(path)
    source, pdf = problem.folder / "statement.md", problem.folder / "statement.pdf"
    if source.is_file():
        parts = [files.convert(source)]
    elif pdf.is_file():
        files.attach(pdf)
        parts = ["The statement is attached as a PDF."]
    else:
        out.note("the problem has no statement, so the package's is empty")
        parts = []
    rules = []
    if comparison := _comparison_rule(problem):
        rules.append(comparison)
    if scoring:
        rules.append(to_latex(_scoring_table(problem), lambda _: None))
    if rules:
        parts += [RULES_START, *rules, RULES_END]
    parts += _write_samples(out, problem_set, problem, files)
    title = " ".join(problem.title.split())
    head = f"%% plainproblemname: {title}\n\\problemname{{{escaped(title)}}}"
    out.write(f"problem_statement/problem.{language}.tex", "\n\n".join(filter(None, (head, *parts))) + "\n")


def _comparison_rule(problem: Problem) -> str:
    if problem.compare == "float":
        return f"{_ERRORS[problem.tolerance_kind]} error of at most {problem.tolerance:g} is allowed."
    return "The lines of the output may come in any order." if problem.compare == "unordered" else ""


def _scoring_table(problem: Problem) -> str:
    rows = ["## Scoring\n", "| Group | Points | Rule |", "| --- | --- | --- |"]
    for group in problem.groups:
        rule = "All tests must pass" if group.scoring == "all" else "Each test earns its share"
        needs = f"; needs {', '.join(group.requires)}" if group.requires else ""
        rows.append(f"| `{group.name.replace('|', ' ')}` | {points(group.points)} | {rule}{needs} |")
    return "\n".join(rows)


def _write_samples(out: Output, problem_set: ProblemSet, problem: Problem, files: "_StatementFiles") -> list[str]:
    """Writes the dialogues, named as the tests are, and returns the explanations."""
    folder = problem_set.sample_folder(problem.name)
    shown = matching_files(folder, f"*{problem.kind.sample_suffix}")
    width = len(str(len(shown)))
    explanations = []
    for number, path in enumerate(shown, 1):
        if not problem.kind.has_answers:
            out.write(f"data/sample/{number:0{width}}.interaction", clean(path.read_bytes()))
        if path.with_suffix(".md").is_file():
            explanations.append(f"\\section*{{About sample {number}}}\n\n{files.convert(path.with_suffix('.md'))}")
    return explanations


class _StatementFiles:
    """Converts Markdown files, and copies their pictures and the attachments under distinct names."""

    def __init__(self, out: Output, root: Path, folder: Path) -> None:
        self._out = out
        self._allowed_folders = (root, folder.resolve())
        self._taken: set[str] = set()
        self._copies: dict[tuple[str, Path], str] = {}

    def convert(self, source: Path) -> str:
        text, _ = without_comments(decode(source.read_bytes()), source)
        return to_latex(text, lambda address: self._picture(source.parent / address))

    def attach(self, path: Path) -> None:
        self._copy("attachments", path)

    def _picture(self, path: Path) -> str | None:
        if not any(path.resolve().is_relative_to(home) for home in self._allowed_folders) or not path.is_file():
            self._out.note(f"left out the picture {path.name}: it is not in the problem set")
            return None
        for each in (path, *map(path.with_suffix, _PICTURES)):
            if each.suffix.lower() in _PICTURES and each.is_file():
                return self._copy("problem_statement", each)
        if path.suffix.lower() in (".svg", ".gif", ".webp"):
            self.attach(path)
        self._out.note(
            f"LaTeX cannot show {path.name}, so it is only attached; put a PNG or PDF of that name beside it"
        )
        return None

    def _copy(self, folder: str, path: Path) -> str:
        if (folder, path) not in self._copies:
            self._copies[folder, path] = unique(file_name(path.name), self._taken)
            self._out.write(f"{folder}/{self._copies[folder, path]}", path.read_bytes())
        return self._copies[folder, path]
