"""From any real dtype to one of the five that kernels are compiled for."""

import numpy as np

from .arrays import read_only

UINT8, FLOAT64 = np.dtype(np.uint8), np.dtype(np.float64)
# By `dtype.char`. Anything not listed becomes float64.
KERNEL_DTYPES = {
    stored: np.dtype(used)
    for stored, used in {"?": "B", "B": "B", "b": "h", "h": "h", "H": "H", "e": "f", "f": "f"}.items()
}


def whole_range(dtype: np.dtype) -> tuple[int, int]:
    """The least and greatest value of an integer dtype; 0 and 1 for any other."""
    return (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)) if dtype.kind in "ui" else (0, 1)


def white(dtype: np.dtype) -> int:
    """The value that means full brightness, and full opacity, in this dtype."""
    return whole_range(dtype)[1]


def convert(stored: np.ndarray, origin: int) -> tuple[np.ndarray, np.ndarray]:
    """The values in two forms, both read-only, contiguous and in native byte order.

    The first is exact, for comparing with no-data, so 64-bit integers keep their dtype. The second is for
    kernels, and has `origin` subtracted.
    """
    wide = stored.dtype.kind in "ui" and stored.itemsize == 8
    if stored.itemsize > 8:
        with np.errstate(over="ignore", under="ignore"):  # Beyond float64 is as good as infinite.
            stored = stored.astype(np.float64)
    dtype = stored.dtype.newbyteorder("=") if wide else KERNEL_DTYPES.get(stored.dtype.char, FLOAT64)
    exact = read_only(np.require(stored, dtype, ("C", "A")))
    if origin and wide:
        # Subtract the high and low 32 bits separately. Each is exact in float64, and so is a small sum.
        high, low = divmod(origin, 1 << 32)
        return exact, read_only(((exact >> 32) - float(high)) * 2.0**32 + ((exact & 0xFFFFFFFF) - float(low)))
    if origin:
        return exact, read_only(np.subtract(exact, float(origin), dtype=np.float64))
    return exact, read_only(exact.astype(np.float64)) if wide else exact
