"""Opening and closing a mask with a disc or a ball.

A mask of one value is packed into bits, so that one instruction moves hundreds of pixels, however many runs
they make. Bits cannot keep several values apart, so `stretches` does those.
"""

import numpy as np

from .._kernels.objects.runs import find_runs_in_bits
from .._kernels.objects.widening import widen_bits
from .._threads import over_slices
from .pieces import number_values
from .runs import Rows, Runs, gather_runs, read_runs, rows_in
from .stretches import ball_rows, open_and_close_each

_WORD = 64
_BAND = 1 << 22  # Pixels whose runs are listed in one kernel call.


def open_and_close(mask: np.ndarray, opening: int, closing: int) -> Runs:
    """The runs of a mask that is opened and then closed with these radii, each non-zero value by itself."""
    if mask.dtype.kind == "b" and mask.size:
        return _as_runs(_smoothed(mask, opening, closing), mask.shape, np.uint8(1))
    runs = read_runs(mask)
    if not runs.values.size:
        return runs
    if runs.values.min() < runs.values.max():
        return open_and_close_each(number_values(runs, mask.dtype)[0], opening, closing)
    return _as_runs(_smoothed(mask, opening, closing), mask.shape, runs.values[0])


def _as_runs(bits: np.ndarray, shape: tuple[int, ...], value: np.unsignedinteger) -> Runs:
    words = bits.reshape(-1, bits.shape[-1]).view(np.int64)

    def job(top: int, bottom: int) -> Rows:
        firsts, starts, stops = find_runs_in_bits(words[top:bottom])
        return firsts, starts, stops, np.full(starts.size, value)

    return gather_runs(shape, over_slices(job, len(words), rows_in(_BAND, shape[-1]), 0.05 * shape[-1]))


def _smoothed(mask: np.ndarray, opening: int, closing: int) -> np.ndarray:
    """The non-zero pixels, `_packed`, opened and closed. Nothing beyond the border erodes or dilates them."""
    width = mask.shape[-1]
    bits, inside = _packed(mask), _packed(np.ones(width, bool))
    for radius, erodes in (opening, True), (opening, False), (closing, False), (closing, True):
        if radius and erodes:  # To erode is to dilate the background.
            bits ^= inside
            bits = _dilated(bits, radius, width, inside)
            bits ^= inside
        elif radius:
            bits = _dilated(bits, radius, width, inside)
    return bits


def _packed(mask: np.ndarray) -> np.ndarray:
    """Rows of uint64 words, with an empty word before and after the pixels."""
    octets = np.packbits(mask, -1, "little")
    words = np.zeros((*mask.shape[:-1], -(-mask.shape[-1] // _WORD) + 2), "<u8")
    words[..., 1:].view(np.uint8)[..., : octets.shape[-1]] = octets
    return words


def _dilated(bits: np.ndarray, radius: int, width: int, inside: np.ndarray) -> np.ndarray:
    """Merge the rows that a ball covers, from its widest to its narrowest, and widen them on the way."""
    shifts_by_width = ball_rows(radius, (*bits.shape[:-1], width))
    merged, wider = np.zeros_like(bits), np.empty_like(bits)
    for half_width in range(max(shifts_by_width), -1, -1):
        for shift in shifts_by_width.get(half_width, ()):
            target = tuple(slice(step, None) if step >= 0 else slice(step) for step in shift)
            source = tuple(slice(-step) if step > 0 else slice(-step, None) for step in shift)
            merged[target] |= bits[source]
        if half_width % _WORD == 0:  # Before any bit can cross the empty words into another row.
            merged &= inside
        if half_width:
            widen_bits(merged.reshape(-1), wider.reshape(-1))
            merged, wider = wider, merged
    return merged
