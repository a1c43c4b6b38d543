"""The adaptive Wiener filter: each value moves towards its local mean, by noise over local variance.

Windows are summed as differences from their centre, so a flat area comes back bit for bit and an offset
costs no precision. NaN marks a pixel that is left out, which counts in no window.
"""

import numpy as np

from ..pixels.planes import LANES
from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import Vector, cast, fma, iota, load, maximum, minimum, splat, store, total, where


@helper
def _add(gap: Vector, holes: bool, sums: tuple) -> tuple[Vector, Vector, Vector]:
    gaps, squares, count = sums
    if holes:
        count, gap = where(gap == gap, count, count - 1.0), where(gap == gap, gap, 0.0)
    return gaps + gap, fma(gap, gap, squares), count


@helper
def _window(raw: np.ndarray, at: int, up: int, down: int, left: int, right: int, holes: bool) -> tuple:
    """The centres, their local means less themselves, and the local variances.

    `left` and `right` are the lanes of the row's first and last pixels.
    """
    centre, zero = load(raw, at, LANES), splat(0, raw, LANES)
    first, last, sums = iota(LANES) == left, iota(LANES) == right, (zero, zero, zero + 9.0)
    for line in range(3):
        place = at - up if line == 0 else at + down if line == 2 else at
        middle = load(raw, place, LANES)
        sums = _add(where(first, middle, load(raw, place - 1, LANES)) - centre, holes, sums)
        sums = _add(where(last, middle, load(raw, place + 1, LANES)) - centre, holes, sums)
        if line != 1:
            sums = _add(middle - centre, holes, sums)
    share = 1.0 / sums[2]
    shift = sums[0] * share
    return centre, shift, maximum(sums[1] * share - shift * shift, 0.0)


@kernel
def filter_planes(
    raw: np.ndarray,
    stride: int,
    shape: tuple[int, int],
    start: int,
    count: int,
    holes: bool,
    noise: np.ndarray,
    out: np.ndarray,
) -> np.ndarray:
    """Filter `count` pixels from number `start` of a stack of planes of this `shape`, in 3 × 3 windows.

    Each row of `raw` is a channel: the first pixel is at ``stride + 1``, and the one above any pixel is
    `stride` before it. Without `holes` there is no NaN. `noise` has a variance for each channel.

    If `noise` is empty, nothing is filtered. `out` then gets a row of local variances for each channel,
    followed by a row for each channel of its local means less the pixels. If `out` is empty too, each
    channel's sum of local variances is returned.
    """
    (height, width), depth = shape, len(raw)
    totals = zeros(depth, np.float64)
    for channel in range(depth):
        level, sums = noise[channel] if noise.size else 0.0, splat(0, raw, LANES)
        done, x, y = 0, start % width, start // width % height
        while done < count:
            up, down, run = stride * (y > 0), stride * (y < height - 1), min(width - x, count - done)
            source, target = channel * raw.shape[1] + stride + 1 + done, channel * out.shape[1] + done
            for i in range(0, run, LANES):
                left, right = max(-x - i, -1), min(width - 1 - x - i, LANES)
                if holes:
                    centre, shift, variance = _window(raw, source + i, up, down, left, right, True)
                elif left < 0 and right == LANES:  # Constants, so that the tests for edges compile away.
                    centre, shift, variance = _window(raw, source + i, up, down, -1, -1, False)
                else:
                    centre, shift, variance = _window(raw, source + i, up, down, left, right, False)
                if noise.size:  # Where there is no variance, 0 / 0 becomes 1.
                    store(out, target + i, fma(shift, minimum(level / variance, 1.0), centre))
                elif out.size == 0:
                    sums = where(iota(LANES) < min(run - i, LANES), sums + variance, sums)
                else:
                    store(out, target + i, variance)
                    store(out, target + depth * out.shape[1] + i, shift)
            done, x, y = done + run, 0, y + 1 if y + 1 < height else 0
        totals[channel] = total(cast(sums, np.float64))
    return totals


@kernel
def window_moments(padded: np.ndarray, size: int, shifts: np.ndarray, variances: np.ndarray) -> None:
    """The local means less the pixels, and the local variances, of a plane with a margin of ``size // 2``."""
    height, width = shifts.shape
    counts = empty(width, np.float64)
    for y in range(height):
        centres, gaps, squares = padded[y + size // 2, size // 2 :], shifts[y], variances[y]
        for x in range(width):
            gaps[x] = squares[x] = counts[x] = 0.0
        for line in range(y, y + size):
            for column in range(size):
                others = padded[line, column:]
                for x in range(width):
                    gap = others[x] - centres[x]
                    counts[x] += 1.0 if gap == gap else 0.0
                    gap = gap if gap == gap else 0.0
                    gaps[x] += gap
                    squares[x] += gap * gap
        for x in range(width):
            gaps[x] /= counts[x]
            squares[x] = squares[x] / counts[x] - gaps[x] * gaps[x]
