"""From three channels in any order in memory to interleaved pixels."""

from typing import Any

import numpy as np

from ..runtime.compile import helper, kernel
from ..runtime.vector import every, load, store
from ..runtime.vector_type import VectorOf, constant, intrinsic, shuffle

_LANES = 16


@intrinsic
def _weave(_: Any, a: Any, b: Any, c: Any, step: Any) -> Any:
    """Interleave as ``a[0], b[0], c[0], a[1], ...``. `step` is the constant 1, or -1 to run backwards."""
    lanes = a.lanes
    picks = [part * lanes + lane for lane in range(lanes)[:: constant(step)] for part in range(3)]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        front = shuffle(builder, args[0], range(2 * lanes), args[1])
        return shuffle(builder, front, picks, shuffle(builder, args[2], [*range(lanes)] * 2))

    return VectorOf(a.lane, 3 * lanes)(a, b, c, step), emit


@helper
def _copy_vectors(
    source: np.ndarray, first: int, across: int, apart: int, count: int, out: np.ndarray, to: int
) -> int:
    """Copy pixels of one row by vectors, if their strides are common ones. Returns how many were copied.

    `across` is the stride between pixels, and `apart` is the stride between channels.
    """
    # The last pixel is left to the caller, because loading four channels would read past its end.
    body = (count - 1) // _LANES * _LANES
    for at in range(0, body, _LANES):
        place = first + at * across
        if across == 1:  # Channels first.
            a, b = load(source, place, _LANES), load(source, place + apart, _LANES)
            woven = _weave(a, b, load(source, place + 2 * apart, _LANES), 1)
        elif across == 3 and apart == -1:  # image[..., ::-1]
            three = load(source, place - 2, 48)
            woven = _weave(every(three, 2, 3), every(three, 1, 3), every(three, 0, 3), 1)
        elif across == -3 and apart == 1:  # image[:, ::-1]
            three = load(source, place - 45, 48)
            woven = _weave(every(three, 0, 3), every(three, 1, 3), every(three, 2, 3), -1)
        elif across == 4 and apart == 1:  # image[..., :3]
            four = load(source, place, 64)
            woven = _weave(every(four, 0, 4), every(four, 1, 4), every(four, 2, 4), 1)
        else:
            return 0
        store(out, 3 * (to + at), woven)
    return body


@kernel
def copy_triples(
    source: np.ndarray, origin: int, steps: tuple[int, int, int], width: int, start: int, out: np.ndarray
) -> None:
    """Fill (pixels, 3) `out` from pixel `start` onwards of an image `width` pixels wide.

    The value at (row, column, channel) is ``source[origin + dot(steps, (row, column, channel))]``.
    """
    down, across, apart = steps
    row, column, done = start // width, start % width, 0
    while done < out.shape[0]:
        count = min(width - column, out.shape[0] - done)
        first = origin + row * down + column * across
        for at in range(_copy_vectors(source, first, across, apart, count, out, done), count):
            for channel in range(3):
                out[np.uint64(done + at), channel] = source[np.uint64(first + at * across + channel * apart)]
        row, column, done = row + 1, 0, done + count
