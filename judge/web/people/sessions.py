"""Who a browser is signed in as. Changing a password ends the account's other sessions."""

import logging

from django.http import HttpRequest
from django.middleware.csrf import rotate_token
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from judge.web.models.accounts import Account

log = logging.getLogger("judge")

_ACCOUNT, _PROOF = "account", "proof"


def start_session(request: HttpRequest, account: Account) -> None:
    request.session.flush()
    request.session.update({_ACCOUNT: account.pk, _PROOF: account.get_session_auth_hash()})
    rotate_token(request)
    Account.objects.filter(pk=account.pk).update(last_login=timezone.now())
    request.session.save()  # now, so that a failure is told
    log.info("%s signed in from %s", account.key, request.META.get("REMOTE_ADDR"))


def signed_in(request: HttpRequest) -> Account | None:
    if _ACCOUNT not in request.session:
        return None
    account = Account.objects.filter(pk=request.session[_ACCOUNT], is_active=True).first()
    if account and constant_time_compare(request.session[_PROOF], account.get_session_auth_hash()):
        return account
    return None
