"""The nearest of many centres for 8-bit colours, through a grid whose cells list the few that can win.

The cube of colours is cut into 32³ cells, each 8 levels wide. The first pixel to reach a cell makes its list.

Centres must be multiples of 1/16 from 0 to 255. They are scored as in `nearest_rgb`, but without subtracting
the first centre. Here a vector holds one pixel's scores for 16 centres of its list, and the low five bits of
a score hold its lane.
"""

from typing import Any

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel, routine
from ..runtime.vector import (
    Vector,
    bits,
    dot_pairs,
    halves,
    iota,
    join,
    least,
    load,
    lowest_bit,
    minimum,
    splat,
    store,
    view,
    where,
)
from ..runtime.vector_type import VectorOf, constant, intrinsic, shuffle
from .counts import count_labels
from .nearest_rgb import GRID, LANES, MARGIN, colour_pairs, pair, score_terms, whole_limit

# A list is a run of groups, each of up to 16 centres. A group has four rows: the three `score_terms`, of
# which the first is at its start, and then the labels. These are the rows' offsets.
_LANES = 16
_INNER_TERMS = _LANES
_CONSTANTS = 2 * _LANES
_LABELS = 3 * _LANES
_GROUP = 4 * _LANES
_ROOM = _GROUP << 14  # For all the lists: 4 MB. Photographs touch about 5,000 of the 32,768 cells.
_TILE = 256
_NEVER = 3 * 8192 * 255**2 + 32  # The score of an unused lane: above any centre's.


@helper
def _scores(lists: np.ndarray, group: int, outer: int, inner: int) -> Vector:
    """One pixel's scores for a group of centres. `outer` and `inner` are its `colour_pairs`."""
    from_outer = dot_pairs(load(lists, group, _LANES), outer)
    from_inner = dot_pairs(load(lists, group + _INNER_TERMS, _LANES), inner)
    return from_outer + from_inner + load(lists, group + _CONSTANTS, _LANES)


@intrinsic
def _alternate(_: Any, values: Any, first: Any) -> Any:
    """Every other lane from a constant `first`, in the order that suits one AVX2 shuffle."""
    picks = [
        at + lane for at in range(constant(first), values.lanes, 16) for lane in (0, 2, 8, 10, 4, 6, 12, 14)
    ]
    result = VectorOf(values.lane, len(picks))
    return result(values, first), lambda _, builder, __, args: shuffle(builder, args[0], picks)


@helper
def _least_of_eights(values: Vector) -> Vector:
    """The least of each eight of 64 lanes."""
    fours = minimum(_alternate(values, 0), _alternate(values, 1))
    front, back = halves(minimum(_alternate(fours, 0), _alternate(fours, 1)))
    (a, b), (c, d) = halves(front), halves(back)  # Each has four minima, of the first or last four lanes.
    return minimum(join(a, c), join(b, d))


