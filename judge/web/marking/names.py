"""Hides from a marker whose work it is. That is against bias, and keeps no secret: other pages name everybody."""

import html
import re

from django.utils.crypto import salted_hmac
from markupsafe import Markup

from judge.web.marking.stored import Paper

_BLOT = "███"
_PROSE = re.compile(r'(?<=<span class="[cs]">)[^<]+')  # comments and strings, in a highlighted line
_SHORTEST = 3  # of the words that are blotted out


class Names:
    def __init__(self, *, hidden: bool) -> None:
        self.hidden = hidden

    def label(self, paper: Paper) -> str:
        """A hidden student has another label in each assignment, and the same one for every marker."""
        account = paper.account
        if self.hidden:
            return f"Student #{salted_hmac('marking', f'{paper.assignment.name} {account.pk}').hexdigest()[:6]}"
        return f"{account.name} ({account.key})" if account.name else account.key

    def in_order(self, papers: list[Paper]) -> list[Paper]:
        """The order of the roster would give hidden names away."""
        return sorted(papers, key=self.label) if self.hidden else papers

    def text(self, paper: Paper, text: str) -> str:
        """Without the student's ids and the words of their name."""
        if not self.hidden:
            return text
        account = paper.account
        words = {account.key, *account.aliases, *re.findall(r"\w+", account.name)}
        known = sorted((word for word in words if len(word) >= _SHORTEST), key=len, reverse=True)
        if account.name and not account.name.isascii():
            known.insert(0, account.name)  # a whole name may be shorter, as in Chinese
        if not known:
            return text
        return re.sub(rf"(?i)(?<![a-z0-9])({'|'.join(map(re.escape, known))})(?![a-z0-9])", _BLOT, text)

    def code(self, paper: Paper, line: Markup) -> Markup:
        """Only comments and strings change, since a student may be called Max."""
        if not self.hidden:
            return line
        return Markup(_PROSE.sub(lambda run: html.escape(self.text(paper, html.unescape(run[0])), quote=False), line))
