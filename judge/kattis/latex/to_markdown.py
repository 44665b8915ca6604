"""Converts the LaTeX of problem statements to Markdown. What it does not know keeps its text, and is named."""

import re
from collections.abc import Callable, Sequence
from textwrap import dedent, indent

from msgspec import Struct
from pylatexenc import latexwalker

from judge.kattis.importing.settings import to_number
from judge.kattis.latex import vocabulary as known
from judge.kattis.latex.macros import VERBATIM
from judge.kattis.latex.references import resolve_references
from judge.kattis.latex.vocabulary import LatexNode, formula

_PAGE_WIDTH = 700  # pixels
_ROW_ENDS = ("\\", "tabularnewline")
# Control characters mark what can be written only once its surroundings are known.
_BREAK = "\0"  # a line break, which may stand in a table or at the end of a paragraph
_VERBATIM = "\x01"  # around the number of a verbatim block, which takes the indentation of its place
_NOT_CODE = "\x02"  # around a formula inside code
_FORMULA = "\x03"  # around an inline formula, whose delimiters depend on its neighbours


class ConvertedStatement(Struct, frozen=True):
    text: str
    title: str
    lost: tuple[str, ...]  # what could not be converted


def to_markdown(tex: str, picture: Callable[[str], str | None]) -> ConvertedStatement:
    """Converts a text. `picture` gives a picture's address by its name in the text, or None if there is none."""
    converter = _MarkdownWriter(picture)
    tex = re.sub(f"[{_BREAK}{_VERBATIM}{_NOT_CODE}{_FORMULA}]", "", tex)
    tex = resolve_references(tex)
    tex = re.sub(VERBATIM, converter.set_aside, tex, flags=re.DOTALL)
    # In an address, % starts no comment.
    tex = re.sub(r"(\\(?:url|href)\{)([^{}]*)", lambda match: match[1] + re.sub(r"\\?%", r"\\%", match[2]), tex)
    text = _tidy(converter.nodes(known.parse(tex)))
    notes = (f"[^{number}]: {note}" for number, note in enumerate(converter.footnotes, 1))
    text = re.sub(f"{_FORMULA}(.*?){_FORMULA}", _delimited, "\n\n".join((text, *notes)))
    text = re.sub(rf"(?m)^(.*?){_VERBATIM}(\d+){_VERBATIM}", converter.put_back, text)
    return ConvertedStatement(text, converter.title, tuple(dict.fromkeys(converter.lost)))


def _delimited(found: re.Match[str]) -> str:
    """An inline formula in its delimiters. Beside a digit, a dollar sign would be taken for part of a price."""
    beside = found.string[found.start() - 1 : found.start()] + found.string[found.end() : found.end() + 1]
    return f"\\({found[1]}\\)" if any(map(str.isdigit, beside)) else f"${found[1]}$"


def _tidy(text: str) -> str:
    """Writes the line breaks, but for those at either end of a paragraph, and removes spare white space."""
    text = re.sub(rf"(\A|\n *\n) *{_BREAK}[ {_BREAK}]*", r"\1", text)
    text = re.sub(rf"[ {_BREAK}]*(\n *\n|\Z)", r"\1", text)
    text = re.sub(rf"[ \n]*{_BREAK}[ \n{_BREAK}]*", "\\\\\n", text)
    text = re.sub(r" +\n", "\n", text)
    return re.sub(r"\n\s*\n", "\n\n", text).strip()


def _one_line(text: str) -> str:
    return " ".join(text.replace(_BREAK, " ").split())


def _escaped(text: str) -> str:
    text = re.sub(r"([\\*_\[\]<$&])", r"\\\1", text.replace("`", "‘"))
    text = re.sub(r"[ \t]*\n[ \t]*", "\n", text)
    # At the start of a line, these would begin a list, a heading or a quotation.
    return re.sub(r"(?m)(?<=\n)(\d*)((?<=\d)[.)](?= )|(?<!\d)[#>+=-])", r"\1\\\2", text)


def _with_mark(text: str, mark: str) -> str:
    """Puts a mark such as ** around text. It must stand right beside the words, and around each paragraph."""
    if mark == "`":
        code = _one_line(text)
        fence = "`" * (max(map(len, re.findall("`+", code)), default=0) + 1)
        padding = " " if "`" in code else ""
        return f"{fence}{padding}{code}{padding}{fence}" if code else " "
    return re.sub(r"[^\s\0](?:(?:(?!\n\n).)*[^\s\0])?", lambda match: mark + match[0] + mark, text, flags=re.DOTALL)


def _is_one_of(node: LatexNode, *names: str) -> bool:
    return getattr(node, "macroname", None) in names or getattr(node, "specials_chars", None) in names


def _split(nodes: Sequence[LatexNode], *names: str) -> list[list[LatexNode]]:
    """The nodes between the dividers. Each list but the first starts with its divider."""
    lists: list[list[LatexNode]] = [[]]
    for node in nodes:
        if _is_one_of(node, *names):
            lists.append([])
        lists[-1].append(node)
    return lists


