"""Canvases of half and of twice the size."""

import numpy as np

from ..runtime.arrays import empty, flattened
from ..runtime.compile import kernel
from ..runtime.vector import cast, every, load, maximum, splat, store, view, where
from .canvas import GAP, LANES, MARGIN, row_start, smooth_row

_HALF = LANES // 2


@kernel
def halve_canvas(canvas: np.ndarray, top: int, bottom: int, out: np.ndarray) -> None:
    """Fill rows `top` to `bottom` of a canvas of half the size with the means of 2×2 pixels, gaps aside."""
    for y in range(top, bottom):
        for x in range(0, canvas.shape[1] - 2 * MARGIN, LANES):
            sums = counts = splat(0, np.float32, LANES)
            for row in (2 * y, 2 * y + 1):
                pixels = cast(load(canvas, row_start(canvas, row) + MARGIN + x, LANES), np.float32)
                sums, counts = sums + maximum(pixels, 0), counts + cast(pixels >= 0, np.float32)
            total, count = every(sums, 0, 2) + every(sums, 1, 2), every(counts, 0, 2) + every(counts, 1, 2)
            means = where(count > 0, total / count + 0.5, GAP)
            store(out, row_start(out, y) + MARGIN + x // 2, cast(means, np.int32))


@kernel
def double_canvas(half: np.ndarray, top: int, bottom: int, canvas: np.ndarray) -> None:
    """Replace rows `top` to `bottom` by the canvas's `half`, blurred and enlarged bilinearly, gaps aside."""
    stride, first = half.shape[1], (top - 1) // 2
    spare, smooth = empty(stride, np.int16), empty((bottom // 2 - first + 1, stride), np.int16)
    line, flat = empty(stride, np.int32), flattened(canvas)
    for row in range(len(smooth)):
        smooth_row(half, first + row, spare, smooth, row * stride)
    for y in range(top, bottom):
        near, far = (y // 2 - first) * stride, (y // 2 + 2 * (y & 1) - 1 - first) * stride
        for x in range(MARGIN // 2, stride - MARGIN, LANES):
            close, distant = load(smooth, near + x, LANES), load(smooth, far + x, LANES)
            store(line, x, cast(close, np.int32) * 3 + cast(distant, np.int32))
        for x in range(0, canvas.shape[1] - 2 * MARGIN, LANES):
            middle, at = load(line, MARGIN + x // 2, _HALF) * 3 + 8, y * canvas.shape[1] + MARGIN + x
            even = (middle + load(line, MARGIN + x // 2 - 1, _HALF)) >> 4
            odd = (middle + load(line, MARGIN + x // 2 + 1, _HALF)) >> 4
            store(flat, at, view(even | odd << 16, np.int16) | load(flat, at, LANES) >> 15)
