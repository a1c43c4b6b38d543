"""The sum of each class's points."""

from typing import Any

import numpy as np
from numba import types

from ..label.counts import count_labels
from ..runtime.arrays import empty, zeros
from ..runtime.compile import kernel
from ..runtime.vector import load, splat, store
from ..runtime.vector_type import intrinsic, shuffle

# A class's row of the table is five vectors of four lanes: its pivot, then four running sums. Points take
# turns among the sums, so that neighbours of one class do not wait to add to the same one.
_ROW = 20


@intrinsic
def _transpose(_: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The columns of four rows of four lanes."""
    result = types.UniTuple(a, 4)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = [
            shuffle(builder, x, (at, at + 4, at + 1, at + 5), y)
            for at in (0, 2)
            for x, y in (args[:2], args[2:])
        ]
        columns = [
            shuffle(builder, x, (at, at + 1, at + 4, at + 5), y)
            for x, y in (pairs[:2], pairs[2:])
            for at in (0, 2)
        ]
        return context.make_tuple(builder, result, columns)

    return result(a, a, a, a), emit


@kernel
def class_sums(planes: np.ndarray, labels: np.ndarray, pivots: np.ndarray) -> np.ndarray:
    """A row for each class: the sum of its points' differences from its pivot, and then their number.

    `pivots` is (k, rows). If they are NaN, each is first set to its class's first point. Labels of k and more
    are skipped. Sums of bytes in float32 are exact for up to 2**18 points.
    """
    k, rows = pivots.shape
    width = planes.shape[1]
    body = labels.size - labels.size % 4
    for point in range(labels.size if np.isnan(pivots[0, 0]) else 0):
        label = labels[point]
        if label < k and np.isnan(pivots[label, 0]):
            for row in range(rows):
                pivots[label, row] = planes[row, point]
    sums, table = empty((k, rows + 1), np.float64), empty((k + 1, _ROW), planes)
    for first in range(0, rows, 4):  # Four rows of a point are added as one vector.
        for center in range(k + 1):
            store(table, _ROW * center + 4, splat(0, table, 16))
            for lane in range(4):
                table[center, lane] = pivots[min(center, k - 1), min(first + lane, rows - 1)]
        r0, r1 = first * width, min(first + 1, rows - 1) * width
        r2, r3 = min(first + 2, rows - 1) * width, min(first + 3, rows - 1) * width
        for at in range(0, body, 4):
            a, b = _ROW * min(labels[np.uint64(at)], k), _ROW * min(labels[np.uint64(at + 1)], k)
            c, d = _ROW * min(labels[np.uint64(at + 2)], k), _ROW * min(labels[np.uint64(at + 3)], k)
            w, x, y, z = _transpose(
                load(planes, r0 + at, 4),
                load(planes, r1 + at, 4),
                load(planes, r2 + at, 4),
                load(planes, r3 + at, 4),
            )
            store(table, a + 4, w - load(table, a, 4) + load(table, a + 4, 4))
            store(table, b + 8, x - load(table, b, 4) + load(table, b + 8, 4))
            store(table, c + 12, y - load(table, c, 4) + load(table, c + 12, 4))
            store(table, d + 16, z - load(table, d, 4) + load(table, d + 16, 4))
        for lane in range(min(rows - first, 4)):
            for at in range(body, labels.size):
                a = min(labels[at], k)
                table[a, 4 + 4 * (at - body) + lane] += planes[first + lane, at] - table[a, lane]
            for center in range(k):
                sums[center, first + lane] = 0
                for place in range(4 + lane, _ROW, 4):
                    sums[center, first + lane] += table[center, place]
    counts = zeros(k, np.int64)
    count_labels(labels, counts)
    for center in range(k):
        sums[center, rows] = counts[center]
    return sums
