"""Reads the staff's pages of a server."""

import html
import re


def words(page):
    """The text of a page or of a response, on one line."""
    markup = getattr(page, "text", page)
    return " ".join(html.unescape(re.sub(r"</?(?:span|a|b|strong|ins|del|time)\b[^>]*>", "", markup)).split())


def section(page, name):
    return words(re.search(rf'<section id="{name}".*?</section>', page, re.DOTALL)[0])


def pages_of_people(staff):
    """The address of each person's page, by id."""
    found = re.findall(r'<th scope="row"><a class="who" href="([^"]+)">([^<]+)', staff.text("staff/people"))
    return {html.unescape(key): address for address, key in found}


def upload_roster(teacher, data, name="roster.csv", **fields):
    return teacher.post("staff/people/roster", files={"roster": (name, data)}, **fields)


def confirm_roster(teacher, preview, **fields):
    """Presses a button of the page that says what a roster would change."""
    assert preview.status_code == 200, words(preview)
    hidden = re.findall(r'<input type="hidden" name="(name|data|encoding|stamp)" value="([^"]*)"', preview.text)
    return teacher.post("staff/people/roster", **{name: html.unescape(value) for name, value in hidden}, **fields)
