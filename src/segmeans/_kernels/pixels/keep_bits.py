"""Pack a `keep` into one bit for each pixel, in int64 words. The first pixel is the lowest bit."""

from typing import Any

import numpy as np
from numba import types

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.vector import bits, count_bits, load, store
from ..runtime.vector_type import VectorOf, intrinsic


@intrinsic
def _mask_of(_: Any, word: Any) -> Any:
    """A vector of 64 booleans from the bits of a word: the inverse of `bits`."""
    result = VectorOf(types.boolean, 64)
    return result(types.int64), lambda c, builder, _, args: builder.bitcast(args[0], c.get_value_type(result))


@helper
def _word(keep: np.ndarray, at: int, size: int) -> int:
    """The word for up to 64 pixels from `at`, in a block of `size` pixels."""
    if at + 64 <= size:
        return bits(load(keep, at, 64) != 0) if keep.size else -1
    word = 0
    for lane in range(size - at):
        word |= np.int64(keep.size == 0 or keep[at + lane] != 0) << lane
    return word


@kernel
def pack_keep(keep: np.ndarray, size: int, words: np.ndarray) -> int:
    """Write the bits of a block of `size` pixels to the start of `words`, and return how many are set."""
    kept = 0
    for at in range(0, size, 64):
        word = _word(keep, at, size)
        words[at >> 6] = word
        kept += count_bits(word)
    return kept


@kernel
def unpack_keep(words: np.ndarray, start: int, stop: int) -> np.ndarray:
    """The `keep` of pixels `start` to `stop`."""
    first, last = start >> 6, stop + 63 >> 6
    keep = empty(64 * (last - first), np.uint8)
    for at in range(first, last):
        store(keep, 64 * (at - first), _mask_of(words[at]))
    return keep[start - 64 * first : stop - 64 * first]
