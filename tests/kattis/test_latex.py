"""Statements between LaTeX and Markdown."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.kattis.latex.from_markdown import to_latex
from judge.kattis.latex.macros import TooLarge, expand_macros
from judge.kattis.latex.to_markdown import to_markdown
from judge.pages.markdown.parser import parser

PICTURES = {"a": "figures/a.png", "b": "figures/b.pdf"}


def convert(tex):
    return to_markdown(expand_macros(tex, {"part": r"\emph{more}"}.get, {"k": "7"}), PICTURES.get)


@pytest.mark.parametrize(
    ("tex", "markdown"),
    [
        (r"\section*{In}  Text \subsection{Deep}", "## In\n\nText\n\n### Deep"),
        ("\\begin{Input}\n    One\n    line\n\\end{Input}", "## Input\n\nOne\nline"),
        (r"\textbf{a }b {\it c} \texttt{x\_y--z} {\tt *}", "**a** b *c* `x_y--z` `*`"),
        (r"\texttt{? $a$ b}", "`?`$a$`b`"),
        (r"``A'' -- 5\% \& \$3 a*b <i> Erd\H{o}s\ldots", "“A” – 5% \\& \\$3 a\\*b \\<i> Erdős…"),
        ("a % gone\nb % gone\n\nc\\\\\nd\\\\\n\ne", "a b\n\nc\\\nd\n\ne"),
        ("a\n1. b\n- c", "a\n1\\. b\n\\- c"),
        (r"\( x \) and $ 1 \le n $, \[a^2\]", "$x$ and $1 \\le n$,\n\n$$\na^2\n$$"),
        (r"\begin{align*}a&=1\\b&=2\end{align*}", "$$\n\\begin{aligned}a&=1\\\\b&=2\\end{aligned}\n$$"),
        (r"$\mbox{if $n$ is}{\rm d}$", r"$\text{if }n\text{ is}{\mathrm{d}}$"),
        (r"\newcommand{\maxn}{N}\def\sq#1{#1^2}$n\le\maxn+\sq{x}$", r"$n\le N+x^2$"),
        (r"\newcommand{\hi}[2][you]{#2, #1}\hi{A} \hi[me]{B} \input{part} \constant{k}", "A, you B, me *more* 7"),
        (r"\begin{itemize}\item a \item b \begin{enumerate}\item c\end{enumerate}\end{itemize}", "- a\n- b\n\n  1. c"),
        (
            r"\begin{tabular}{|l|p{3cm}|}\hline A & $|x|$\\ \multicolumn{2}{c}{B}\\\hline\end{tabular}",
            "| A | $\\|x\\|$ |\n| --- | --- |\n| B |  |",
        ),
        ("\\begin{verbatim}\n a %\\b\n\n\n$\n\\end{verbatim} \\verb|{%|", "```\n a %\\b\n\n\n$\n```\n\n`{%`"),
        ("\\begin{quote}\\begin{lstlisting}[x]\na\nb\n\\end{lstlisting}\\end{quote}", "> ```\n> a\n> b\n> ```"),
        (
            r"\href{https://example.org/a%20b}{A} \url{https://example.org/a_b}",
            "[A](<https://example.org/a%20b>) <https://example.org/a_b>",
        ),
        (r"A\footnote{B $c$}.", "A[^1].\n\n[^1]: B $c$"),
        (r"\illustration{0.25}{a}{By X}", '<img src="figures/a.png" alt="Figure" width="175">\n\nBy X'),
        (
            r"\begin{figure}[h]\centering\includegraphics[width=3cm]{a}\caption{C}\end{figure}",
            "![Figure](figures/a.png)\n\nC",
        ),
        (r"a \iffalse x \ifx\a\b $\iff$ \else y \fi z \fi b \iffalse x \else c \fi", "a  b  c"),
        (r"\newif\ifkey \ifkey x \fi a \keytrue \ifkey b \else x \fi \if0 x \fi", "a   b"),
        (r"\let\ifkey\iffalse a\ifkey \ifodder x\fi y\fi", "a"),
        (r"\ifplastex web\else print\fi, \ifpdf print\else web\fi", "web,  web"),
        (r"\newif\ifplastex\plastexfalse\unless\ifplastex print\else web\fi", "web"),
        (
            r"See \ref{y}, \autoref{t}.\begin{figure}\caption{A}\end{figure}"
            r"\begin{table}\label{t}\caption[t]{T}\end{table}\begin{figure}\caption{B}\label{y}\end{figure}",
            "See 2, Table\xa01.\n\nFigure\xa01: A\n\nTable\xa01: T\n\nFigure\xa02: B",
        ),
        (
            r"\begin{figure}\begin{subfigure}{2cm}\caption{A}\label{a}\end{subfigure}\caption{B}\end{figure}\ref{a}",
            "(a) A\n\nFigure\xa01: B\n\n1a",
        ),
        (
            r"\begin{align}a\nonumber\\b\label{b}\end{align}\eqref{b}",
            "$$\n\\begin{aligned}a\\\\b\\qquad(1)\\end{aligned}\n$$\n\n(1)",
        ),
        (r"\begin{enumerate}\item a\item\label{b} b\end{enumerate}Rule \ref{b}", "1. a\n2. b\n\nRule 2"),
        (r"\section{A}\subsection{B}\label{b}\ref{b} \verb|\ref{b}|", "## 1 A\n\n### 1.1 B\n\n1.1 `\\ref{b}`"),
        (r"$2$3, 4{$x$} and $y$", r"\(2\)3, 4\(x\) and $y$"),
        (r"\includegraphics{b}", "[Figure (PDF)](figures/b.pdf)"),
    ],
)
def test_common_latex(tex, markdown):
    converted = convert(tex)
    assert (converted.text, converted.lost) == (markdown, ())


def test_what_is_not_converted_is_named_and_keeps_its_words():
    converted = convert(r"\odd{A} \begin{tikzpicture}\draw;\end{tikzpicture}\includegraphics{c} $\odder$")
    assert converted.text.split() == ["A", r"`\odder`"]
    assert converted.lost == (r"\odd", "a tikzpicture", "the missing picture c", r"the formula \odder")


def test_a_reference_to_no_label_is_marked_and_named():
    converted = convert(r"Figure \ref{gone}.")
    assert (converted.text, converted.lost) == ("Figure ??.", (r"\ref{gone}",))


@pytest.mark.parametrize("tex", [r"\def\a{\a}\a", r"\def\a#1{\a{#1#1}}\a{x}", "x" * 300_000], ids=len)
def test_macros_that_do_not_end(tex):
    with pytest.raises(TooLarge):
        convert(tex)


PIECES = r"""{ } [ ] $ $$ \[ \( & \\ % # ~ a \item \textbf \tt \texttt \def \newcommand \a \verb| \href \url \caption
    \illustration \footnote \multicolumn \input \section \frac \sqrt \' \verbatimblock \begin \end \begin{tabular}
    \end{tabular} \begin{itemize} \end{itemize} \begin{verbatim} \end{verbatim} \begin{align} \end{align}"""


@given(st.lists(st.sampled_from([*PIECES.split(), " ", "\n\n", "\0", "\1", "\2"]), max_size=12))
def test_broken_latex_still_gives_text(pieces):
    with suppress(TooLarge):
        assert not {"\0", "\1", "\2"} & set(convert("".join(pieces)).text)


def test_markdown_survives_the_way_there_and_back():
    markdown = (
        "## In\n\n**A** *b* `c_{d}\\^` $x^2$ costs \\$5 & 10% \\[#\\] a--b ~\\<[^1]\n\n- one\n- two\n\n1. first\n\n"
        "> said\n\n```\na\n \\b\n```\n\n$$\ny_1\n$$\n\n| P | Q |\n| --- | --- |\n"
        "| [r](https://example.org/#a%20b) | s |\n\n"
        "[^1]: Note\n"
    )
    back = convert(to_latex(f"# Title\n\n{markdown}", PICTURES.get))
    assert back.lost == ()
    assert parser().render(back.text) == parser().render(markdown)
