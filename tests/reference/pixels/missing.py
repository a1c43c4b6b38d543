"""Plain twin of the search for missing floats."""

import math

import numpy as np


def is_missing(value):
    limits = (float(np.finfo(dtype).max) for dtype in ("f4", "f8"))
    return not math.isfinite(value) or any(abs(abs(value) / limit - 1) < 0.001 for limit in limits)
