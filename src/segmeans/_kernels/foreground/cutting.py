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
from .strips import HALO, LANES, MARGIN, blur_two_rows
from .tiles import TILE

OFFSET, SHARP, SOFT, HUE = 0, 1, 2, 3
# What the network's outputs are multiplied by, so that useful ones are near 1.
OFFSET_GAIN, SLOPE_GAIN = 4.0, 12.0
_LEAN = 0.05  # Thresholds lean to the background by this share of a frame's range, to keep strokes whole.
# Hue is noisier than brightness. Where a frame holds only that noise, it must not make pinholes.
_LEAST_HUE_RANGE = 14  # In units of the noise.
_SUREST = 8.0  # A higher score than this adds no confidence.
SURE = 255  # The confidence of such a score.


@helper
def _two_outputs(outputs: np.ndarray, at: int) -> tuple[Vector, Vector]:
    first, second = unpaired(load(outputs, at, LANES))
    return cast(first, np.float32) * (1 / VALUE_UNIT), cast(second, np.float32) * (1 / VALUE_UNIT)


@kernel
def settle_rules(outputs: np.ndarray, frames: np.ndarray, sign: float, noise: float) -> np.ndarray:
    """The grid of rules for the network's packed outputs, which are relative to each tile's frame.

    `frames` has the grid of `describe_tiles` for each layer. `sign` is -1 if the network saw the negative.
    """
    _, rows, stride = outputs.shape
    rules, size = empty((4, rows, stride), np.float32), rows * stride
    for at in range(0, size, LANES):
        offset, sharp = _two_outputs(outputs, at)
        soft, hue = _two_outputs(outputs, size + at)
        per_range = load(frames, size + at, LANES)
        # With all outputs 0, the rule is that the blur exceeds the mean of the frame.
        sharp, soft = sharp * SLOPE_GAIN, (soft + 1) * SLOPE_GAIN
        offset = offset * OFFSET_GAIN + where(per_range > 0, (sharp + soft) * _LEAN, 0)
        sharp, soft = sharp * per_range * sign, soft * per_range * sign
        offset = offset - (sharp + soft) * load(frames, at, LANES)
        if frames.shape[0] > 1:
            per_range = minimum(load(frames, 3 * size + at, LANES), 1 / (_LEAST_HUE_RANGE * noise))
            hue = hue * per_range * SLOPE_GAIN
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
def _two_rows(stretched: np.ndarray, upper: int, lower: int, share: float) -> tuple[Vector, Vector]:
    """One map of the rules for two rows of pixels. The first is `share` of the way from upper to lower."""
    above = load(stretched, upper, LANES)
    rise = load(stretched, lower, LANES) - above
    return fma(rise, share, above), fma(rise, share + np.float32(1 / TILE), above)


@helper
def _store_confidence(confidence: np.ndarray, at: int, score: Vector) -> None:
    sure = minimum(fma(score, SURE / _SUREST, 1), SURE)
    store(confidence, at, cast(where(score > 0, sure, 0), np.int32))


@kernel
def cut(strip: np.ndarray, rules: np.ndarray, top: int) -> np.ndarray:
    """The confidence of each pixel of a strip: 0 for background, and up to `SURE`.

    The strip is whole tiles high, and starts at row `top` of the rules. The result is uint8, without the
    strip's halo and margins.
    """
    layers, height, stride = strip.shape
    rows, width, maps = height - 2 * HALO, stride - 2 * MARGIN, HUE + layers - 1
    span = (width + 31) // 32 * 32
    stretched, confidence = empty((2, 4, span), np.float32), empty((rows, width), np.uint8)
    _stretch_row(rules, top - 1, maps, stretched, 0)
    for y in range(0, rows, 2):
        below, part = divmod(y + TILE // 2, TILE)
        if y == 0 or part == 0:
            _stretch_row(rules, top + below, maps, stretched, (below + 1) % 2)
        upper, lower = below % 2 * 4 * span, (below + 1) % 2 * 4 * span
        share = np.float32((part + 0.5) / TILE)
        for x in range(0, width, LANES):
            at, a, b = (HALO + y) * stride + MARGIN + x, upper + x, lower + x
            blurs = blur_two_rows(strip, at)
            one, two = _two_rows(stretched, a, b, share)
            softs = _two_rows(stretched, a + SOFT * span, b + SOFT * span, share)
            one, two = fma(blurs[0], softs[0], one), fma(blurs[1], softs[1], two)
            sharps = _two_rows(stretched, a + SHARP * span, b + SHARP * span, share)
            one = fma(load(strip, at, LANES), sharps[0], one)
            two = fma(load(strip, at + stride, LANES), sharps[1], two)
            if layers > 1:
                at += height * stride
                blurs = blur_two_rows(strip, at)
                hues = _two_rows(stretched, a + HUE * span, b + HUE * span, share)
                one = fma((load(strip, at, LANES) + blurs[0]) * 0.5, hues[0], one)
                two = fma((load(strip, at + stride, LANES) + blurs[1]) * 0.5, hues[1], two)
            _store_confidence(confidence, y * width + x, one)
            _store_confidence(confidence, (y + 1) * width + x, two)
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


@kernel
def sum_pieces(pieces: tuple, values: np.ndarray, count: int) -> np.ndarray:
    """A row for each of `count` pieces: its pixels, and the sum of the `values` of its runs."""
    _, starts, stops, names, _ = pieces
    sums = zeros((count, 2), np.float64)
    for run in range(np.uint64(names.size)):
        name = np.uint64(names[run])
        sums[name, 0] += stops[run] - starts[run]
        sums[name, 1] += values[run]
    return sums
