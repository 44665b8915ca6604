"""The form for handing in: what it starts with, and what it sends."""

from collections.abc import Sequence

from msgspec import Struct

from judge.engine.jobs import LocalGraders
from judge.languages.language import Language
from judge.model.problem import Problem
from judge.model.program import SourceFile
from judge.model.text import decode
from judge.service.live import CourseVersion, LiveProblem
from judge.web.attempts.handin import HandIn, uploaded_files
from judge.web.http.refusal import Refusal
from judge.web.http.routing import Request
from judge.web.models.work import Attempt

_KINDS = {"hand in": Attempt.Kind.GRADED, "trial": Attempt.Kind.TRIAL, "own input": Attempt.Kind.OWN_INPUT}


class Choice(Struct, frozen=True, kw_only=True):
    """A language that the editor offers."""

    name: str
    title: str
    filename: str  # under which typed code is handed in
    starter: str


class Draft(Struct, frozen=True, kw_only=True):
    language: str = ""
    code: str = ""
    own_input: str = ""


def choices(version: CourseVersion, live: LiveProblem) -> list[Choice]:
    """The problem's languages that are installed here, or else all of them. A suffix is offered once."""
    problem = live.problem
    names = [problem.library_language] if problem.library else problem.allowed_languages
    allowed = [language for language in version.bench.catalog.languages if not names or language.name in names]
    installed = [language for language in allowed if LocalGraders(version.bench).setups(language.name)]
    by_suffix: dict[str, Choice] = {}
    for language in installed or allowed:
        by_suffix.setdefault(language.suffixes[0], _choice(problem, language, _starters(live)))
    return sorted(by_suffix.values(), key=lambda choice: not choice.starter)


def _starters(live: LiveProblem) -> list[SourceFile]:
    if live.statement is None:
        return []
    return [SourceFile(file.name, live.statement.file(file.href)) for file in live.statement.shown.starter]


def _choice(problem: Problem, language: Language, starters: Sequence[SourceFile]) -> Choice:
    own = [file for file in starters if language.is_source(file.name)]
    filename, starter = f"{problem.library or problem.name}{language.suffixes[0]}", ""
    if len(own) == 1:
        filename, starter = own[0].name.rpartition("/")[2], decode(own[0].data)
    return Choice(name=language.name, title=language.title, filename=filename, starter=starter)


def typed_draft(request: Request) -> Draft:
    """A browser sends each line end as two characters."""
    code, own_input = (request.POST.get(name, "").replace("\r\n", "\n") for name in ("code", "input"))
    return Draft(language=request.typed("language"), code=code, own_input=own_input)


def draft_of(attempt: Attempt, offered: Sequence[Choice], version: CourseVersion) -> Draft | None:
    """An earlier attempt's code, if that is one source file."""
    files = attempt.upload.files
    names = [language.name for language in version.bench.catalog.candidates(files[0].name)]
    language = next((choice.name for choice in offered if choice.name in names), None)
    return Draft(language=language, code=decode(files[0].data)) if language and len(files) == 1 else None


def read_form(request: Request, problem: str, offered: Sequence[Choice]) -> HandIn:
    """Chosen files are taken in place of typed code."""
    draft = typed_draft(request)
    kind = _KINDS.get(request.typed("action") or "hand in")
    choice = next((choice for choice in offered if choice.name == (draft.language or offered[0].name)), None)
    if kind is None or choice is None:
        raise Refusal(400, "The form is out of date. Reload the page.")
    own_input = draft.own_input if kind is Attempt.Kind.OWN_INPUT else ""
    if own_input and not own_input.endswith("\n"):
        own_input += "\n"
    return HandIn(
        problem=problem,
        files=uploaded_files(request) or [SourceFile(choice.filename, draft.code.encode(errors="replace"))],
        kind=kind,
        own_input=own_input.encode(errors="replace"),
        nonce=request.typed("nonce"),
        cost_told=request.typed("cost"),
    )
