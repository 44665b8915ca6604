"""Marking by hand in Chromium."""

from tests.support.command import SUM
from tests.support.server import PASSWORD, WRONG, in_days

COURSE = f"""\
title: CS 1
zone: UTC
assignments:
  hw1: {{title: Week 1, problems: [sum], due: {in_days(3)}, rubric: {{style: 10, design: 5}}}}
"""
MARKUP = "</textarea></script><img src=x onerror=alert(1)>"
COMMENT = f"Name your variables. {MARKUP}"


def test_an_assistant_marks_by_keyboard_and_a_student_asks_for_a_second_look(serve, course, visit):
    course.write("course.yaml", COURSE)
    server = serve(course, "s001", "s002")
    for key, source in (("s001", f"# {MARKUP}\n{WRONG}"), ("s002", SUM)):
        server.user(key).result(server.user(key).hand_in(source))
    tab = server.assistant.browse(visit)
    page, keys = tab.page, tab.page.keyboard
    page.click("a:text-is('Marking')")
    page.wait_for_url("**/marking/hw1")
    tab.check()

    keys.press("Control+Enter")
    page.wait_for_selector("#keys")
    assert "s001" in page.inner_text("h1")
    assert MARKUP in page.inner_text(".code-lines")
    keys.type("7\n3")
    page.click(".line:nth-child(2) code")
    keys.type(COMMENT)
    keys.press("Escape")
    keys.press("ArrowDown")
    keys.press("Enter")
    assert page.inner_text(".reusable") == COMMENT
    tab.check()
    keys.press("Escape")
    assert page.locator(".code-lines textarea").count() == 1
    keys.press("Control+Enter")

    page.wait_for_selector("text=Saved for Student s001 (s001): style 7, design 3. 1 to go.")
    page.wait_for_selector("#keys")
    page.click(".line code")
    keys.type("variables name")
    keys.press("ArrowDown")
    keys.press("Enter")
    assert page.input_value(".code-lines textarea") == COMMENT
    assert page.locator("img").count() == 0
    page.fill("[name=points-style]", "9")
    page.fill("[name=points-design]", "5")

    server.assistant.post("sign-out")
    keys.press("Enter")
    with page.context.expect_page() as opened:
        page.click("text=sign in in another tab")
    opened.value.fill("[name=key]", "a001")
    opened.value.fill("[name=password]", PASSWORD)
    opened.value.click("button:text('Sign in')")
    opened.value.wait_for_selector("#sign-out")
    page.click("#next")
    page.wait_for_selector("text=Everything is marked.")
    page.click("text=Release the marks")
    page.click("text=Release now")
    page.wait_for_selector("text=Students can now see")

    own = server.user("s002").browse(visit)
    own.page.click("text=Your marks")
    assert "114 / 115" in own.page.inner_text(".total")
    assert COMMENT in own.page.inner_text(".listing")
    own.page.click("text=Ask for a second look")
    own.page.fill("[name=question]", "The task calls them a and b.")
    own.check()
    own.page.click("text=Send the request")
    own.page.wait_for_selector("text=Staff have not answered yet")

    page.click("#papers a:has-text('s002')")
    page.wait_for_selector("[name^=answer]:focus")
    keys.type("So it does.")
    page.fill("[name=points-style]", "10")
    keys.press("Control+Enter")
    page.wait_for_selector("text=Everything is marked.")
    own.page.reload()
    assert "So it does." in own.page.inner_text("#second-look")
    assert "115 / 115" in own.page.inner_text(".total")
