"""Which commits the dashboard measures."""

import math
from collections.abc import Collection, Sequence


def choose(history: Sequence[str], measured: Collection[str], count: int) -> list[str]:
    """About `count` commits spread over `history`, which is newest first, and always its newest.

    Where a nearby commit has been measured already, it is chosen instead, so that a later run has less to do.
    """
    stride = (len(history) - 1) / max(count - 1, 1)
    known = [at for at, commit in enumerate(history) if commit in measured]
    places = [0]
    for step in range(1, count):
        place = round(step * stride)
        nearest = min(known, key=lambda at: abs(at - place), default=math.inf)
        places.append(nearest if abs(nearest - place) <= math.ceil(stride / 2) else place)
    return [history[at] for at in sorted(set(places))]
