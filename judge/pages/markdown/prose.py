"""One Markdown text (a statement, an explanation or the introduction) as HTML that is safe to publish."""

import re
from html import escape, unescape
from itertools import pairwise
from unicodedata import normalize

from markdown_it.token import Token
from markupsafe import Markup
from msgspec import Struct

from judge.course.comments import without_comments
from judge.languages.highlight import highlight
from judge.model.errors import Warn
from judge.pages.errors import ErrorCollector, SourceLocation
from judge.pages.markdown.formulas import Formulas
from judge.pages.markdown.labels import has_formula, label_html
from judge.pages.markdown.parser import is_wide, lint, parser
from judge.pages.markdown.rawhtml import RawHtml
from judge.pages.site.links import SiteLinks

_SHORT_CODE = 40  # lines; on paper, such a block is not split
_SHORT_CELL = 8  # characters of Chinese or Japanese; such a cell stays on one line
_IMAGE = re.compile(r'<img [^<>]*?src="([^"]*)"[^<>]*>')
# The same character is drawn differently in each of these languages, so a browser needs to know which it is.
_SCRIPTS = {
    "ja": re.compile("[\u3041-\u30fa]"),
    "ko": re.compile("[\uac00-\ud7a3]"),
    "zh": re.compile("[\u4e00-\u9fff]"),
}


class Prose(Struct, frozen=True):
    html: Markup = Markup()
    heading: Markup = Markup()  # the text's own title, where the page has none
    language: str = ""
    heading_words: str = ""  # the same without markup


def guess_language(text: str) -> str:
    """Japanese, Korean or Chinese, where a fair part of the text is. An English text may name a shogi piece."""
    if sum(len(script.findall(text)) for script in _SCRIPTS.values()) * 10 < len(text):
        return ""
    return next((language for language, script in _SCRIPTS.items() if script.search(text)), "")


class ProseWriter:
    """Renders one text that starts at `place`, for `page`."""

    def __init__(
        self, text: str, place: SourceLocation, page: str, links: SiteLinks, errors: ErrorCollector, warn: Warn
    ) -> None:
        kept, self._origins = "", [0]
        with errors.at(place):
            kept, self._origins = without_comments(text, place.file, place.line)
        # DOS tools end a file with Ctrl-Z, and text copied from a web page has no-break spaces after its marks.
        self._text = re.sub(r"(?m)^( *(?:#+|[-*+]|\d+\.))\xa0", r"\1 ", kept.rstrip("\x1a"))
        self._place = place
        self._page = page
        self._links = links
        self._errors = errors
        self._warn = warn
        self._anchors = links.anchors[page]
        self._formulas = Formulas()
        self._raw = RawHtml(kept, self._address)

    def render(self, *, title: str | None = None, top_level: int = 2) -> Prose:
        """A first heading that equals `title` is taken out; with an empty title, any first heading is."""
        env = {"docId": self._place.file.stem}  # keeps the footnotes of a page's texts apart
        tokens = parser().parse(self._text, env)
        for line, message, fix in lint(tokens, self._text):
            self._warn(self._at(line).diagnostic(message, fix))
        for index, token in enumerate(tokens):
            self._block(token, tokens[index + 1 : index + 2])
        heading = _take_title(tokens, title) if title is not None else None
        _level_headings(tokens, top_level)
        html = parser().renderer.render(_framed(tokens), parser().options, env) + self._raw.finish()
        self._anchors |= self._raw.ids
        for tag, line in self._raw.active:
            message, fix = f"<{tag}> is shown as text", "use Markdown, a picture file or a link"
            self._warn(self._at(line).diagnostic(message, fix))
        html = _IMAGE.sub(self._sized, html)
        if heading is None or title:
            return Prose(Markup(html), language=guess_language(self._text))
        return Prose(Markup(html), Markup(_inline_html([heading])), guess_language(self._text), _plain(heading))

    def _at(self, line: int) -> SourceLocation:
        return self._place.below(self._origins[line])

    def _block(self, token: Token, following: list[Token]) -> None:
        line = token.map[0] if token.map else 0
        if token.type == "inline":
            children = token.children or []
            _join_wide_lines(children)
            for child in children:
                self._inline(child, line + child.meta.get("line", 0))
            _hold_punctuation(children)
        elif token.type == "html_block":
            token.content = self._raw.clean(token.content, line)
        elif token.type == "math_block" or (token.type == "fence" and token.info.strip() == "math"):
            self._formula(token, line, display=True)
        elif token.type in ("fence", "code_block"):
            lexer = re.match(r"[{. ]*([\w+#-]*)", token.info)
            code = highlight(token.content, lexer[1] if lexer else "")
            long = ' class="long"' if token.content.count("\n") > _SHORT_CODE else ""
            _become_html(token, f'<pre tabindex="0"{long}><code>{code}</code></pre>\n')
        elif token.type in ("th_open", "td_open") and sum(map(is_wide, following[0].content)) > _SHORT_CELL:
            token.attrs["class"] = "flowing"
        elif token.type == "heading_open":
            token.attrs["id"] = self._new_anchor(_plain(following[0]))

    def _inline(self, token: Token, line: int) -> None:
        if token.type == "html_inline":
            token.content = self._raw.clean(token.content, line)
        elif token.type.startswith("math_inline"):
            self._formula(token, line, display=token.markup == "$$")
        elif token.type == "link_open":
            address = self._address("a", str(token.attrs["href"]), line)
            token.attrs = {**token.attrs, "href": address} if address else {}
        elif token.type == "image":
            token.attrs["src"] = self._address("img", str(token.attrs["src"]), line)
            token.attrs["class"] = "picture"
            token.children = [Token("text", "", 0, content=_plain(token))]
            self._caption(token, line)

    def _caption(self, image: Token, line: int) -> None:
        """Formulas are read from the title as it was typed, since Markdown takes the backslash from \\{."""
        title = str(image.attrs.get("title", ""))
        typed = image.meta.get("typed_title", title)
        with self._errors.at(self._at(line)):
            image.meta["caption"] = label_html(typed, self._formulas) if has_formula(typed) else escape(title)

    def _sized(self, image: re.Match[str]) -> str:
        """A drawing without a size of its own would shrink to nothing beside another, or in a table."""
        if self._links.is_unsized(unescape(image[1])):
            return image[0].replace('class="picture"', 'class="picture unsized"')
        return image[0]

    def _formula(self, token: Token, line: int, *, display: bool) -> None:
        with self._errors.at(self._at(line)):
            *before, last = self._formulas.pieces(token.content, display=display)
            token.meta["last_piece"] = last
            _become_html(token, "".join([*before, last]))

    def _address(self, tag: str, url: str, line: int) -> str:
        place = self._at(line)
        with self._errors.at(place):
            return self._links.link(url, place, self._page) if tag == "a" else self._links.image(url, place.file.parent)
        return ""

    def _new_anchor(self, heading: str) -> str:
        """Named as GitHub names it, so that links written there still work."""
        words = re.sub(r"[^\w\s-]", "", normalize("NFC", heading).strip().lower())
        slug = anchor = re.sub(r"\s", "-", words) or "section"
        repeats = 0
        while anchor in self._anchors:
            repeats += 1
            anchor = f"{slug}-{repeats}"
        self._anchors.add(anchor)
        return anchor


