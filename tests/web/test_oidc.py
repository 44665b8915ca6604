"""Sign-in by OpenID Connect, against npm's oidc-provider. NODE_PATH must lead to it; .ci/run installs it."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urljoin

import pytest

from judge.model.errors import InputError
from judge.web.people.oidcsettings import read_oidc_settings
from tests.support.command import SUM
from tests.support.server import PASSWORD

SECRET = "the client's secret"


class Provider:
    def __init__(self, process):
        self.process = process
        self.issuer = process.stdout.readline().strip()
        self.options = ["--oidc", self.issuer, "--oidc-client", "judge"]

    def register(self, server):
        """Until then it answers every request with 503."""
        print(re.search(r"redirect address: (\S+)", server.printed)[1], file=self.process.stdin, flush=True)
        assert "ready\n" in self.process.stdout

    def way_back(self, user, claims, target=""):
        """The address to which the provider sends somebody who has signed in there."""
        address = html.unescape(re.search(r'href="([^"]+)">Go on', user.post("sign-in/oidc", next=target).text)[1])
        while address.startswith(self.issuer):
            query = {"claims": json.dumps(claims) if claims else ""} if "/interaction/" in address else None
            address = urljoin(address, user.get(address, params=query).headers["Location"])
        return address

    def outcome(self, server, **claims):
        """The id of the account that a new browser gets into, or why it gets into none."""
        user = server.stranger()
        response = user.get(self.way_back(user, claims))
        if response.status_code == 303:
            return re.search(r"<dt>Id</dt><dd>(.*?)</dd>", user.text("account"))[1]
        assert user.get("account").status_code == 302
        return html.unescape(re.search(r'role="alert">(.*?)</p>', response.text)[1])


@pytest.fixture
def provider(judge):
    find = ["node", "-p", "require.resolve('oidc-provider')"]
    if not shutil.which("node") or subprocess.run(find, capture_output=True, check=False).returncode:
        pytest.skip("NODE_PATH does not lead to npm's oidc-provider")
    judge.env |= {"JUDGE_OIDC_SECRET": SECRET, "no_proxy": "127.0.0.1"}
    command = ["node", Path(__file__).parent / "data" / "provider.cjs", SECRET]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Provider(process)
        finally:
            process.kill()


def verified(key, **claims):
    return {"sub": f"of-{key}", "email": f"{key}@example.edu", "email_verified": True} | claims


def test_only_people_on_the_roster_get_in(serve, course, provider, visit):
    server = serve(course, "s001", "s002", "s003", "strasse", options=provider.options)
    assert f"cannot use {provider.issuer}" in server.printed
    assert "the server&#39;s log says why" in server.stranger().post("sign-in/oidc").text
    provider.register(server)

    typed_code_survives_the_way_there_and_back(server, provider, visit)
    an_address_counts_only_if_it_is_verified(server, provider)
    the_first_sign_in_ties_the_account_to_a_person(server, provider)
    an_answer_works_once_and_in_one_browser(server, provider)
    assert SECRET not in server.log.read_text()

    course.edit(server.judge.folder / "roster.csv", "s003,Student s003,s003@example.edu\n", "")
    server.stop()
    server.options += ["--oidc-claim", "preferred_username"]
    server.start()
    assert "no longer on this course's roster" in provider.outcome(server, sub="at-microsoft")
    assert provider.outcome(server, sub="new", preferred_username="Strasse") == "strasse"
    assert "not on this course's roster" in provider.outcome(server, sub="other", preferred_username="teacher")
    assert "did not send your preferred_username" in provider.outcome(server, **verified("s004"))


def typed_code_survives_the_way_there_and_back(server, provider, visit):
    student = server.user("s001")
    tab = student.browse(visit, "problems/sum", java_script_enabled=False)
    page = tab.page
    page.context.route(f"{provider.issuer}/**", lambda route: route.continue_())
    page.fill("[name=code]", SUM)
    student.post("sign-out")
    page.click("button:text('Hand in')")
    page.click("text=Sign in with 127.0.0.1")
    page.fill("[name=claims]", json.dumps(verified("s001")))
    page.click("text=Allow")
    page.wait_for_selector("#sign-out")
    assert page.input_value("[name=code]") == SUM
    assert not tab.outside


def an_address_counts_only_if_it_is_verified(server, provider):
    doubt = "does not say that it has verified"
    assert doubt in provider.outcome(server, **verified("s002", email_verified=False))
    assert doubt in provider.outcome(server, **verified("s002", email_verified="false"))
    assert doubt in provider.outcome(server, sub="x", email="s002@example.edu", preferred_username="s002")
    assert doubt in provider.outcome(server, **verified("x", email="s002"))
    assert "s009@example.edu is not on this course's roster" in provider.outcome(server, **verified("s009"))
    assert "not on this course's roster" in provider.outcome(server, **verified("straße"))
    assert "cancelled" in provider.outcome(server)
    assert provider.outcome(server, **verified("s002", email="S002@Example.edu")) == "s002"
    assert provider.outcome(server, sub="at-microsoft", email="s003@example.edu", xms_edov=True) == "s003"
    assert server.teacher.post("staff/people/add", key="a001@example.edu", role="Assistant").status_code == 200
    assert provider.outcome(server, **verified("a001")) == "a001@example.edu"


def the_first_sign_in_ties_the_account_to_a_person(server, provider):
    assert provider.outcome(server, **verified("s002", email="renamed@example.edu")) == "s002"
    successor = verified("s002", sub="successor")
    assert "Another account at your provider" in provider.outcome(server, **successor)
    server.user("s002")
    assert provider.outcome(server, **successor) == "s002"
    assert "not on this course's roster" in provider.outcome(server, **verified("s002", email="renamed@example.edu"))
    assert server.stranger().post("sign-in", key="s002", password=PASSWORD).status_code == 303


def an_answer_works_once_and_in_one_browser(server, provider):
    user, other = server.stranger(), server.stranger()
    address = provider.way_back(user, verified("s001"), target="//elsewhere.invalid/")
    assert other.get(address).status_code == 400
    assert user.get(address).headers["Location"] == "/"
    assert user.get(address).status_code == 400

    spent_code = re.search(r"code=[^&]+", address)[0]
    assert other.get(re.sub(r"code=[^&]+", spent_code, provider.way_back(other, verified("s009")))).status_code == 502
    assert "invalid_grant" in server.log.read_text()
    assert other.get("account").status_code == 302


@pytest.mark.parametrize(
    ("issuer", "client", "cause"),
    [
        ("https://provider.invalid", None, "--oidc and --oidc-client go together"),
        ("http://provider.invalid", "judge", "with HTTPS"),
        ("https://provider.invalid", "judge", "set JUDGE_OIDC_SECRET"),
    ],
)
def test_mistakes_in_the_settings_are_named(issuer, client, cause):
    with pytest.raises(InputError, match=cause):
        read_oidc_settings(issuer, client, None)
