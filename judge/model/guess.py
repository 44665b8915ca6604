"""What the judge had to guess. A guess travels with its program, ruling or submission to `grading.review`."""

from enum import StrEnum

from msgspec import Struct


class Stake(StrEnum):
    """How a wrong guess would bear on the score. The teacher is told only where that could have happened."""

    COST = "cost"  # the student may have lost points by it
    GAIN = "gain"  # the student may have full marks by it
    EITHER = "either"


class Guess(Struct, frozen=True):
    """It is worded for the teacher, and may quote a hidden test."""

    what: str  # follows the submission's path, such as "was read as Windows-1252"
    remedy: str
    stake: Stake = Stake.COST
