"""The checking kit in a problem's download."""

from contextlib import closing

import pytest

from judge.cli.session import Session
from judge.model.errors import InputError
from judge.service.publish import problem_download


def test_the_server_gets_the_same_download_and_none_of_a_draft(full_site, course):
    full_site.add("later")
    course.edit("course.yaml", "order:", "drafts: [later]\norder:")
    site = full_site.build()
    with closing(Session(course.root, None, warm=True)) as session:
        assert problem_download(session.judge, "sum", site.public) == site.files["downloads/sum.zip"]
        with pytest.raises(InputError, match="later is not public"):
            problem_download(session.judge, "later", site.public)


@pytest.mark.parametrize("name", ["Check.py", "check_files/notes.txt"])
def test_a_handout_may_not_replace_the_kit(site, course, name):
    course.write(f"problems/sum/{name}", "mine\n")
    course.edit("problems/sum/problem.yaml", "limits:", f"attachments: {name}\nlimits:")
    (error,) = site.errors()
    assert "would collide with the students' checking kit" in error
