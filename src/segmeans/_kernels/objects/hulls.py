"""The convex hulls of flat pieces, and what follows from them.

A *chain* is the left side of a hull, as int64 rows of (y, x) from top to bottom. A right side is held as the
left side of its mirror image, with x negated. `hulls` is (chains, places), and is of the pixels' centres:
piece i has the chains that begin at ``places[2 * i]`` and ``places[2 * i + 1]``, and each ends at the next.
`steps` is a pixel's height and width.
"""

import math

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import load, maximum, minimum, splat, store

_ONE, _TWO = np.uint64(1), np.uint64(2)
_LANES = 8


@helper
def _push(chain: np.ndarray, first: int, stop: int, y: int, x: int) -> int:
    """Add a point that is no higher than any in ``chain[first:stop]``. Returns the new stop."""
    first, stop = np.uint64(first), np.uint64(stop)
    if stop > first and chain[stop - _ONE, 0] == y:
        if chain[stop - _ONE, 1] <= x:
            return stop
        stop -= _ONE
    while stop > first + _ONE:
        last_y, last_x = chain[stop - _ONE, 0], chain[stop - _ONE, 1]
        if (last_x - chain[stop - _TWO, 1]) * (y - last_y) < (x - last_x) * (last_y - chain[stop - _TWO, 0]):
            break
        stop -= _ONE
    chain[stop, 0], chain[stop, 1] = y, x
    return stop + _ONE


@kernel
def find_hulls(groups: tuple) -> tuple[np.ndarray, np.ndarray]:
    """The `hulls` of the `groups` that `outlines.group_runs` makes."""
    begins, ends, rows, sides = groups
    chains, places = empty((2 * rows.size, 2), np.int64), zeros(2 * ends.size + 1, np.int64)
    candidates = empty(rows.size, np.uint64)
    for chain in range(2 * ends.size):
        begin, end, side = begins[chain >> 1], ends[chain >> 1], np.uint64(chain & 1)
        sign, first = 1 - 2 * (chain & 1), places[chain]
        # A run is no corner unless it stands out from its neighbours. Testing that needs no branch.
        candidates[0], count = begin, _ONE
        for run in range(begin + _ONE, end - _ONE):
            before, x = np.int64(sides[_TWO * (run - _ONE) + side]), np.int64(sides[_TWO * run + side])
            bend = sign * (before + sides[_TWO * (run + _ONE) + side] - 2 * x)
            evenly_spaced = (rows[run] - rows[run - _ONE] == 1) & (rows[run + _ONE] - rows[run] == 1)
            candidates[count] = run
            count += np.uint64((bend > 0) | (not evenly_spaced))
        stop = np.uint64(first)
        for at in range(count + _ONE):
            run = candidates[at] if at < count else end - _ONE
            stop = _push(chains, first, stop, rows[run], sign * sides[_TWO * run + side] + (chain & 1))
        places[chain + 1] = stop
    return chains, places


@helper
def _list_corners(hulls: tuple, name: int, steps: tuple[float, ...], points: np.ndarray) -> int:
    """Write the y and x of one hull's corners, in turn around it and from the first. Returns how many."""
    chains, places = hulls
    first, middle, stop = places[2 * name], places[2 * name + 1], places[2 * name + 2]
    for at in range(first, stop):
        corner, sign = (at, 1) if at < middle else (stop - 1 - (at - middle), -1)
        points[0, at - first] = (chains[corner, 0] - chains[first, 0]) * steps[0]
        points[1, at - first] = (sign * chains[corner, 1] - chains[first, 1]) * steps[1]
    return stop - first


@helper
def _project(points: np.ndarray, count: int, ways: np.ndarray, extents: np.ndarray) -> None:
    """For `count` ways, write the least and greatest place of the points along each, and then across it."""
    room = ways.shape[1]
    for at in range(0, count, _LANES):
        down, right = load(ways, at, _LANES), load(ways, room + at, _LANES)
        low = high = near = far = splat(0, np.float64, _LANES)  # The first point is the origin.
        for point in range(count):
            y, x = points[0, point], points[1, point]
            along, across = down * y + right * x, down * x - right * y
            low, high = minimum(low, along), maximum(high, along)
            near, far = minimum(near, across), maximum(far, across)
        store(extents, at, low)
        store(extents, room + at, high)
        store(extents, 2 * room + at, near)
        store(extents, 3 * room + at, far)


@helper
def _most_corners(places: np.ndarray) -> int:
    most = 0
    for at in range(0, places.size - 1, 2):
        most = max(most, places[at + 2] - places[at])
    return most


