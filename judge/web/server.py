"""What all requests of one running server share."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from judge.model.grades import Similar
from judge.model.intake import Review
from judge.model.units import MIB
from judge.service.judge import Judge
from judge.service.live import LiveCourse
from judge.web.attempts.judging import Judging
from judge.web.grading.memo import Memo
from judge.web.hosting.address import Address
from judge.web.hosting.datafolder import DataFolder
from judge.web.http.throttle import Throttle

if TYPE_CHECKING:
    from judge.web.people.oidc import Provider

_HOUR = 3600


class Throttles:
    def __init__(self) -> None:
        self.attempts = Throttle(60, 300)  # by account
        self.bytes = Throttle(100 * MIB, 12 * _HOUR)
        # Wrong passwords. One address cannot lock a student out, and a campus behind one address is not locked out.
        self.guesses_here = Throttle(5, 300)  # by account and address
        self.guesses_at = Throttle(100, _HOUR)  # by account
        self.guesses_from = Throttle(200, 600)  # by address


@dataclass(frozen=True, kw_only=True)
class Server:
    judge: Judge
    live: LiveCourse
    judging: Judging
    folder: DataFolder
    address: Address
    is_demo: bool = False
    provider: "Provider | None" = None  # of OpenID Connect
    throttles: Throttles = field(default_factory=Throttles)
    similar: Memo[list[Similar]] = field(default_factory=Memo)  # both by problem
    reference_doubts: Memo[list[Review]] = field(default_factory=Memo)
