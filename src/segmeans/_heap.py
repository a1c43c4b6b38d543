"""Keeps the C library from giving a call's working memory back to the system between frames."""

import numpy as np

_LARGEST = 31 << 20  # Bytes. Freeing a block of over 32 MB raises none of glibc's thresholds.


def keep_memory(size: int) -> None:
    """Have about so many bytes kept for the next call. Asking the system again takes a third more time.

    This frees a block that it never touched. From then on, glibc keeps up to twice that block's size.
    """
    np.empty(min(size // 2, _LARGEST), np.uint8)