@kernel
def fit_rectangles(hulls: tuple, steps: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The (y, x) corners of the least rectangle around each piece's whole pixels, and its least width.

    Corners are indices, and the first side is a long one. Both the rectangle and the narrowest strip lie
    along a side of the hull, so every side is tried. A hull has too few for that to matter.
    """
    chains, places = hulls
    total, room = places.size // 2, _most_corners(places) + _LANES
    rectangles, widths = empty((total, 4, 2), np.float64), empty(total, np.float64)
    points, ways = empty((2, room), np.float64), zeros((2, room), np.float64)
    extents = empty((4, room), np.float64)
    for name in range(total):
        count = _list_corners(hulls, name, steps, points)
        for at in range(count - 1):
            down, right = points[0, at + 1] - points[0, at], points[1, at + 1] - points[1, at]
            length = math.sqrt(down * down + right * right)
            # Where the chains share a corner, try the one way that only whole pixels have a side along.
            ways[0, at], ways[1, at] = (down / length, right / length) if length else (1.0, 0.0)
        ways[0, count - 1], ways[1, count - 1] = 0.0, 1.0
        _project(points, count, ways, extents)
        best, best_length, best_width, narrowest = 0, np.inf, np.inf, np.inf
        for at in range(count):
            down, right = abs(ways[0, at]), abs(ways[1, at])
            length = extents[1, at] - extents[0, at] + down * steps[0] + right * steps[1]
            width = extents[3, at] - extents[2, at] + right * steps[0] + down * steps[1]
            narrowest = min(narrowest, length, width)
            if length * width < best_length * best_width:
                best, best_length, best_width = at, length, width
        widths[name] = narrowest
        down, right, origin = ways[0, best], ways[1, best], places[2 * name]
        for corner in range(4):
            turn = corner + (best_length < best_width)
            along = (
                extents[0, best] + extents[1, best] + (best_length if (turn + 1) & 2 else -best_length)
            ) / 2
            across = (extents[2, best] + extents[3, best] + (best_width if turn & 2 else -best_width)) / 2
            rectangles[name, corner, 0] = chains[origin, 0] + (along * down - across * right) / steps[0]
            rectangles[name, corner, 1] = chains[origin, 1] + (along * right + across * down) / steps[1]
    return rectangles, widths


@helper
def _draw_side(side: np.ndarray, halves: np.ndarray, drawn: np.ndarray) -> tuple[int, int]:
    """Find each row's first pixel in the hull of the middles of the edges of a chain's pixels.

    Writes the chain of those first pixels to `drawn`. Returns its length, and the sum of their columns.
    """
    count = np.uint64(0)
    for at in range(len(side)):
        for half in range(-1, 2):  # `halves` is in half pixels.
            count = _push(halves, 0, count, 2 * side[at, 0] + half, 2 * side[at, 1] - (half == 0))
    length, columns = np.uint64(0), 0
    for at in range(np.int64(count) - 1):
        top, left, bottom, right = halves[at, 0], halves[at, 1], halves[at + 1, 0], halves[at + 1, 1]
        for y in range((top + 1) >> 1, (bottom + 1) >> 1):
            x = -(-(left * (bottom - top) + (right - left) * (2 * y - top)) // (2 * (bottom - top)))
            length, columns = _push(drawn, 0, length, y, x), columns + x
    return np.int64(length), columns


@kernel
def draw_hulls(hulls: tuple, height: int, steps: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """How many pixels each hull has when scikit-image draws it, and the greatest width of that drawing.

    It draws the pixels whose centres lie in the hull of the middles of the pixels' edges, and measures
    between such middles too. The image has `height` rows.
    """
    chains, places = hulls
    areas, widths = empty(places.size // 2, np.int64), empty(places.size // 2, np.float64)
    halves = empty((3 * _most_corners(places), 2), np.int64)
    left, right = empty((height, 2), np.int64), empty((height, 2), np.int64)
    for name in range(areas.size):
        first, middle, stop = places[2 * name], places[2 * name + 1], places[2 * name + 2]
        lefts, left_sum = _draw_side(chains[first:middle], halves, left)
        rights, right_sum = _draw_side(chains[middle:stop], halves, right)
        areas[name] = chains[middle - 1, 0] - chains[first, 0] + 1 - right_sum - left_sum
        most = 0.0
        for a in range(lefts):
            for b in range(rights):
                down = abs(left[a, 0] - right[b, 0]) * steps[0]
                across = abs(left[a, 1] + right[b, 1]) * steps[1]
                most = max(most, (down + steps[0]) ** 2 + across**2, down**2 + (across + steps[1]) ** 2)
        widths[name] = math.sqrt(most)
    return areas, widths
