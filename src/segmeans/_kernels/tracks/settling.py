"""The pairs of a track and a thing that need no solver."""

import numpy as np

from ..runtime.arrays import empty, fill, zeros
from ..runtime.compile import helper, kernel

_PASSES = 3  # Each can settle pairs whose rivals the last one took away.


@helper
def _two_greatest(best: float, second: float, worth: float) -> tuple[float, float]:
    return max(best, worth), max(second, min(best, worth))


@helper
def _first_choice(worths: np.ndarray, track: int) -> tuple[int, float]:
    """The rank of a track's best pair, and the worth of its next best."""
    first, best, second = 0, 0.0, 0.0
    for rank in range(worths.shape[1]):
        first = rank if worths[track, rank] > best else first
        best, second = _two_greatest(best, second, worths[track, rank])
    return first, second


@kernel
def settle(candidates: np.ndarray, worths: np.ndarray, things: int) -> np.ndarray:
    """Each track's thing where that is beyond doubt, or -1. Clears the worths of pairs that this rules out.

    A pair that is worth more than its track's next best and its thing's next best together is in every
    matching of the greatest total worth, since putting it in could cost no more than those two.
    """
    matches, taken = empty(len(candidates), np.int64), zeros(things, np.uint8)
    fill(matches, -1)
    bests, seconds = empty(things, np.float64), empty(things, np.float64)
    for _ in range(_PASSES):
        fill(bests, 0.0)
        fill(seconds, 0.0)
        for track in range(len(candidates)):
            for rank in range(candidates.shape[1]):
                thing, worth = candidates[track, rank], worths[track, rank]
                if worth > 0:
                    bests[thing], seconds[thing] = _two_greatest(bests[thing], seconds[thing], worth)
        for track in range(len(candidates)):
            first, runner_up = _first_choice(worths, track)
            if worths[track, first] > 0:
                choice = candidates[track, first]
                if worths[track, first] > runner_up + seconds[choice]:
                    matches[track], taken[choice] = choice, 1
        for track in range(len(candidates)):
            for rank in range(candidates.shape[1]):
                if worths[track, rank] > 0 and (matches[track] >= 0 or taken[candidates[track, rank]]):
                    worths[track, rank] = 0
    return matches
