"""Converts the LaTeX of problem statements to Markdown. What it does not know keeps its text, and is named."""

import re
from collections.abc import Callable, Sequence
from textwrap import dedent, indent

from msgspec import Struct
from pylatexenc import latexwalker

from judge.kattis.importing.settings import to_number
from judge.kattis.latex import vocabulary as known
from judge.kattis.latex.formulas import formula
from judge.kattis.latex.macros import VERBATIM
from judge.kattis.latex.vocabulary import Node

_PAGE = 700  # pixels
_BREAK = "\0"  # a line break, until it is known whether it stands in a table or at the end of a paragraph


class Converted(Struct, frozen=True):
    text: str
    title: str
    lost: tuple[str, ...]


def to_markdown(tex: str, picture: Callable[[str], str | None]) -> Converted:
    """`picture` gives the address of a picture by its name in the text, or None if there is none."""
    converter = _Converter(picture)
    tex = re.sub(VERBATIM, converter.set_aside, re.sub("[\0-\3]", "", tex), flags=re.DOTALL)
    # In an address, % starts no comment.
    tex = re.sub(r"(\\(?:url|href)\{)([^{}]*)", lambda match: match[1] + re.sub(r"\\?%", r"\\%", match[2]), tex)
    text = _tidy(converter.nodes(known.parse(tex)))
    notes = (f"[^{number}]: {note}" for number, note in enumerate(converter.footnotes, 1))
    text = re.sub(r"\x03(.*?)\x03", _delimited, "\n\n".join((text, *notes)))
    text = re.sub(r"(?m)^(.*?)\x01(\d+)\x01", converter.put_back, text)
    return Converted(text, converter.title, tuple(dict.fromkeys(converter.lost)))


def _delimited(found: re.Match[str]) -> str:
    """Beside a digit, a dollar sign would be taken for part of a price."""
    beside = found.string[found.start() - 1 : found.start()] + found.string[found.end() : found.end() + 1]
    return f"\\({found[1]}\\)" if any(map(str.isdigit, beside)) else f"${found[1]}$"


def _tidy(text: str) -> str:
    text = re.sub(rf"[ {_BREAK}]*(\n *\n|\Z)", r"\1", re.sub(rf"(\A|\n *\n) *{_BREAK}[ {_BREAK}]*", r"\1", text))
    text = re.sub(rf"[ \n]*{_BREAK}[ \n{_BREAK}]*", "\\\\\n", text)
    return re.sub(r"\n\s*\n", "\n\n", re.sub(r" +\n", "\n", text)).strip()


def _one_line(text: str) -> str:
    return " ".join(text.replace(_BREAK, " ").split())


def _escaped(text: str) -> str:
    text = re.sub(r"([\\*_\[\]<$&])", r"\\\1", text.replace("`", "‘"))
    return re.sub(
        r"(?m)(?<=\n)(\d*)((?<=\d)[.)](?= )|(?<!\d)[#>+=-])", r"\1\\\2", re.sub(r"[ \t]*\n[ \t]*", "\n", text)
    )


def _marked(text: str, mark: str) -> str:
    """Markdown wants its marks right beside the words, and each paragraph marked by itself."""
    if mark == "`":
        code = _one_line(text)
        fence = "`" * (max(map(len, re.findall("`+", code)), default=0) + 1)
        return f"{fence}{' ' * ('`' in code)}{code}{' ' * ('`' in code)}{fence}" if code else " "
    return re.sub(r"[^\s\0](?:(?:(?!\n\n).)*[^\s\0])?", lambda match: mark + match[0] + mark, text, flags=re.DOTALL)


def _is(node: Node, *names: str) -> bool:
    return getattr(node, "macroname", None) in names or getattr(node, "specials_chars", None) in names


def _split(nodes: Sequence[Node], *names: str) -> list[list[Node]]:
    """The nodes between the dividers. Each list but the first starts with its divider."""
    lists: list[list[Node]] = [[]]
    for node in nodes:
        if _is(node, *names):
            lists.append([])
        lists[-1].append(node)
    return lists