@routine
def _list_rivals(cell: int, groups: int, lists: np.ndarray, at: int) -> int:
    """List at ``lists[at]`` the centres that can win in a cell, and return how many groups they fill.

    The first `groups` groups of `lists` hold every centre. The favourite is the one nearest to the cell's
    middle.
    """
    outer, inner = pair((cell & 31) << 10, cell >> 10 << 10), (cell >> 5 & 31) << 10  # Its darkest corner.
    best, found = splat(2**31 - 1, np.int32, _LANES), splat(0, np.int32, _LANES)
    for group in range(0, groups * _GROUP, _GROUP):
        scores = _scores(lists, group, outer + 0x01C001C0, inner + 0x01C0)  # The middle is 3.5 levels on.
        best, found = minimum(scores, best), where(scores < best, group, found)
    favourite = least(where(best == least(best), found + iota(_LANES), 2**31 - 1))
    own_outer = view(splat(lists[favourite], np.int32, _LANES), np.int16)
    own_inner = view(splat(lists[favourite + _INNER_TERMS], np.int32, _LANES), np.int16)
    listed = 0
    for group in range(0, groups * _GROUP, _GROUP):
        # Each centre is compared with the favourite at the cell's corner that suits that centre most. If it
        # is farther even there, it cannot win.
        outer_gap = view(load(lists, group, _LANES), np.int16) - own_outer
        inner_gap = view(load(lists, group + _INNER_TERMS, _LANES), np.int16) - own_inner
        outer_corner = view(view(outer_gap >> 15 & 7 * 128, np.int32) + outer, np.int32)
        inner_corner = view(view(inner_gap >> 15 & 7 * 128, np.int32) + inner, np.int32)
        lead = dot_pairs(view(outer_gap, np.int32), outer_corner) + dot_pairs(
            view(inner_gap, np.int32), inner_corner
        )
        constants = load(lists, group + _CONSTANTS, _LANES)
        possible = bits((lead + constants - lists[favourite + _CONSTANTS] < _LANES) & (constants != _NEVER))
        while possible:
            source, lane = np.uint64(group + lowest_bit(possible)), listed % _LANES
            target = np.uint64(at + listed // _LANES * _GROUP + lane)
            if lane == 0:  # Start a group whose lanes are all unused.
                store(lists, target, splat(0, np.int32, 32))
                store(lists, target + np.uint64(_CONSTANTS), splat(_NEVER, np.int32, _LANES))
            for row in range(np.uint64(0), np.uint64(_GROUP), np.uint64(_LANES)):
                lists[target + row] = lists[source + row]
            # The low bits of the constant must now hold the centre's new lane.
            lists[target + np.uint64(_CONSTANTS)] += lane - (lists[source + np.uint64(_CONSTANTS)] & 31)
            listed = listed + 1
            possible = possible & possible - 1  # Clears the lowest bit.
    return (listed + _LANES - 1) // _LANES


@kernel
def label_rgb_by_grid(
    values: np.ndarray,
    keep: np.ndarray,
    centers: np.ndarray,
    labels: np.ndarray,
    counts: np.ndarray,
    limit: float,
) -> float:
    """As `nearest_rgb.label_rgb`, for up to 1,024 centres."""
    k, size = centers.shape[0], labels.size
    groups = (k + _LANES - 1) // _LANES
    room = empty(min(_ROOM, size * _GROUP) + (2 * groups + 1) * _GROUP, np.int32)
    lists = room[np.int64(-room.ctypes.data % 64) // 4 :]  # Rows start on cache lines.
    for center in range(groups * _LANES):  # The first list has every centre.
        at = center // _LANES * _GROUP + center % _LANES
        one, two, added = 0, 0, 0
        if center < k:
            one, two, added = score_terms(centers, center, False)
        lists[at], lists[at + _INNER_TERMS], lists[at + _LABELS] = one, two, center
        lists[at + _CONSTANTS] = added + center % _LANES if center < k else _NEVER
    used = groups * _GROUP
    error = 0
    cap = whole_limit(limit)
    # For each cell, where its list starts plus the number of groups after the first. 0 until it has a list.
    places = zeros(1 << 15, np.uint32)
    outers, inners, cells = zeros(_TILE, np.int32), zeros(_TILE, np.int32), empty(_TILE, np.uint32)
    rivals, squares = zeros(8 * _TILE, np.int32), empty(_TILE, np.int32)
    winners = zeros(_TILE, np.uint32)
    for start in range(0, size, _TILE):
        count = min(_TILE, size - start)
        if start and start + _TILE + MARGIN <= size:
            for at in range(0, _TILE, LANES):
                outer, inner = colour_pairs(values, start + at)
                store(outers, at, outer)
                store(inners, at, inner)
        else:
            for at in range(count):
                outers[at] = values[start + at, 0] << 7 | values[start + at, 2] << 23
                inners[at] = values[start + at, 1] << 7
        for at in range(0, _TILE, _LANES):
            firsts, middles = load(outers, at, _LANES), load(inners, at, _LANES)
            store(cells, at, firsts >> 10 & 31 | middles >> 5 & 31 << 5 | firsts >> 16 & 31 << 10)
        for at in range(count):
            place = np.int64(places[cells[at]])
            if place == 0:
                place = groups - 1  # The list of every centre serves if there is no room for another.
                if used + groups * _GROUP <= lists.size:
                    filled = _list_rivals(np.int64(cells[at]), groups, lists, used)
                    place, used = used + filled - 1, used + filled * _GROUP
                places[cells[at]] = place
            group = place & -_GROUP
            low, high = halves(_scores(lists, group, outers[at], inners[at]))
            eight = minimum(low, high)
            if place != group:  # The list has more than one group.
                best = least(eight)
                for other in range(group + _GROUP, group + (place - group + 1) * _GROUP, _GROUP):
                    score = least(_scores(lists, other, outers[at], inners[at]))
                    if score | 31 < best:
                        best, group = score, other
                eight = splat(best, np.int32, 8)
            store(rivals, 8 * at, eight)
            winners[at] = group
        for at in range(0, _TILE, 8):
            eight = _least_of_eights(load(rivals, 8 * at, 64))
            store(winners, at, load(winners, at, 8) + view(eight & 31, np.uint32) + _LABELS)
            outer8, inner8 = load(outers, at, 8), load(inners, at, 8)
            norms = view(dot_pairs(outer8, outer8) + dot_pairs(inner8, inner8), np.uint32) >> 6
            store(squares, at, where(iota(8) < count - at, view(norms, np.int32) + (eight >> 5), 0))
        for at in range(count):
            labels[np.uint64(start + at)] = lists[winners[at]]
        for at in range(count if keep.size or limit < np.inf else 0):
            if squares[at] > cap or (keep.size and not keep[np.uint64(start + at)]):
                labels[np.uint64(start + at)], squares[at] = -1, 0
        for at in range(_TILE):
            error += squares[at]
    count_labels(labels, counts)
    return error / (GRID * GRID)
