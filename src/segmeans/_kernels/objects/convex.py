"""Which objects are convex, from the spans that `distances` describes.

A flat object is convex if its convex hull holds no other pixel's centre. That is true of every convex shape
that is drawn in pixels, whatever steps its edges have.
"""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.vector import load, store
from .distances import LENGTH, X, Y, Z

_COLUMNS = 8  # Of a span.


@helper
def _is_convex_side(ends: np.ndarray, rows: int, hull: np.ndarray) -> bool:
    """Whether each of the first `rows` ends is less than a pixel above the lower convex hull of them all."""
    count = 0
    for row in range(rows):
        while count > 1:
            a, b = hull[count - 2], hull[count - 1]
            if (ends[b] - ends[a]) * (row - b) < (ends[row] - ends[b]) * (b - a):
                break
            count -= 1
        hull[count] = row
        count += 1
    for corner in range(1, count):
        a, b = hull[corner - 1], hull[corner]
        for row in range(a + 1, b):
            if (ends[row] - 1 - ends[a]) * (b - a) >= (ends[b] - ends[a]) * (row - a):
                return False
    return True


@helper
def _is_convex(spans: np.ndarray, first: int, stop: int, ends: np.ndarray, hull: np.ndarray) -> bool:
    rows = stop - first
    # An object is connected, so it has one span in each row if it has as many spans as rows.
    if spans[first, Z] != spans[stop - 1, Z] or spans[stop - 1, Y] - spans[first, Y] + 1 != rows:
        return False
    for row in range(rows):
        ends[row] = spans[first + row, X]
    if not _is_convex_side(ends, rows, hull):
        return False
    for row in range(rows):  # The right side, in a mirror.
        ends[row] = -(spans[first + row, X] + spans[first + row, LENGTH])
    return _is_convex_side(ends, rows, hull)


@kernel
def drop_convex(spans: np.ndarray, places: np.ndarray, height: int) -> None:
    """Remove the spans of objects that are convex and in one plane, by moving the rest up.

    Before and after, object i has the spans from ``places[i]`` up to ``places[i + 1]``.
    """
    ends, hull = empty(height, np.int64), empty(height, np.int64)
    first = kept = 0
    for name in range(places.size - 1):
        stop = places[name + 1]
        if not _is_convex(spans, first, stop, ends, hull):
            for span in range(first, stop):
                store(spans, kept * _COLUMNS, load(spans, span * _COLUMNS, _COLUMNS))
                kept += 1
        first, places[name + 1] = stop, kept
