"""The named cases in the order given, to put empty and equal blocks in every position."""

import sys

from layout import from_picture

PICTURES = {
    "full": "oo oo @o oo",  # no move
    "walled": ".. .. o. o? @o ?? ??",  # no move
    "top": "@ . o o o",  # no move
    "step": "?? ?? .. @. ?? ??",
    "chain": "??? ??? ... o.. ... .o. .o@ ???",
}

print("".join(from_picture(PICTURES[name].split()) for name in sys.argv[1:]), end="")
