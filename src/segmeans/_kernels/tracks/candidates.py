"""The things that each track could go on with, and what each such pair is worth."""

import numpy as np

from ..runtime.arrays import empty, fill, zeros
from ..runtime.compile import helper, kernel
from .table import HIDDEN, UNSEEN, VELOCITY, WIDTH, expected_place, squared_distance

MOST_CANDIDATES = 8  # For each track, so that memory grows only with their number, however far they reach.
# A pair keeps this share of its worth if the thing has stopped or turned back, and again if the track had
# no thing in the last frame.
_UNLIKELY = 0.5


@helper
def _first_from(values: np.ndarray, least: float) -> int:
    """The first index of rising values at which they are `least` or more."""
    first, count = 0, values.size
    while count:  # With no branch on the values, which would be mispredicted half of the time.
        half = count // 2
        first += (values[np.uint64(first + half)] < least) * (count - half)
        count = half
    return first


@helper
def _reach(tracks: np.ndarray, track: int, max_distance: float) -> float:
    """How far a track looks for its thing: `max_distance`, or if that is 0, two widths and a frame's move."""
    if max_distance:
        return max_distance
    a, b, c = tracks[track, VELOCITY], tracks[track, VELOCITY + 1], tracks[track, VELOCITY + 2]
    return 2 * tracks[track, WIDTH] + np.sqrt(a * a + b * b + c * c)


@helper
def _nearness(squared: float, width: float) -> float:
    """From 1 at no distance, to a quarter at a distance of `width`, and never quite 0."""
    return 1 / (1 + squared / width / width) ** 2


@kernel
def find_candidates(
    tracks: np.ndarray, things: np.ndarray, order: np.ndarray, axis: int, max_distance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each track's candidates and their worths, best first, in rows that are padded with -1 and 0.

    A candidate is within reach of where the track's thing is expected, or of where it was last measured. A
    difference in width counts against it as a distance does. `order` sorts the things along `axis`.
    """
    candidates = empty((len(tracks), MOST_CANDIDATES), np.int64)
    worths = zeros((len(tracks), MOST_CANDIDATES), np.float64)
    fill(candidates, -1)
    across = 1 if axis == 2 else 2
    along_axis, across_axis = empty(order.size, np.float64), empty(order.size, np.float64)
    for at in range(order.size):
        along_axis[at], across_axis[at] = things[order[at], axis], things[order[at], across]
    for track in range(len(tracks)):
        expected, last = expected_place(tracks, track), (tracks[track, 0], tracks[track, 1], tracks[track, 2])
        reach = _reach(tracks, track, max_distance)
        trust = _UNLIKELY if tracks[track, UNSEEN] or tracks[track, HIDDEN] else 1.0
        first = _first_from(along_axis, min(expected[axis], last[axis]) - reach)
        end = max(expected[axis], last[axis]) + reach
        middle = (expected[across] + last[across]) / 2
        half_span = abs(expected[across] - last[across]) + reach
        for at in range(np.uint64(first), np.uint64(order.size)):
            if along_axis[at] > end:
                break
            if abs(across_axis[at] - middle) > half_span:
                continue
            thing = order[at]
            from_expected = squared_distance(expected, things, thing)
            from_last = squared_distance(last, things, thing)
            if min(from_expected, from_last) > reach * reach:
                continue
            width = things[thing, WIDTH]
            growth = (width - tracks[track, WIDTH]) ** 2
            moved_on = _nearness(from_expected + growth, width)
            worth = trust * max(moved_on, _UNLIKELY * _nearness(from_last + growth, width))
            for rank in range(MOST_CANDIDATES):  # Insert it, and move the lesser ones along.
                if worth > worths[track, rank]:
                    worth, worths[track, rank] = worths[track, rank], worth
                    thing, candidates[track, rank] = candidates[track, rank], thing
    return candidates, worths
