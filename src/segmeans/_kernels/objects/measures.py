"""Measures of pieces, added up from their runs (see `runs`). Each kernel takes rows `top` to `bottom`."""

import numpy as np

from ..runtime.compile import helper, kernel


@kernel
def add_positions(pieces: tuple, top: int, bottom: int, sums: np.ndarray, boxes: np.ndarray) -> None:
    """Add to each piece's area and sums of z, y and x, and widen its box (three starts, three stops).

    Both tables start as zeros.
    """
    firsts, starts, stops, names, height = pieces
    for row in range(top, bottom):
        z, y = divmod(row, height)
        for run in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
            name, start, stop = np.uint64(names[run]), np.int64(starts[run]), np.int64(stops[run])
            length, new = np.float64(stop - start), boxes[name, 3] == 0
            sums[name, 0] += length
            sums[name, 1] += length * z
            sums[name, 2] += length * y
            sums[name, 3] += length * (0.5 * (start + stop - 1))
            if new:
                boxes[name, 0], boxes[name, 1], boxes[name, 2] = z, y, start
            boxes[name, 1], boxes[name, 2] = min(boxes[name, 1], y), min(boxes[name, 2], start)
            boxes[name, 3], boxes[name, 4] = z + 1, max(boxes[name, 4], y + 1)
            boxes[name, 5] = max(boxes[name, 5], stop)


@kernel
def add_moments(pieces: tuple, top: int, bottom: int, boxes: np.ndarray, moments: np.ndarray) -> None:
    """Add ``outer(p, p)`` to a piece's (4, 4) `moments` for each of its pixels p = (1, z, y, x).

    Positions count from the corner of its box, which keeps the sums whole numbers that float64 holds exactly.
    """
    firsts, starts, stops, names, height = pieces
    for row in range(top, bottom):
        z, y = divmod(row, height)
        for run in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
            name, length = np.uint64(names[run]), np.float64(stops[run] - starts[run])
            middle = starts[run] - boxes[name, 2] + 0.5 * (length - 1)
            point = (1.0, np.float64(z - boxes[name, 0]), np.float64(y - boxes[name, 1]), middle)
            for a in range(4):
                for b in range(4):
                    moments[name, a, b] += length * point[a] * point[b]
            moments[name, 3, 3] += length * (length * length - 1) / 12


@helper
def _add_stretch(
    values: np.ndarray, start: int, stop: int, band: int, factor: float, entry: np.ndarray
) -> None:
    least = most = values[start, band]
    if entry[0] == 0:
        entry[1], entry[2], entry[3] = least, most, least * factor
    first, excess, squares = entry[3], 0.0, 0.0
    whole_first = np.int64(first / factor) if values.itemsize <= 2 else 0
    whole_excess = whole_squares = 0
    for pixel in range(np.uint64(start), np.uint64(stop)):
        value = values[pixel, np.uint64(band)]
        least, most = value if value < least else least, value if value > most else most
        if values.itemsize <= 2:  # Integers, which add up faster as they are.
            whole_excess += np.int64(value) - whole_first
            whole_squares += (np.int64(value) - whole_first) ** 2
        else:
            excess += value * factor - first
            squares += (value * factor - first) ** 2
    if values.itemsize <= 2:
        excess, squares = whole_excess * factor, whole_squares * factor * factor
    entry[0], entry[4], entry[5] = entry[0] + (stop - start), entry[4] + excess, entry[5] + squares
    entry[1], entry[2] = min(entry[1], least), max(entry[2], most)


@kernel
def add_values(
    pieces: tuple,
    top: int,
    bottom: int,
    values: np.ndarray,
    keep: np.ndarray,
    factor: float,
    table: np.ndarray,
) -> None:
    """Add the kept pixels of the rows, which are `values`, to a (pieces, bands, 6) `table`.

    It starts as zeros, and gets the count, the least and greatest value, the first value times `factor`, and
    the sums of the differences from that and of their squares, so that a flat piece has an exact mean.
    """
    (firsts, starts, stops, names, _), width = pieces, len(values) // (bottom - top)
    for row in range(top, bottom):
        left = (row - top) * width
        for run in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
            name, start, stop = np.uint64(names[run]), left + starts[run], left + stops[run]
            while start < stop:  # Once for each stretch of kept pixels.
                end = start if keep.size else stop
                while end < stop and keep[np.uint64(end)]:
                    end += 1
                for band in range(table.shape[1] if start < end else 0):
                    _add_stretch(values, start, end, band, factor, table[name, band])
                start = end + 1