def _arguments(node: Node) -> list[list[Node]]:
    given = node.nodeargd.argnlist if node.nodeargd else []
    return [[] if each is None else getattr(each, "nodelist", [each]) for each in given] or [[]]


def _source(nodes: Sequence[Node]) -> str:
    return "".join(node.latex_verbatim() for node in nodes)


class _Converter:
    def __init__(self, picture: Callable[[str], str | None]) -> None:
        self._picture = picture
        self._verbatim: list[str] = []
        self._code = False
        self.title = ""
        self.footnotes: list[str] = []
        self.lost: list[str] = []

    def set_aside(self, match: re.Match[str]) -> str:
        if match["bar"]:
            self._verbatim.append(match[0].partition(match["bar"])[2][:-1])
            return f"\\verbatimblock{{{len(self._verbatim) - 1}}}"
        body = re.sub(r"\A\\begin\{\w+\}(\[[^\n]*\])?(\{\w+\})?[ \t]*\n?|\s*\\end\{\w+\}\Z", "", match[0])
        self._verbatim.append(f"````\n{dedent(body)}\n````" if "```" in body else f"```\n{dedent(body)}\n```")
        return f"\n\n\x01{len(self._verbatim) - 1}\x01\n\n"

    def put_back(self, match: re.Match[str]) -> str:
        margin = re.sub(r"[^>]", " ", match[1])
        block = "".join(self._verbatim[int(match[2]) :][:1])
        return match[1] + indent(block, margin, lambda _: True).removeprefix(margin)

    def nodes(self, nodes: Sequence[Node]) -> str:
        text = ""
        for index, node in enumerate(nodes):
            if _is(node, *known.SWITCHES):
                return text + self._styled(nodes[index + 1 :], known.SWITCHES[node.macroname])
            piece = self._node(node)
            text += piece.lstrip(" ") if text.endswith(("\n", " ")) and not self._code else piece
        return text

    def _styled(self, nodes: Sequence[Node], mark: str) -> str:
        if self._code:
            return self.nodes(nodes)
        if mark != "`":
            return _marked(self.nodes(nodes), mark)
        # A formula cannot stand inside code, so it stands between two pieces of it.
        self._code = True
        runs = re.split(r"\x02(.*?)\x02", self.nodes(nodes), flags=re.DOTALL)
        self._code = False
        return "".join(run if index % 2 else _marked(run, "`") for index, run in enumerate(runs) if run)

    def _text(self, text: str) -> str:
        return text if self._code else _escaped(text)

    def _node(self, node: Node) -> str:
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
        self.lost += [] if understood else [f"the formula {_one_line(tex)[:40]}"]
        text = f"\x03{text[1:-1]}\x03" if text.startswith("$") else text  # until its neighbours are known
        return f"\x02{text}\x02" if self._code else text

    def _macro(self, node: Node) -> str:
        name, arguments = node.macroname, _arguments(node)
        last = arguments[-1]
        if name in known.HEADINGS:
            return f"\n\n{known.HEADINGS[name]} {_one_line(self.nodes(last))}\n\n"
        if name in known.STYLES or name in ("texttt", "lstinline"):
            return self._styled(last, known.STYLES.get(name, "`"))
        if name in known.TAGS:
            return self.nodes(last) if self._code else f"<{known.TAGS[name]}>{self.nodes(last)}</{known.TAGS[name]}>"
        if name in known.PLAIN or name in known.LAYOUT:
            return self.nodes(last) if name in known.PLAIN else ""
        if name in ("\\", "newline", "linebreak", "par"):
            return "\n\n" if name == "par" else _BREAK
        if (text := self._special_macro(name, arguments[0], arguments)) is not None:
            return text
        if (text := known.symbol(node)) is not None:
            return self._text(text)
        self.lost.append(f"\\{name}")
        return "".join(map(self.nodes, arguments)) + str(node.macro_post_space)

    def _special_macro(self, name: str, first: list[Node], arguments: list[list[Node]]) -> str | None:
        last = arguments[-1]
        match name:
            case "problemname":
                self.title = _one_line(known.plain_text(last) or "")
                return ""
            case "verbatimblock" if _source(last).isdecimal():
                code = "".join(self._verbatim[int(_source(last)) :][:1])
                return code if self._code else _marked(code, "`")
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
            case "caption" | "epigraph":
                text = "\n\n".join(filter(None, (self.nodes(part).strip() for part in arguments[name == "caption" :])))
                return f"\n\n{text}\n\n"
            case "footnote":
                self.footnotes.append(_one_line(self.nodes(last)))
                return f"[^{len(self.footnotes)}]"
            case "ensuremath":
                return self._formula(_source(last), display=False)
            case "ref" | "eqref" | "autoref" | "cref" | "input":
                self.lost.append(f"\\{name}{{{_source(last)}}}")
                return ""
        return None

    def _image(self, name: str, share: float = 0) -> str:
        """`share` is its part of the page's width, where that is known."""
        address = self._picture(re.sub(r"[{}]", "", name))
        if address is None:
            self.lost.append(f"the missing picture {name}")
            return ""
        if address.endswith(".pdf"):
            return f"[Figure (PDF)]({address})"
        sized = 0 < share <= 1
        return f'<img src="{address}" alt="Figure" width="{share * _PAGE:.0f}">' if sized else f"![Figure]({address})"

    def _environment(self, node: Node) -> str:
        name, nodes = node.environmentname, node.nodelist
        if (bare := name.rstrip("*")) in known.FORMULAS:
            body = re.sub(r"\\(label\{[^{}]*\}|nonumber|notag)", "", _source(nodes))
            inner = {"align": "aligned", "eqnarray": "aligned", "gather": "gathered", "multline": "gathered"}.get(bare)
            return self._formula(f"\\begin{{{inner}}}{body}\\end{{{inner}}}" if inner else body, display=True)
        if name in known.LISTS:
            return "\n".join(self._item(name, n, item) for n, item in enumerate(_split(nodes, "item")[1:], 1))
        if name in known.TABLES:
            return self._table(nodes)
        if name in known.DRAWINGS:
            self.lost += [f"a {name}"] * (name != "comment")
            return ""
        text = self.nodes(nodes).strip()
        if name in ("quote", "quotation"):
            return indent(_tidy(text), "> ", lambda _: True)
        if name not in (*known.SECTIONS, *known.FIGURES, *known.FRAMES):
            self.lost.append(f"the environment {name}")
        return f"## {name}\n\n{text}" if name in known.SECTIONS else text

    def _item(self, kind: str, number: int, nodes: list[Node]) -> str:
        marker = f"{number}. " if kind == "enumerate" else "- "
        label = _marked(self.nodes(_arguments(nodes[0])[0]), "**")
        text = _tidy(f"{label} {self.nodes(nodes[1:]).strip()}")
        return marker + indent(text, " " * len(marker)).lstrip()

    def _table(self, nodes: list[Node]) -> str:
        rows = []
        for row in _split(nodes, "\\", "tabularnewline"):
            cells = []
            for cell in _split([node for node in row if not _is(node, "\\", "tabularnewline")], "&"):
                spans = (_source(_arguments(node)[0]) for node in cell if _is(node, "multicolumn"))
                cells.append(_one_line(self.nodes([node for node in cell if not _is(node, "&")])).replace("|", "\\|"))
                cells += [""] * sum(min(int(span), 50) - 1 for span in spans if span.isdecimal())
            rows += [cells] * any(cells)
        width = max(map(len, rows), default=0)
        rows[1:1] = [["---"] * width] * bool(rows)
        return "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows)
