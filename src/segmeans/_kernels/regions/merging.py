"""Merging neighbouring regions, the cheapest pair first.

A graph is three arrays. float32 `histograms` has each region's area in each of `CLASSES` classes. A row of
int32 `ends` names two regions that touch, and that of float32 `borders` has the length of their border and
the sum of its strength.

Merging regions of areas a and b costs the product of

- ``(a b)^1.5 / (a + b)``, so that small ones go first;
- the fourth power of their border's mean strength;
- the cube of their unlikeness: one less the Bhattacharyya coefficient of their histograms;
- the shorter of their outlines over the square of their border's length, which favours compact shapes;
- when the smaller area is under `small`, the cube of its ratio to that.

Strength and unlikeness are first raised by a constant, so that a zero in either does not make the
whole cost zero.
"""

import numpy as np

from ..objects.union_find import join, number_sets
from ..runtime.arrays import empty, fill, flattened, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import bits, least, load, lowest_bit, minimum, splat, sqrt, store, total

CLASSES = 32
LEAST_UNLIKENESS, LEAST_STRENGTH = 0.003, 0.3
_BLOCK = 32  # `lows` has the least of each block of `costs`, which makes the cheapest edge quick to find.


@kernel
def unite_borders(ends: np.ndarray, borders: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """One row for each pair of `count` regions, lower region first, with its borders summed."""
    offsets, order = zeros(count + 2, np.int32), empty(ends.shape[0], np.int32)
    for row in range(ends.shape[0]):
        offsets[np.uint64(min(ends[row, 0], ends[row, 1]) + 2)] += 1
    for region in range(count):
        offsets[region + 2] += offsets[region + 1]
    for row in range(ends.shape[0]):
        place = np.uint64(min(ends[row, 0], ends[row, 1]) + 1)
        order[np.uint64(offsets[place])] = row
        offsets[place] += 1
    pairs, sums = empty((order.size, 2), np.int32), zeros((order.size, 2), np.float32)
    places, found, first, previous = empty(count, np.int32), 0, 0, -1
    fill(places, -1)
    for at in range(order.size):
        row = np.uint64(order[at])
        low, high = min(ends[row, 0], ends[row, 1]), np.uint64(max(ends[row, 0], ends[row, 1]))
        first, previous = found if low != previous else first, low
        new = places[high] < first
        place = np.uint64(found if new else places[high])
        places[high], pairs[place, 0], pairs[place, 1] = place, low, high
        sums[place, 0] += borders[row, 0]
        sums[place, 1] += borders[row, 1]
        found += new
    return pairs[:found], sums[:found]


@kernel
def contract(
    histograms: np.ndarray, ends: np.ndarray, borders: np.ndarray, owners: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The graph of `count` new regions, where `owners` gives each old region's new one."""
    sums = zeros((count, CLASSES), np.float32)
    for region in range(owners.size):
        at = owners[region] * CLASSES
        store(sums, at, load(sums, at, CLASSES) + load(histograms, region * CLASSES, CLASSES))
    pairs, between, found = empty(ends.shape, ends), empty(borders.shape, borders), 0
    for row in range(ends.shape[0]):
        pairs[found, 0], pairs[found, 1] = owners[ends[row, 0]], owners[ends[row, 1]]
        between[found, 0], between[found, 1] = borders[row, 0], borders[row, 1]
        found += pairs[found, 0] != pairs[found, 1]
    pairs, between = unite_borders(pairs[:found], between[:found], count)
    return sums, pairs, between


@helper
def _describe(histograms: np.ndarray, region: int, areas: np.ndarray, roots: np.ndarray) -> None:
    """Note a region's area, and the square root of its share in each class."""
    histogram = load(histograms, region * CLASSES, CLASSES)
    areas[region] = total(histogram)
    store(roots, region * CLASSES, sqrt(histogram / areas[region]))


@helper
def _cost(a: int, b: int, border: np.ndarray, regions: tuple, small: float) -> float:
    areas, outlines, roots = regions
    gap = load(roots, a * CLASSES, CLASSES) - load(roots, b * CLASSES, CLASSES)
    unlikeness, strength = 0.5 * total(gap * gap) + LEAST_UNLIKENESS, border[1] / border[0] + LEAST_STRENGTH
    both, smaller = np.float64(areas[a]) * areas[b], min(areas[a], areas[b])
    size = both * np.sqrt(both) / (areas[a] + areas[b])
    if smaller < small:
        size *= (smaller / small) ** 3
    return min(size * strength**4 * unlikeness**3 * min(outlines[a], outlines[b]) / border[0] ** 2, 1e38)


@helper
def _set_cost(costs: np.ndarray, lows: np.ndarray, edge: int, cost: float) -> None:
    costs[edge] = cost
    lows[edge // _BLOCK] = least(load(costs, edge // _BLOCK * _BLOCK, _BLOCK))


@helper
def _cheapest(costs: np.ndarray, lows: np.ndarray) -> int:
    """The first edge of least cost, or -1. Two vector scans beat a heap's mispredicted branches."""
    some = splat(np.inf, np.float32, _BLOCK)
    for at in range(0, lows.size, _BLOCK):
        some = minimum(load(lows, at, _BLOCK), some)
    low, at = least(some), 0
    if low == np.inf:
        return -1
    while not bits(load(lows, at, _BLOCK) == low):
        at += _BLOCK
    at = (at + lowest_bit(bits(load(lows, at, _BLOCK) == low))) * _BLOCK
    return at + lowest_bit(bits(load(costs, at, _BLOCK) == low))


@kernel
def merge(
    histograms: np.ndarray, ends: np.ndarray, borders: np.ndarray, wanted: int, small: float
) -> np.ndarray:
    """Merge until `wanted` regions are left or none touch. Returns each old region's new number.

    The graph is from `unite_borders`, and is overwritten. Areas and lengths are positive.
    """
    count, edges = histograms.shape[0], ends.shape[0]
    owners, areas = empty(count, np.int32), empty(count, np.float32)
    roots = empty(histograms.shape, histograms)
    outlines, seen = zeros(count, np.float64), empty(count, np.int32)
    # A region's edges are a linked list. Link 2e + s stands for edge e as seen from ends[e, s].
    heads, links, sides = empty(count, np.int32), empty(2 * edges, np.int32), flattened(ends)
    blocks = (edges // _BLOCK // _BLOCK + 1) * _BLOCK
    costs, lows = empty(blocks * _BLOCK, np.float32), empty(blocks, np.float32)
    around, regions = empty(count, np.int32), (areas, outlines, roots)
    fill(costs, np.inf)
    for region in range(count):
        owners[region], seen[region], heads[region] = region, -1, -1
        _describe(histograms, region, areas, roots)
    for link in range(2 * edges):
        links[link], heads[sides[link]] = heads[sides[link]], link
        outlines[sides[link]] += borders[link // 2, 0]
    for edge in range(edges):
        costs[edge] = _cost(ends[edge, 0], ends[edge, 1], borders[edge], regions, small)
    for block in range(blocks):
        lows[block] = least(load(costs, block * _BLOCK, _BLOCK))
    for _ in range(count - wanted):
        edge = _cheapest(costs, lows)
        if edge < 0:
            break
        a, b = ends[edge, 0], ends[edge, 1]
        join(owners, a, b)
        _set_cost(costs, lows, edge, np.inf)
        both = load(histograms, a * CLASSES, CLASSES) + load(histograms, b * CLASSES, CLASSES)
        store(histograms, a * CLASSES, both)
        _describe(histograms, a, areas, roots)
        # a takes over b's edges. Two edges to the same neighbour become one.
        degree, outline = 0, 0.0
        for link in (heads[a], heads[b]):
            while link >= 0:
                edge, other = link >> 1, sides[link ^ 1]
                if costs[edge] < np.inf:
                    outline += borders[edge, 0]
                    if seen[other] < 0:
                        seen[other], around[degree] = edge, link
                        degree += 1
                    else:
                        twin = seen[other]
                        borders[twin, 0] += borders[edge, 0]
                        borders[twin, 1] += borders[edge, 1]
                        _set_cost(costs, lows, edge, np.inf)
                link = links[link]
        heads[a], outlines[a] = -1, outline
        for at in range(degree):
            link = around[at]
            edge, other = link >> 1, sides[link ^ 1]
            sides[link], seen[other], links[link], heads[a] = a, -1, heads[a], link
            _set_cost(costs, lows, edge, _cost(a, other, borders[edge], regions, small))
    number_sets(owners)
    return owners
