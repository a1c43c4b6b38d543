"""From the network's rules to a mask.

A tile's rule gives a pixel the score ``offset + sharp * pixel + soft * blur + hue * colour``, and the pixel
is foreground if that is above 0. A grid of rules has those four maps as float32, and is enlarged bilinearly
to the pixels.
"""

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import Vector, cast, fma, interleave, iota, load, minimum, store, total, where
from .layers import PAD, VALUE_UNIT, unpaired
from .strips import HALO, LANES, MARGIN
from .tiles import TILE

OFFSET, SHARP, SOFT, HUE = 0, 1, 2, 3
# What the network's outputs are multiplied by, so that useful ones are near 1.
OFFSET_GAIN, SLOPE_GAIN = 4.0, 12.0
_SUREST = 8.0  # A higher score than this adds no confidence.
SURE = 255  # The confidence of such a score.


@helper
def _two_outputs(outputs: np.ndarray, at: int) -> tuple[Vector, Vector]:
    first, second = unpaired(load(outputs, at, LANES))
    return cast(first, np.float32) * (1 / VALUE_UNIT), cast(second, np.float32) * (1 / VALUE_UNIT)


@kernel
def settle_rules(outputs: np.ndarray, frames: np.ndarray, sign: float) -> np.ndarray:
    """The grid of rules for the network's packed outputs, which are relative to each tile's frame.

    `frames` has the grid of `describe_tiles` for each layer. `sign` is -1 if the network saw the negative.
    """
    _, rows, stride = outputs.shape
    rules, size = empty((4, rows, stride), np.float32), rows * stride
    for at in range(0, size, LANES):
        offset, sharp = _two_outputs(outputs, at)
        soft, hue = _two_outputs(outputs, size + at)
        gain = load(frames, size + at, LANES) * (sign * SLOPE_GAIN)
        # With all outputs 0, the rule is that the blur exceeds the mean of the frame.
        sharp, soft = sharp * gain, (soft + 1) * gain
        offset = offset * OFFSET_GAIN - (sharp + soft) * load(frames, at, LANES)
        if frames.shape[0] > 1:
            hue = hue * load(frames, 3 * size + at, LANES) * SLOPE_GAIN
            offset = offset - hue * load(frames, 2 * size + at, LANES)
        store(rules, at, offset)
        store(rules, SHARP * size + at, sharp)
        store(rules, SOFT * size + at, soft)
        store(rules, HUE * size + at, hue)
    return rules


@helper
def _stretch_row(rules: np.ndarray, row: int, maps: int, out: np.ndarray, slot: int) -> None:
    """Enlarge one row of the first `maps` of the rules to the pixels' width, into ``out[slot]``."""
    width = out.shape[2]
    for each in range(maps):
        first = (each * rules.shape[1] + PAD + row) * rules.shape[2]
        to = (slot * out.shape[1] + each) * width
        for x in range(0, width // TILE, 8):
            own = load(rules, first + x, 8)
            left, right = load(rules, first + x - 1, 8) - own, load(rules, first + x + 1, 8) - own
            even = interleave(fma(left, 0.375, own), fma(right, 0.125, own))
            odd = interleave(fma(left, 0.125, own), fma(right, 0.375, own))
            store(out, to + TILE * x, interleave(even, odd))


@helper
def _between(rows: np.ndarray, upper: int, lower: int, share: float) -> Vector:
    above = load(rows, upper, LANES)
    return fma(load(rows, lower, LANES) - above, share, above)


@kernel
def cut(strip: np.ndarray, blurred: np.ndarray, rules: np.ndarray, top: int, rows: int) -> np.ndarray:
    """The confidence of each pixel in the first `rows` of a strip: 0 for background, and up to `SURE`.

    The strip starts at row `top` of the rules. The result is uint8, as wide as the strip without its margins.
    """
    layers, height, stride = strip.shape
    width, maps = stride - 2 * MARGIN, HUE + layers - 1
    span = (width + 31) // 32 * 32
    stretched, confidence = empty((2, 4, span), np.float32), empty((rows, width), np.uint8)
    _stretch_row(rules, top - 1, maps, stretched, 0)
    for y in range(rows):
        below, part = divmod(y + TILE // 2, TILE)
        if y == 0 or part == 0:
            _stretch_row(rules, top + below, maps, stretched, (below + 1) % 2)
        upper, lower = below % 2 * 4 * span, (below + 1) % 2 * 4 * span
        share = np.float32((part + 0.5) / TILE)
        for x in range(0, width, LANES):
            at, a, b = (HALO + y) * stride + MARGIN + x, upper + x, lower + x
            score = _between(stretched, a, b, share)
            sharp = _between(stretched, a + SHARP * span, b + SHARP * span, share)
            soft = _between(stretched, a + SOFT * span, b + SOFT * span, share)
            score = fma(load(strip, at, LANES), sharp, fma(load(blurred, at, LANES), soft, score))
            if layers > 1:
                hue = _between(stretched, a + HUE * span, b + HUE * span, share)
                colour = load(strip, at + height * stride, LANES) + load(blurred, at + height * stride, LANES)
                score = fma(colour * 0.5, hue, score)
            sure = minimum(fma(score, SURE / _SUREST, 1), SURE)
            store(confidence, y * width + x, cast(where(score > 0, sure, 0), np.int32))
    return confidence


@kernel
def sum_runs(confidence: np.ndarray, firsts: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The summed confidence of each run. Rows are a multiple of `LANES` long."""
    sums, last = zeros(starts.size, np.float64), confidence.size - LANES
    for row in range(firsts.size - 1):
        for run in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
            start, stop = row * confidence.shape[1] + starts[run], row * confidence.shape[1] + stops[run]
            for first in range(start, stop, LANES):
                at = min(first, last)
                inside = (iota(LANES) >= first - at) & (iota(LANES) < stop - at)
                sums[run] += total(where(inside, cast(load(confidence, at, LANES), np.int32), 0))
    return sums
