"""From a surface of thresholds to a mask, and how steep the canvas is along that mask's outline."""

import numpy as np

from ..runtime.arrays import empty, flattened, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import cast, fma, iota, load, store
from .canvas import LANES, MARGIN, row_start, smooth_row
from .cells import CELL


@helper
def _stretch_row(grid: np.ndarray, row: int, out: np.ndarray) -> None:
    """A row of cells at full width, where pixel x is ``out[x + CELL // 2]``."""
    rows, columns = grid.shape
    y, shares = min(max(row, 0), rows - 1), (cast(iota(CELL), np.float32) + 0.5) * (1 / CELL)
    for x in range(out.size // CELL):
        left, right = grid[y, min(max(x - 1, 0), columns - 1)], grid[y, min(x, columns - 1)]
        store(out, x * CELL, fma(shares, right - left, left))


@kernel
def cut(
    canvas: np.ndarray, thresholds: np.ndarray, sign: float, sharp: float, top: int, bottom: int
) -> tuple[np.ndarray, np.ndarray]:
    """Where `sign` times rows `top` to `bottom` exceeds the cells' `thresholds`, enlarged bilinearly.

    What is compared is `sharp` parts of the canvas itself, and the rest its blur. Gives the mask as uint8,
    as wide as the canvas without its margins; and the blur, from the row before `top` to the row `bottom`.
    """
    stride = canvas.shape[1]
    width, spare = stride - 2 * MARGIN, empty(stride, np.int16)
    mask, smooth = empty((bottom - top, width), np.uint8), empty((bottom - top + 2, stride), np.int16)
    upper, lower = empty(width + CELL, np.float32), empty(width + CELL, np.float32)
    own, blurred = np.float32(sign * sharp), np.float32(sign * (1 - sharp))
    for line in range(bottom - top + 2):
        smooth_row(canvas, top + line - 1, spare, smooth, line * stride)
    for y in range(top, bottom):
        row, part = divmod(y + CELL // 2, CELL)
        if y == top or part == 0:
            _stretch_row(thresholds, row - 1, upper)
            _stretch_row(thresholds, row, lower)
        share, line = np.float32((part + 0.5) / CELL), y - top
        for x in range(0, width, LANES):
            pixels = load(canvas, y * stride + MARGIN + x, LANES)
            blur = load(smooth, (line + 1) * stride + MARGIN + x, LANES)
            values = fma(cast(pixels, np.float32), own, cast(blur, np.float32) * blurred)
            above = load(upper, x + CELL // 2, LANES)
            limits = fma(load(lower, x + CELL // 2, LANES) - above, share, above)
            store(mask, line * width + x, (values > limits) & (pixels >= 0))
    return mask, smooth


@kernel
def end_slopes(
    canvas: np.ndarray, smooth: np.ndarray, gains: np.ndarray, top: int, runs: tuple
) -> np.ndarray:
    """For each run of a mask from `cut`: the summed squared slope at its ends, and how many ends those are.

    An end at a gap is no edge, and does not count. Each slope is multiplied by its cell's `gains`.
    """
    firsts, starts, stops = runs
    out, stride = empty((starts.size, 2), np.float32), np.uint64(canvas.shape[1])
    pixels, blur, one = flattened(canvas), flattened(smooth), np.uint64(1)
    for line in range(firsts.size - 1):
        here, origin = np.uint64(line + 1) * stride, np.uint64(row_start(canvas, top + line))
        row = gains[(top + line) // CELL]
        for run in range(np.uint64(firsts[line]), np.uint64(firsts[line + 1])):
            slopes = count = np.float32(0)
            for end in (starts[run], stops[run]):
                x = np.uint64(MARGIN + end)
                at = here + x
                across = np.float32(blur[at] - blur[at - one])
                below, above = at + stride, at - stride
                down = np.float32(blur[below] + blur[below - one] - blur[above] - blur[above - one])
                real = np.float32((pixels[origin + x] | pixels[origin + x - one]) >= 0)
                slopes += real * (across * across + down * down * np.float32(1 / 16))
                count += real
            gain = row[np.uint64(starts[run]) // np.uint64(CELL)]
            out[run, 0], out[run, 1] = slopes * gain * gain, count
    return out


@kernel
def sum_pieces(
    names: np.ndarray, starts: np.ndarray, stops: np.ndarray, ends: np.ndarray, total: int
) -> np.ndarray:
    """For each piece, the sums of both columns of `ends`, its area and its number of runs."""
    sums = zeros((total, 4), np.float64)
    for run in range(names.size):
        name = np.uint64(names[run])
        sums[name, 0] += ends[run, 0]
        sums[name, 1] += ends[run, 1]
        sums[name, 2] += stops[run] - starts[run]
        sums[name, 3] += 1
    return sums