def _take_title(tokens: list[Token], title: str) -> Token | None:
    shown = (i for i, t in enumerate(tokens) if t.type != "front_matter" and (t.nesting or t.content.strip()))
    start = next(shown, None)
    if start is None or (tokens[start].type, tokens[start].tag) != ("heading_open", "h1"):
        return None
    opening, words, _ = tokens[start : start + 3]
    if title and _folded(title) not in (_folded(words.content), _folded(_plain(words))):
        return None
    if not title and sum(token.tag == "h1" for token in tokens) > 2:  # "# Task", "# Input", …
        return None
    tokens[start : start + 3] = [_html(f'<span id="{escape(str(opening.attrs["id"]))}"></span>')]
    return words


def _html(content: str) -> Token:
    return Token("html_block", "", 0, content=content)


def _become_html(token: Token, content: str) -> None:
    token.meta["text"] = token.content
    token.type, token.content = "html_inline", content


def _inline_html(children: list[Token]) -> str:
    return str(parser().renderer.render(children, parser().options, {}))


def _plain(token: Token) -> str:
    """The words of a heading or of an image's description, with formulas as they were typed."""
    parts = []
    for child in token.children or ():
        if child.type == "html_inline":
            parts.append(child.meta.get("text", ""))
        elif "break" in child.type:
            parts.append(f" {child.content}")
        else:
            parts.append(child.content)
    return "".join(parts)


def _folded(title: str) -> str:
    """Letter case, spacing and a final stop do not make another title."""
    return "".join(normalize("NFC", title).casefold().split()).rstrip(".:")


def _hold_punctuation(children: list[Token]) -> None:
    """Browsers would break a line between a formula and the full stop after it."""
    for token, after in pairwise(children):
        is_formula = "last_piece" in token.meta and token.markup == "$" and after.type == "text"
        if is_formula and (marks := re.match("[.,;:!?)、。，；：！？）]{1,2}", after.content)):
            last = token.meta["last_piece"]
            token.content = f'{token.content.removesuffix(last)}<span class="whole">{last}{marks[0]}</span>'
            after.content = after.content[marks.end() :]


def _join_wide_lines(children: list[Token]) -> None:
    """A line break in Chinese or Japanese text must not become a space."""
    shown = [token for token in children if token.content or token.type == "softbreak"]
    for before, token, after in zip(shown, shown[1:], shown[2:], strict=False):
        if token.type == "softbreak" and is_wide(before.content[-1:]) and is_wide(after.content[:1]):
            token.type = "text"


def _level_headings(tokens: list[Token], top_level: int) -> None:
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    shift = top_level - min((int(token.tag[1]) for token in headings), default=top_level)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) + shift, 6)}"


def _framed(tokens: list[Token]) -> list[Token]:
    """Tables get a frame that scrolls, and a paragraph of nothing but images becomes a row of figures."""
    framed: list[Token] = []
    for token in tokens:
        if token.type == "paragraph_close" and (figures := _figures(framed[-1])):
            framed[-2:] = [_html(f'<div class="figures">{figures}</div>\n')]
        elif token.type == "table_open":
            framed += [_html('<div class="scroll" tabindex="0">'), token]
        elif token.type == "table_close":
            framed += [token, _html("</div>\n")]
        else:
            framed.append(token)
    return framed


def _figures(paragraph: Token) -> str:
    shown = [c for c in paragraph.children or () if c.type != "softbreak" and (c.type != "text" or c.content.strip())]
    if any(child.type != "image" for child in shown):
        return ""
    figures = []
    for image in shown:
        image.attrs.pop("title", None)
        caption = image.meta.get("caption")
        below = f"<figcaption>{caption}</figcaption>" if caption else ""
        figures.append(f"<figure>{_inline_html([image])}{below}</figure>")
    return "".join(figures)
