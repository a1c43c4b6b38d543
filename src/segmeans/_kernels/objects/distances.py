"""How deep each pixel lies within its object.

Each object has a box of its own, with a margin of one cell, and the boxes lie end to end in a flat *sheet*.
Cells outside the object are zero, and `LANES` spare cells end the sheet. A row of int32 `spans` says where a
run lies on the sheet and in the image; its columns are named below. Kernels visit only those cells.
"""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.prefetch import prefetch
from ..runtime.vector import (
    Vector,
    bits,
    cast,
    fma,
    iota,
    load,
    lowest_bit,
    minimum,
    splat,
    sqrt,
    store,
    where,
)

# The run's first cell and length; its z, y and x in the image; the box's steps along z and y; its number.
AT, LENGTH, Z, Y, X, PLANE, ROW, RUN = range(8)
LANES = 16
_PAGE = 1024  # Cells in the smallest page of memory.


@kernel
def lay_out(pieces: tuple, frames: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The spans of all runs, with those of each object from its entry in `places`, which is spoilt.

    An object's row of `frames` is the cell that the image's first pixel would have, and the box's two steps.
    """
    firsts, starts, stops, names, height = pieces
    spans = empty((names.size, 8), np.int32)
    for row in range(firsts.size - 1):
        z, y = divmod(row, height)
        for run in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
            name = np.uint64(names[run])
            span, plane, step = spans[np.uint64(places[name])], frames[name, 1], frames[name, 2]
            span[AT] = frames[name, 0] + z * plane + y * step + starts[run]
            span[LENGTH] = stops[run] - starts[run]
            span[Z], span[Y], span[X], span[PLANE], span[ROW], span[RUN] = z, y, starts[run], plane, step, run
            places[name] += 1
    return spans


@kernel
def claim_pages(spans: np.ndarray, sheet: np.ndarray) -> None:
    """Write a zero to each page of a new sheet that the spans lie on.

    A page that is read first is shared until it is written, and giving it up then stops every thread.
    """
    for span in spans:
        for at in range(span[AT], span[AT] + span[LENGTH], _PAGE):
            sheet[at] = 0
        sheet[span[AT] + span[LENGTH] - 1] = 0


@helper
def store_some(sheet: np.ndarray, at: int, values: Vector, count: int) -> None:
    """Store the first `count` lanes at most."""
    store(sheet, at, where(iota(LANES) < count, values, load(sheet, at, LANES)))


@kernel
def distances_in_rows(spans: np.ndarray, width: int, step: float, far: float, sheet: np.ndarray) -> None:
    """Write the square of each pixel's distance from the ends of its run, or of `far` if that is less.

    Pixels are `step` apart. The image's border is no end: nothing says that the object stops there.
    """
    for span in spans:
        at, length = span[AT], span[LENGTH]
        left = np.float32(1 if span[X] > 0 else np.inf)
        right = np.float32(length if span[X] + length < width else np.inf)
        for x in range(0, length, LANES):
            along = cast(iota(LANES) + x, np.float32)
            distances = minimum(minimum(along + left, right - along) * step, splat(far, np.float32, LANES))
            store_some(sheet, at + x, distances * distances, length - x)


@helper
def _search_nearby(
    source: np.ndarray, at: int, stride: int, place: int, size: int, square: float, count: int
) -> Vector:
    """Try the cells above and below `count` neighbouring ones, until those farther off cannot do better."""
    least = where(iota(LANES) < count, load(source, at, LANES), 0)
    for reach in range(1, size):
        cost = np.float32(square * (reach * reach))
        if not bits(least > cost):
            break
        above, below = at - min(reach, place) * stride, at + min(reach, size - 1 - place) * stride
        least = minimum(minimum(load(source, above, LANES), load(source, below, LANES)) + cost, least)
    return least


@helper
def _solve_column(
    source: np.ndarray,
    at: int,
    stride: int,
    place: int,
    size: int,
    square: float,
    root: bool,
    hull: np.ndarray,
    out: np.ndarray,
) -> None:
    """Do the whole column that starts at a cell, in time that does not grow with the distances.

    Each cell's offer is a parabola, and those that are lowest anywhere make a convex hull (Felzenszwalb and
    Huttenlocher, Theory of Computing 8, 2012).
    """
    count, cell = 0, -1 if place > 0 else 0  # The zeros at its ends take part, unless they are off the image.
    while True:
        value = source[np.uint64(at + cell * stride)]
        last = cell >= 0 and value == 0
        if last and place + cell == size:
            break
        x = np.float64(cell)
        lifted = value + square * x * x
        while count > 1:
            a, b = hull[np.uint64(count - 2)], hull[np.uint64(count - 1)]
            if (lifted - b[1]) * (b[0] - a[0]) > (b[1] - a[1]) * (x - b[0]):
                break
            count -= 1
        entry = hull[np.uint64(count)]
        entry[0], entry[1], entry[2], count = x, lifted, value, count + 1
        if last:
            break
        cell += 1
    nearest = 0
    for here in range(cell):
        entry = hull[np.uint64(nearest)]
        least = entry[2] + square * (here - entry[0]) ** 2
        while nearest + 1 < count:
            entry = hull[np.uint64(nearest + 1)]
            other = entry[2] + square * (here - entry[0]) ** 2
            if other > least:
                break
            least, nearest = other, nearest + 1
        out[np.uint64(at + here * stride)] = np.sqrt(np.float32(least)) if root else np.float32(least)


@kernel
def distances_across_rows(
    spans: np.ndarray, axis: int, size: int, step: float, thin: bool, source: np.ndarray, out: np.ndarray
) -> None:
    """Let squared distances also reach along z (`axis` 0) or y (1), which has `size` pixels `step` apart.

    A cell gets the least, over its column, of a cell's value plus the square of the distance to that.
    y comes last, and leaves the exact Euclidean distance, no longer squared. `thin` picks the way that is
    faster when distances are short.
    """
    hull, square = empty((0 if thin else size + 2, 3), np.float64), step * step
    for span in spans:
        stride, place = np.int64(span[PLANE + axis]), np.int64(span[Z + axis])
        for x in range(0, span[LENGTH], LANES):
            at, count = span[AT] + x, span[LENGTH] - x
            if thin:
                least = _search_nearby(source, at, stride, place, size, square, count)
                store_some(out, at, sqrt(least) if axis == 1 else least, count)
                continue
            tops = bits((load(source, at - stride, LANES) == 0) & (iota(LANES) < count))
            while tops:
                top, tops = at + lowest_bit(tops), tops & (tops - 1)
                _solve_column(source, top, stride, place, size, square, axis == 1, hull, out)


@kernel
def blur_spans(spans: np.ndarray, shares: tuple[float, ...], sheet: np.ndarray, out: np.ndarray) -> None:
    """Write the spans to `out`, blurred so that each neighbour along z, y and x has that axis's share."""
    deep, down, side = np.float32(shares[0]), np.float32(shares[1]), np.float32(shares[2])
    planes = 1 if deep > 0 else 0
    for span in spans:
        start, length, plane, step = span[AT], span[LENGTH], span[PLANE], span[ROW]
        for x in range(0, length, LANES):
            prefetch(sheet, start + x + 2 * step)
            prefetch(out, start + x + step)
            sums = splat(0, np.float32, LANES)
            for dz in range(-planes, planes + 1):
                for dy in range(-1, 2):
                    at = start + x + dz * plane + dy * step
                    beside = load(sheet, at - 1, LANES) + load(sheet, at + 1, LANES)
                    row = fma(beside, side, load(sheet, at, LANES) * (1 - 2 * side))
                    sums = fma(row, (deep if dz else 1 - 2 * deep) * (down if dy else 1 - 2 * down), sums)
            store_some(out, start + x, sums, length - x)
