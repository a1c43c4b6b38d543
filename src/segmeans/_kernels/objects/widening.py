"""Dilating along rows of bits."""

import numpy as np

from ..runtime.compile import kernel


@kernel
def widen_bits(words: np.ndarray, out: np.ndarray) -> None:
    """Copy flat uint64 `words` to `out`, and set the bits on either side of each set bit.

    The lowest bit of a word comes first. The first and last word of `out` are cleared.
    """
    one, last = np.uint64(1), np.uint64(63)
    out[0] = out[out.size - 1] = 0
    for at in range(words.size - 2):
        before, word, after = words[at], words[at + 1], words[at + 2]
        out[at + 1] = word | word << one | word >> one | before >> last | after << last
