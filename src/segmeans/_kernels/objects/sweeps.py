"""The distances of `distances`, sooner, for thick objects of square pixels in one plane.

A sweep goes down the rows, and finds each pixel's nearest outside pixel in its own row or above. A second
goes up. That pixel is either straight above, or else it is a *site*: one that lies at an end of some span.
Few sites are the nearest to any point of a span, and the others can never be the nearest to a pixel below it.
So each row hands only a few on to the next.
"""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.prefetch import prefetch
from ..runtime.vector import cast, iota, load, minimum, splat, sqrt, store, where
from .distances import AT, LANES, LENGTH, ROW, X, Y, store_some

# A site's column and row, then the cell in that column of the last row that handed it on.
_X, _Y, _CELL = range(3)
_HEAD, _TAIL = range(2)


def new_sweep(spans: int, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What `sweep` keeps between calls, for so many spans of an image of this width.

    That is a ring of sites with room for two rows, where it starts and stops, and the row of the last outside
    pixel in each column.
    """
    room = 1 << min(6 * width, 4 * spans).bit_length()
    return np.empty((room, 3), np.int64), np.zeros(2, np.int64), np.zeros(width + LANES, np.int32)


@helper
def _add_site(sites: np.ndarray, froms: np.ndarray, count: int, x: int, y: int, row: int, way: int) -> int:
    """Add a site to the first `count`, drop those that it hides from `row`, and return how many are left.

    Columns come in the order of `way`. Each site is the nearest from its entry in `froms`, which is a column
    times `way`, up to the next one's.
    """
    start = -np.inf
    while count:
        last = np.uint64(count - 1)
        apart, rise = way * (x - sites[last, _X]), (y - row) ** 2 - (sites[last, _Y] - row) ** 2
        if apart <= 0:  # A gap of one pixel is a site of the spans on both its sides.
            return count
        start = (way * (x + sites[last, _X]) + rise / apart) / 2
        if start > froms[last]:
            break
        count -= 1
    sites[np.uint64(count), _X], sites[np.uint64(count), _Y], froms[np.uint64(count)] = x, y, start
    return count + 1


@helper
def _find_sites(
    span: np.ndarray,
    width: int,
    way: int,
    ring: np.ndarray,
    ends: np.ndarray,
    sites: np.ndarray,
    froms: np.ndarray,
) -> int:
    """Fill `sites` from a span's two ends and what the last row handed on, and hand those on in turn."""
    row, length, wrap = np.int64(span[Y]), np.int64(span[LENGTH]), len(ring) - 1
    first = span[X] if way > 0 else span[X] + length - 1
    cell = span[AT] + first - span[X]
    count, head, tail = 0, ends[_HEAD], ends[_TAIL]
    if 0 <= first - way < width:
        count = _add_site(sites, froms, count, first - way, row, row, way)
    while head < tail:
        site = np.uint64(head & wrap)
        along = way * (ring[site, _CELL] - cell) + span[ROW]
        if along >= length:  # It is for a later span.
            break
        if along >= 0:
            count = _add_site(sites, froms, count, ring[site, _X], ring[site, _Y], row, way)
        head += 1
    if 0 <= first + way * length < width:
        count = _add_site(sites, froms, count, first + way * length, row, row, way)
    for each in range(count):
        site = np.uint64(tail + each & wrap)
        ring[site, _X], ring[site, _Y] = sites[each, _X], sites[each, _Y]
        ring[site, _CELL] = cell + sites[each, _X] - first
    ends[_HEAD], ends[_TAIL] = head, tail + count
    return count


@helper
def _to_sites(
    span: np.ndarray, way: int, sites: np.ndarray, froms: np.ndarray, count: int, squares: np.ndarray
) -> None:
    """Write the squared distance of each pixel of a span from its nearest site."""
    length, start = np.int64(span[LENGTH]), 0
    for x in range(0, 0 if count else length, LANES):
        store(squares, x, splat(np.inf, np.float32, LANES))
    for turn in range(count):  # From left to right, since each may write past its own pixels.
        site = np.uint64(turn if way > 0 else count - 1 - turn)
        until = np.inf if turn == count - 1 else way * froms[site + np.uint64(way > 0)]
        stop = np.int64(np.ceil(min(max(until - span[X], 0.0), length)))
        down = np.float32((sites[site, _Y] - span[Y]) ** 2)
        shift = span[X] - sites[site, _X]
        for x in range(start, stop, LANES):
            across = cast(iota(LANES) + (x + shift), np.float32)
            store(squares, x, across * across + down)
        start = stop


@kernel
def sweep(
    spans: np.ndarray, shape: tuple[int, ...], way: int, second: bool, state: tuple, sheet: np.ndarray
) -> None:
    """Go down the spans if `way` is 1, or up them if it is -1. `state` is a `new_sweep` for each way.

    The first sweep over a span, either way, writes squared distances. The `second` leaves the exact Euclidean
    distances. Successive calls take successive parts of the spans. Every object must have some pixel outside.
    """
    (ring, ends, outside), (_, height, width) = state, shape
    longest = 0
    for span in spans:
        longest = max(longest, span[LENGTH])
    room = min(longest, len(ring)) + 2
    sites, froms, squares = (
        empty((room, 2), np.int64),
        empty(room, np.float64),
        empty(longest + LANES, np.float32),
    )
    for turn in range(len(spans)):
        span = spans[np.uint64(turn if way > 0 else len(spans) - 1 - turn)]
        count = _find_sites(span, width, way, ring, ends, sites, froms)
        _to_sites(span, way, sites, froms, count, squares)
        at, left, row, length = span[AT], span[X], span[Y], span[LENGTH]
        behind, ahead = at - way * span[ROW], at + way * span[ROW]
        for x in range(0, length, LANES):
            prefetch(sheet, ahead + x)
            before = load(sheet, behind + x, LANES)
            rows = where(before == 0, row - way, load(outside, left + x, LANES))
            store(outside, left + x, rows)
            down = cast(rows - row, np.float32)
            # The image's border is not outside: nothing says that the object stops there.
            straight = where((rows >= 0) & (rows < height), down * down, np.inf)
            least = minimum(load(squares, x, LANES), straight)
            if second:
                least = sqrt(minimum(least, load(sheet, at + x, LANES)))
            store_some(sheet, at + x, least, length - x)