def _arguments(node: LatexNode) -> list[list[LatexNode]]:
    """The nodes of each argument. One that was not given is empty, and there is always at least one."""
    given = node.nodeargd.argnlist if node.nodeargd else []
    arguments = [[] if each is None else getattr(each, "nodelist", [each]) for each in given]
    return arguments or [[]]


def _source(nodes: Sequence[LatexNode]) -> str:
    return "".join(node.latex_verbatim() for node in nodes)


class _MarkdownWriter:
    def __init__(self, picture: Callable[[str], str | None]) -> None:
        self._picture = picture
        self._verbatim: list[str] = []
        self._code = False
        self.title = ""
        self.footnotes: list[str] = []
        self.lost: list[str] = []

    def set_aside(self, match: re.Match[str]) -> str:
        """Replaces verbatim text by its number, so that the parser does not see it."""
        if match["bar"]:
            self._verbatim.append(match[0].partition(match["bar"])[2][:-1])
            return f"\\verbatimblock{{{len(self._verbatim) - 1}}}"
        body = re.sub(r"\A\\begin\{\w+\}(\[[^\n]*\])?(\{\w+\})?[ \t]*\n?|\s*\\end\{\w+\}\Z", "", match[0])
        fence = "````" if "```" in body else "```"
        self._verbatim.append(f"{fence}\n{dedent(body)}\n{fence}")
        return f"\n\n{_VERBATIM}{len(self._verbatim) - 1}{_VERBATIM}\n\n"

    def put_back(self, match: re.Match[str]) -> str:
        """Puts a verbatim block in the place of its number, indented as that line is."""
        margin = re.sub(r"[^>]", " ", match[1])
        block = self._verbatim_text(int(match[2]))
        return match[1] + indent(block, margin, lambda _: True).removeprefix(margin)

    def _verbatim_text(self, number: int) -> str:
        return self._verbatim[number] if number < len(self._verbatim) else ""

    def nodes(self, nodes: Sequence[LatexNode]) -> str:
        text = ""
        for index, node in enumerate(nodes):
            if _is_one_of(node, *known.SWITCHES):
                return text + self._styled(nodes[index + 1 :], known.SWITCHES[node.macroname])
            piece = self._node(node)
            text += piece.lstrip(" ") if text.endswith(("\n", " ")) and not self._code else piece
        return text

    def _styled(self, nodes: Sequence[LatexNode], mark: str) -> str:
        if self._code:
            return self.nodes(nodes)
        if mark != "`":
            return _with_mark(self.nodes(nodes), mark)
        # A formula cannot stand inside code, so it stands between two pieces of it.
        self._code = True
        runs = re.split(f"{_NOT_CODE}(.*?){_NOT_CODE}", self.nodes(nodes), flags=re.DOTALL)
        self._code = False
        return "".join(run if index % 2 else _with_mark(run, "`") for index, run in enumerate(runs) if run)

    def _text(self, text: str) -> str:
        return text if self._code else _escaped(text)

    def _node(self, node: LatexNode) -> str:
        if isinstance(node, latexwalker.LatexCharsNode):
            return self._text(node.chars)
        if isinstance(node, latexwalker.LatexGroupNode):
            return self.nodes(node.nodelist)
        if isinstance(node, latexwalker.LatexMathNode):
            return self._formula(_source(node.nodelist), display=node.displaytype == "display")
        if isinstance(node, latexwalker.LatexSpecialsNode):
            chars: str = node.specials_chars
            return chars.replace("~", " ") if self._code else known.SPECIALS.get(chars) or _escaped(chars)
        if isinstance(node, latexwalker.LatexEnvironmentNode):
            return f"\n\n{self._environment(node)}\n\n"
        return self._macro(node) if isinstance(node, latexwalker.LatexMacroNode) else ""

    def _formula(self, tex: str, *, display: bool) -> str:
        text, understood = formula(tex, display=display)
        if not understood:
            self.lost.append(f"the formula {_one_line(tex)[:40]}")
        if text.startswith("$"):
            text = f"{_FORMULA}{text[1:-1]}{_FORMULA}"
        return f"{_NOT_CODE}{text}{_NOT_CODE}" if self._code else text

    def _macro(self, node: LatexNode) -> str:
        name, arguments = node.macroname, _arguments(node)
        last = arguments[-1]
        if name in known.HEADINGS:
            return f"\n\n{known.HEADINGS[name]} {_one_line(self.nodes(last))}\n\n"
        if name in known.STYLES or name in ("texttt", "lstinline"):
            return self._styled(last, known.STYLES.get(name, "`"))
        if name in known.TAGS:
            return self.nodes(last) if self._code else f"<{known.TAGS[name]}>{self.nodes(last)}</{known.TAGS[name]}>"
        if name in known.PLAIN:
            return self.nodes(last)
        if name in known.LAYOUT:
            return ""
        if name == "par":
            return "\n\n"
        if name in ("\\", "newline", "linebreak"):
            return _BREAK
        if (text := self._special_macro(name, arguments)) is not None:
            return text
        if (text := known.symbol(node)) is not None:
            return self._text(text)
        self.lost.append(f"\\{name}")
        return "".join(map(self.nodes, arguments)) + str(node.macro_post_space)

    def _special_macro(self, name: str, arguments: list[list[LatexNode]]) -> str | None:
        """Converts a macro that needs a rule of its own, or returns None."""
        first, last = arguments[0], arguments[-1]
        match name:
            case "problemname":
                self.title = _one_line(known.plain_text(last) or "")
                return ""
            case "verbatimblock" if _source(last).isdecimal():
                code = self._verbatim_text(int(_source(last)))
                return code if self._code else _with_mark(code, "`")
            case "url" | "href":
                address = re.sub(r"\\(?=[%#&_~])|[<>\s]", "", _source(first))
                if not re.match(r"(?i)https?://|mailto:", address):
                    return self.nodes(last)
                return f"<{address}>" if name == "url" else f"[{_one_line(self.nodes(last))}](<{address}>)"
            case "includegraphics":
                return self._image(_source(last))
            case "illustration" if len(arguments) == 3:
                image = self._image(_source(arguments[1]), to_number(_source(first)))
                return f"\n\n{image}\n\n{self.nodes(last).strip()}\n\n"
            case "caption" | "subcaption" | "epigraph":
                shown = (
                    arguments if name == "epigraph" else arguments[-1:]
                )  # a caption's others are its star and short form
                text = "\n\n".join(filter(None, (self.nodes(part).strip() for part in shown)))
                return f"\n\n{text}\n\n"
            case "footnote":
                self.footnotes.append(_one_line(self.nodes(last)))
                return f"[^{len(self.footnotes)}]"
            case "ensuremath":
                return self._formula(_source(last), display=False)
            case "ref" | "eqref" | "autoref" | "cref" | "Cref" | "pageref" | "input":
                self.lost.append(f"\\{name}{{{_source(last)}}}")
                return "" if name == "input" else "??"  # as LaTeX shows a reference that it cannot resolve
        return None

    def _image(self, name: str, share: float = 0) -> str:
        """Shows a picture. `share` is its part of the page's width, where that is known."""
        address = self._picture(re.sub(r"[{}]", "", name))
        if address is None:
            self.lost.append(f"the missing picture {name}")
            return ""
        if address.endswith(".pdf"):
            return f"[Figure (PDF)]({address})"
        sized = 0 < share <= 1
        return (
            f'<img src="{address}" alt="Figure" width="{share * _PAGE_WIDTH:.0f}">'
            if sized
            else f"![Figure]({address})"
        )

    def _environment(self, node: LatexNode) -> str:
        name, nodes = node.environmentname, node.nodelist
        if (bare := name.rstrip("*")) in known.FORMULAS:
            body = re.sub(r"\\(label\{[^{}]*\}|nonumber|notag)", "", _source(nodes))
            body = re.sub(r"\\tag\*?\{([^{}]*)\}", r"\\qquad(\1)", body)
            inner = {"align": "aligned", "eqnarray": "aligned", "gather": "gathered", "multline": "gathered"}.get(bare)
            return self._formula(f"\\begin{{{inner}}}{body}\\end{{{inner}}}" if inner else body, display=True)
        if name in known.LISTS:
            return "\n".join(self._item(name, n, item) for n, item in enumerate(_split(nodes, "item")[1:], 1))
        if name in known.TABLES:
            return self._table(nodes)
        if name in known.DRAWINGS:
            if name != "comment":
                self.lost.append(f"a {name}")
            return ""
        text = self.nodes(nodes).strip()
        if name in ("quote", "quotation"):
            return indent(_tidy(text), "> ", lambda _: True)
        if name not in (*known.SECTIONS, *known.FIGURES, *known.FRAMES):
            self.lost.append(f"the environment {name}")
        return f"## {name}\n\n{text}" if name in known.SECTIONS else text

    def _item(self, kind: str, number: int, nodes: list[LatexNode]) -> str:
        marker = f"{number}. " if kind == "enumerate" else "- "
        label = _with_mark(self.nodes(_arguments(nodes[0])[0]), "**")
        text = _tidy(f"{label} {self.nodes(nodes[1:]).strip()}")
        return marker + indent(text, " " * len(marker)).lstrip()

    def _table(self, nodes: list[LatexNode]) -> str:
        rows = [self._cells(row) for row in _split(nodes, *_ROW_ENDS)]
        rows = [row for row in rows if any(row)]
        if not rows:
            return ""
        width = max(map(len, rows))
        rows.insert(1, ["---"] * width)
        padded = [row + [""] * (width - len(row)) for row in rows]
        return "\n".join(f"| {' | '.join(row)} |" for row in padded)

    def _cells(self, row: list[LatexNode]) -> list[str]:
        """The text of each cell. Markdown has no wide cells, so empty ones follow a \\multicolumn."""
        cells = []
        for cell in _split(row, "&"):
            content = [node for node in cell if not _is_one_of(node, "&", *_ROW_ENDS)]
            cells.append(_one_line(self.nodes(content)).replace("|", "\\|"))
            spans = [_source(_arguments(node)[0]) for node in content if _is_one_of(node, "multicolumn")]
            cells += [""] * sum(min(int(span), 50) - 1 for span in spans if span.isdecimal())
        return cells
