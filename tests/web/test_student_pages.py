"""The students' pages in Chromium."""

import signal

from tests.support.browser import PHONE
from tests.support.command import SUM, SUM_SPEC
from tests.support.server import PASSWORD, WRONG, in_days, until

COURSE = f"""\
title: CS 1
zone: UTC
late: {{penalty: 10%, per: 1d, cap: 50%}}
slip_days: 1
assignments:
  hw1: {{title: Week 1, problems: [sum], due: {in_days(3)}, attempts: 3}}
"""
MARKUP = "<img src=x onerror=alert(1)>"


def test_a_student_goes_from_the_link_to_a_verdict(serve, course, visit):
    course.write("course.yaml", COURSE)
    course.write("problems/sum/statement.md", "Print $a+b$.\n\n![A dot](dot.svg)\n\n|a|b|\n|--:|:-:|\n|1|2|\n")
    course.write("problems/sum/dot.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    server = serve(course, "s001")
    tab = visit(server.link_of("s001"))
    page = tab.page
    tab.check()
    page.fill("[name=password]", PASSWORD)
    page.fill("[name=again]", PASSWORD)
    page.click("button:text('Sign in')")
    assert "not handed in" in page.inner_text("main")
    tab.check()

    page.click("text=Sum of two")
    page.wait_for_selector("#keys")
    assert "3 attempts left" in page.inner_text(".work")
    page.fill("[name=code]", f"print('{MARKUP}')")
    page.click("text=Run the public tests")
    page.wait_for_selector("#result .badge:text('wrong answer')")
    assert MARKUP in page.inner_text("#result")
    assert page.locator("#result img").count() == 0
    tab.check()

    page.fill("[name=code]", WRONG)
    page.click("text=an input of your own")
    page.fill("[name=input]", "11 12")
    page.click("text=Run on this")
    page.wait_for_selector("#result pre:text('23')")
    assert "none of the arguments" not in page.inner_text(".work")

    page.dblclick("button:text('Hand in')")
    page.wait_for_selector("text=An input that your program gets wrong")
    assert "This is the attempt that counts" in page.inner_text("#result")
    assert "Check the smallest numbers" in page.inner_text("#result")
    tab.check()

    page.click("text=Back to the problem")
    page.wait_for_selector("#keys")  # the editor's script has run
    assert page.input_value("[name=code]") == WRONG
    assert "2 attempts left" in page.inner_text(".work")
    page.set_input_files("[name=file]", course.write(course.root.parent / "Sum (1).py", SUM))
    page.click("button:text('Hand in')")
    page.wait_for_selector("#result .badge:text('accepted')")
    page.click("text=Back to the problem")
    page.wait_for_selector("#keys")
    assert ["counts" in row for row in page.locator(".work .results li").all_inner_texts()] == [True, False]
    page.click(".masthead a:text('CS 1')")
    assert "100 / 100" in page.inner_text("main")

    page.click("text=Student s001")
    tab.check()
    page.click("text=Sign out")
    assert page.evaluate("localStorage.length") == 0
    tab.check()


def test_typed_code_survives_a_lost_connection_and_an_ended_session(serve, course, visit):
    server = serve(course, "s001")
    page = server.user("s001").browse(visit, "problems/sum").page
    page.click("[name=code]")
    page.keyboard.type("if True:\nprint(sum(map(int, input().split())))\npass")
    page.keyboard.press("Shift+Tab")
    typed = "if True:\n    print(sum(map(int, input().split())))\npass"
    assert page.input_value("[name=code]") == typed
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.name") == "file"

    server.stop(signal.SIGKILL)
    page.click("button:text('Hand in')")
    page.wait_for_selector("text=The server cannot be reached")
    server.start()
    server.user("s001").post("sign-out")
    page.click("button:text('Hand in')")
    page.click("text=Sign in again")
    page.fill("[name=key]", "S001@example.edu")
    page.fill("[name=password]", PASSWORD)
    page.click("button:text('Sign in')")
    page.wait_for_selector("#keys")
    assert page.input_value("[name=code]") == typed
    page.click("button:text('Hand in')")
    page.wait_for_selector("#result .badge:text('accepted')")


def test_handing_in_needs_no_script_and_tells_the_cost_of_lateness_first(serve, course, visit):
    course.write("course.yaml", COURSE)
    course.spec(SUM_SPEC.replace('- input: "1 1\\n"', '- {input: "1 1\\n", args: [--plain]}'))
    server = serve(course, "s001")
    student = server.user("s001")
    page = student.browse(visit, "problems/sum", java_script_enabled=False, viewport=PHONE).page
    page.click("text=an input of your own")
    assert "none of the arguments or files" in page.inner_text(".work")
    page.fill("[name=code]", SUM)
    student.post("sign-out")
    page.click("button:text('Hand in')")
    page.fill("[name=key]", "s001")
    page.fill("[name=password]", PASSWORD)
    page.click("button:text('Sign in')")
    assert page.input_value("[name=code]") == SUM

    course.write("course.yaml", COURSE.replace(COURSE.split("due: ")[1][:19], in_days(-1.5)))
    until(lambda: in_days(-1.5)[:10] in server.teacher.text(""))
    page.click("button:text('Hand in')")
    assert "1 slip day used, then 10% off" in page.inner_text("#error")
    assert "1 slip day used, then 10% off" in page.inner_text("#cost")
    assert server.teacher.grades("hw1")["s001"]["total"] == "0"
    page.click("button:text('Hand in')")
    page.wait_for_selector("#result .badge:text('accepted')")
    assert "90 / 100" in page.inner_text("#result")
