"""A person's own password, and their tokens for the API."""

from django.http import HttpResponse

from judge.web.http.refusal import Refusal, not_found
from judge.web.http.rendering import go_to, page
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Credential, Role
from judge.web.people.accounts import issue_token
from judge.web.people.passwords import check_password, new_password
from judge.web.people.sessions import start_session

routes = Routes()

_MAX_TOKENS = 20


@routes.form("account", Role.STUDENT)
def account(request: Request) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    me = request.account
    try:
        password = new_password(request, me)
        check_password(request, me.key, request.POST.get("old", ""))
    except Refusal as refusal:
        return _page(request, status=refusal.status, error=str(refusal))
    me.set_password(password)
    me.save(update_fields=["password"])
    start_session(request, me)
    return go_to(request, "account", notice="Your password is changed, and your other browsers are signed out.")


@routes.post("account/tokens", Role.STUDENT)
def new_token(request: Request) -> HttpResponse:
    if len(_tokens(request)) >= _MAX_TOKENS:
        raise Refusal(400, f"You have {_MAX_TOKENS} tokens. Revoke one first.")
    return _page(request, token=issue_token(request.account, request.typed("label")))


@routes.post("account/tokens/<int:number>/revoke", Role.STUDENT)
def revoke_token(request: Request, number: int) -> HttpResponse:
    token = next((token for token in _tokens(request) if token.pk == number), None)
    if token is None:
        raise not_found("token")
    token.delete()
    return go_to(request, "account", notice="The token is revoked.")


def _tokens(request: Request) -> list[Credential]:
    return list(Credential.objects.filter(account=request.account, kind=Credential.Kind.TOKEN).order_by("pk"))


def _page(request: Request, *, status: int = 200, error: str = "", token: str = "") -> HttpResponse:
    return page(request, "account", status=status, error=error, token=token, tokens=_tokens(request))
