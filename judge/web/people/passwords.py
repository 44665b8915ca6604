"""Checks passwords, no faster than a person could guess, and takes new ones."""

import logging

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import CommonPasswordValidator
from django.core.exceptions import ValidationError

from judge.model.text import counted, folded
from judge.web.http.refusal import Refusal
from judge.web.http.routing import Request
from judge.web.models.accounts import Account
from judge.web.people.accounts import find_account

log = logging.getLogger("judge")

SHORTEST, LONGEST = 8, 500


def check_password(request: Request, key: str, password: str) -> Account:
    """Raises a Refusal, whose words and delay tell nobody without the password whether the account exists."""
    account = find_account(key)
    who, where = account.folded_key if account else folded(key), request.META.get("REMOTE_ADDR", "")
    throttles = request.server.throttles
    budgets = [(throttles.guesses_here, (who, where)), (throttles.guesses_from, where), (throttles.guesses_at, who)]
    for throttle, guesser in budgets:
        if wait := throttle.spend(guesser):
            raise Refusal(
                429, f"There were too many wrong passwords. Wait {counted(wait, 'second')}.", retry_after=wait
            )
    if not (account and account.has_usable_password()):
        make_password(password)
    elif account.check_password(password):
        for throttle, guesser in budgets:
            throttle.refund(guesser)
        if not account.is_active:
            log.warning("%s could not sign in from %s, since the account is closed", account.key, where)
            raise Refusal(401, "This account is closed. If you are still in the course, ask your teacher to open it.")
        return account
    # What was typed as an unknown id may be a password.
    log.warning("a wrong password for %s from %s", account.key if account else "an unknown id", where)
    raise Refusal(401, "The id or the password is wrong.")


def new_password(request: Request, account: Account) -> str:
    """The one that the form gives twice."""
    password = request.POST.get("password", "")
    if not SHORTEST <= len(password) <= LONGEST:
        raise Refusal(400, f"A password has {SHORTEST} to {LONGEST} characters.")
    if password != request.POST.get("again"):
        raise Refusal(400, "The two passwords differ.")
    if folded(password) in (account.folded_key, account.email) or _is_common(password):
        raise Refusal(400, "That password is too easy to guess. A few words make a good one.")
    return password


def _is_common(password: str) -> bool:
    try:
        CommonPasswordValidator().validate(password)
    except ValidationError:
        return True
    return False
