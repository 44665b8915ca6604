"""Bounds how much of something one person or address may use in a stretch of time."""

import math
import threading
import time
from collections.abc import Hashable

_MAX_KEYS = 50_000


class Throttle:
    """Each key has `allowance` to spend, and gets that much back in every `seconds`. It is forgotten at a restart."""

    def __init__(self, allowance: float, seconds: float) -> None:
        self._cost = seconds / allowance  # of one unit, in seconds
        self._seconds = seconds
        self._paid_off: dict[Hashable, float] = {}  # when each key has its whole allowance again
        self._lock = threading.Lock()

    def spend(self, key: Hashable, amount: float = 1) -> int:
        """Returns 0, or else spends nothing and returns how many seconds the key has to wait."""
        now = time.monotonic()
        with self._lock:
            paid_off = max(now, self._paid_off.get(key, now)) + amount * self._cost
            if paid_off - now > self._seconds + 0.001:
                return math.ceil(paid_off - now - self._seconds)
            self._paid_off.pop(key, None)
            self._paid_off[key] = paid_off
            if len(self._paid_off) > _MAX_KEYS:
                del self._paid_off[next(iter(self._paid_off))]
            return 0

    def refund(self, key: Hashable, amount: float = 1) -> None:
        with self._lock:
            if key in self._paid_off:
                self._paid_off[key] -= amount * self._cost
