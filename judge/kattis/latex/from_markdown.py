"""Converts a statement's Markdown to the LaTeX that both of Kattis's renderers take."""

import html
import re
from collections.abc import Callable
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from judge.course.dialect import dialect

_ESCAPES = {char: f"\\{char}" for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",  # or it would be read as an option of the \item or \\ before it
    "\u00a0": "~",
}
# What stands before and after the children of each kind of node.
_FRAMES = {
    "paragraph": ("", "\n\n"),
    "strong": (r"\textbf{", "}"),
    "em": (r"\emph{", "}"),
    "s": (r"\sout{", "}"),
    "blockquote": ("\\begin{quote}\n", "\\end{quote}\n\n"),
    "bullet_list": ("\\begin{itemize}\n", "\\end{itemize}\n\n"),
    "ordered_list": ("\\begin{enumerate}\n", "\\end{enumerate}\n\n"),
    "list_item": ("\\item ", ""),
    "softbreak": ("\n", ""),
    "hardbreak": ("\\\\\n", ""),
}
_TAGS = {"<sub>": r"\textsubscript{", "<sup>": r"\textsuperscript{", "</sub>": "}", "</sup>": "}"}


def escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(_ESCAPES.get(char, char) for char in text))


def to_latex(markdown: str, picture: Callable[[str], str | None]) -> str:
    """Converts a text. `picture` gives a picture's name in the package by its address, or None if it has none."""
    root = SyntaxTreeNode(dialect(MarkdownIt("commonmark")).parse(markdown))
    return re.sub(r"\n\n\n+(?=\\)", "\n\n", _LatexWriter(root, picture).children(root)).strip()


class _LatexWriter:
    def __init__(self, root: SyntaxTreeNode, picture: Callable[[str], str | None]) -> None:
        self._picture = picture
        self._footnotes = {node.meta["id"]: node for node in root.walk() if node.type == "footnote"}

    def children(self, node: SyntaxTreeNode) -> str:
        return "".join(map(self._node, node.children))

    def _node(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "heading":
                if node.tag == "h1" and node.previous_sibling is None:  # the title, which the package has already
                    return ""
                command = "section" if node.tag <= "h2" else "subsection"
                return f"\\{command}*{{{self.children(node)}}}\n\n"
            case "link":
                address = re.sub(r"([%#])", r"\\\1", str(node.attrs["href"]))
                return f"\\href{{{address}}}{{{self.children(node)}}}" if ":" in address else self.children(node)
            case "image":
                return self._image(str(node.attrs["src"]), node.content, str(node.attrs.get("title", "")))
            case "table":
                return self._table(node)
            case "footnote_ref":
                note = self._footnotes.pop(node.meta["id"], None)
                return f"\\footnote{{{self.children(note).strip()}}}" if note else ""
            case "footnote_block" | "front_matter":
                return ""
            case "html_inline" | "html_block":
                return self._html(node.content) + ("\n\n" if node.block else "")
        before, after = _FRAMES.get(node.type, ("", ""))
        return before + (self.children(node) or _leaf(node)) + after

    def _image(self, address: str, description: str, caption: str) -> str:
        name = self._picture(unquote(address))
        if name is None:
            label = " ".join(filter(None, ("Figure:", description, caption)))
            return f"\\emph{{{escaped(label)}}} "
        words = f"\\\\\n{escaped(caption)}" if caption else ""
        return f"\n\\begin{{center}}\n\\includegraphics[width=0.5\\textwidth]{{{name}}}{words}\n\\end{{center}}\n"

    def _html(self, source: str) -> str:
        """Converts raw HTML. Most tags have no equal in LaTeX, so only their text is kept."""
        pieces = []
        for piece in re.split(r"(<!--.*?-->|<[^<>]*>)", source, flags=re.DOTALL):
            if image := re.match(r"""<img\s.*?src=["']([^"']+)""", piece, re.DOTALL):
                pieces.append(self._image(image[1], "", ""))
            elif piece.startswith("<br"):
                pieces.append(" ")
            elif piece.startswith("<"):
                pieces.append(_TAGS.get(piece, ""))
            else:
                pieces.append(escaped(html.unescape(piece)))
        return "".join(pieces)

    def _table(self, node: SyntaxTreeNode) -> str:
        rows = []
        for part in node.children:  # the head and the body
            for row in part.children:
                rows.append([self.children(cell) for cell in row.children])
        # A column of sentences has to wrap, or it runs off the page.
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        wide_columns = sum(width > 40 for width in widths)
        wide = f"p{{{10 / max(1, wide_columns):.1f}cm}}"
        columns = "|".join(wide if width > 40 else "l" for width in widths)
        body = "".join(f"{' & '.join(row)} \\\\ \\hline\n" for row in rows)
        return f"\\noindent\n\\begin{{tabular}}{{|{columns}|}}\n\\hline\n{body}\\end{{tabular}}\n\n"


def _leaf(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text":
            return escaped(node.content)
        case "code_inline":
            return f"\\texttt{{{escaped(node.content)}}}"
        case "fence" | "code_block":
            return f"\\begin{{verbatim}}\n{node.content}\\end{{verbatim}}\n\n"
        case "math_inline":
            return f"${node.content}$"
        case "math_block" | "math_inline_double":
            return f"\\[\n{node.content.strip()}\n\\]\n\n"
    return ""
