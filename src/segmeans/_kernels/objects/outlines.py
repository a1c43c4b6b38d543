"""The outlines of flat pieces, from the two ends of each of their runs."""

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel

_ONE, _TWO = np.uint64(1), np.uint64(2)


@kernel
def group_runs(pieces: tuple, total: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The runs (see `runs`) piece by piece, as `groups`: (begins, ends, rows, sides).

    Piece i has the runs from ``begins[i]`` up to ``ends[i]``, in reading order, and none of those abut.
    Run j lies in ``rows[j]``, from column ``sides[2 * j]`` up to ``sides[2 * j + 1]``.
    """
    firsts, starts, stops, names, _ = pieces
    begins, ends = zeros(total + 1, np.uint64), empty(total, np.uint64)
    for name in names:
        begins[np.uint64(name) + _ONE] += _ONE
    for name in range(total):
        begins[name + 1] += begins[name]
        ends[name] = begins[name]
    rows, sides = empty(names.size, np.int32), empty(2 * names.size, np.int32)
    for row in range(firsts.size - 1):
        last_name = last_stop = -1
        for run in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
            name = np.uint64(names[run])
            if starts[run] != last_stop or names[run] != last_name:
                rows[ends[name]], sides[_TWO * ends[name]] = row, starts[run]
                ends[name] += _ONE
            sides[_TWO * ends[name] - _ONE] = stops[run]
            last_name, last_stop = names[run], stops[run]
    return begins, ends, rows, sides


@helper
def _link_rows(sides: np.ndarray, upper: int, middle: int, stop: int, links: np.ndarray) -> None:
    """Link the sides from `upper` up to `middle`, which are of one row, and those of the next, up to `stop`.

    An outline goes down each run's left side and up its right one. Along the line between two rows, it joins
    the first side that meets the line to the second, the third to the fourth, and so on.
    """
    lower, arriving, leaving = middle, upper, upper
    for step in range(stop - upper):
        if upper == middle or lower == stop:
            from_above = lower == stop
        else:  # At a tie a left side comes first, which joins pixels that share a corner.
            from_above = sides[upper] < np.int64(sides[lower]) + np.int64(lower & _ONE)
        side = upper if from_above else lower
        upper, lower = upper + np.uint64(from_above), lower + np.uint64(not from_above)
        if from_above == (side & _ONE == 0):
            arriving = side
        else:
            leaving = side
        if step & 1:
            links[arriving] = leaving


@helper
def _link_piece(rows: np.ndarray, sides: np.ndarray, begin: int, end: int, links: np.ndarray) -> None:
    """Write which side follows each side of one piece. Its rows must be successive."""
    upper = middle = begin
    while upper < end:
        stop = middle
        while stop < end and rows[stop] == rows[middle]:
            stop += _ONE
        if middle - upper == _ONE and stop - middle == _ONE:  # Most rows of most things have one run.
            links[_TWO * upper], links[_TWO * middle + _ONE] = _TWO * middle, _TWO * upper + _ONE
        else:
            _link_rows(sides, _TWO * upper, _TWO * middle, _TWO * stop, links)
        upper, middle = middle, stop


@kernel
def trace_rings(groups: tuple) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The closed rings around pieces whose pixels are joined face to face. No ring meets itself.

    Returns the (y, x) of their corners, where each ring begins among those, and where each piece's rings
    begin among the rings. Both lists end with the total. A piece's outer ring comes before its holes.
    """
    begins, ends, rows, sides = groups
    links = empty(sides.size, np.int64)  # A side that has been traced gets -1.
    corners = empty((5 * rows.size + 2, 2), np.float64)
    first_corners, first_rings = zeros(rows.size + 1, np.int64), zeros(begins.size, np.int64)
    count, rings = np.uint64(0), 0
    for name in range(ends.size):
        _link_piece(rows, sides, begins[name], ends[name], links)
        for run in range(begins[name], ends[name]):
            side = _TWO * run
            if links[side] < 0:
                continue
            while links[side] >= 0:
                following, links[side] = np.uint64(links[side]), -1
                y = rows[side >> _ONE] + 0.5 - np.float64(side & _ONE)
                # Both corners are written, and kept only at a step: a branch would often be mispredicted.
                corners[count, 0], corners[count, 1] = y, sides[side] - 0.5
                corners[count + _ONE, 0], corners[count + _ONE, 1] = y, sides[following] - 0.5
                count += _TWO * np.uint64(sides[side] != sides[following])
                side = following
            first = first_corners[rings]
            corners[count, 0], corners[count, 1] = corners[first, 0], corners[first, 1]
            count, rings = count + _ONE, rings + 1
            first_corners[rings] = count
        first_rings[name + 1] = rings
    return corners[:count], first_corners[: rings + 1], first_rings
