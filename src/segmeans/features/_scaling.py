"""Normalisation of points."""

import math
from typing import Any

import numpy as np

from .._arguments import real_number
from .._pixels import as_points
from .recipe import SPREAD


def zscore(points: Any) -> np.ndarray:
    """Give each column a mean of 0 and a standard deviation of 1.

    Parameters
    ----------
    points : (n, dimensions) or (n,) array of finite numbers

    Returns
    -------
    float64 array of the same shape
        A column that is constant, up to the rounding of its dtype, becomes 0.

    Examples
    --------
    >>> zscore([[1, 7], [3, 7]]).tolist()
    [[-1.0, 0.0], [1.0, 0.0]]
    """
    rows = as_points("points", points)
    if rows.dtype.kind in "ui" and rows.itemsize == 8:  # float64 may hold only their differences.
        rows = rows.astype(np.uint64) - rows.min(axis=0).astype(np.uint64)
    columns = np.array(rows.T, np.float64, order="C")
    with np.errstate(under="ignore"):
        sizes, exponents = np.frexp(np.abs(columns).max(axis=1, keepdims=True))
        np.ldexp(columns, -exponents, out=columns)  # So that no square overflows or vanishes.
        rounding = min(4 * float(np.finfo(rows.dtype).eps), 2.0**-11) if rows.dtype.kind == "f" else 0
        varied = np.ptp(columns, axis=1, keepdims=True) > rounding * sizes
        columns -= columns[:, :1].copy()
        columns -= columns.mean(axis=1, keepdims=True)
        scores = np.divide(columns, columns.std(axis=1, keepdims=True), np.zeros_like(columns), where=varied)
    return scores[0] if np.ndim(points) == 1 else np.ascontiguousarray(scores.T)


def softmax(points: Any, spread: float = SPREAD) -> np.ndarray:
    """Squash each column into 0 to 1: about linearly near its mean, and smoothly towards the ends.

    This is the Pillar paper's eqs. 3 and 4, the logistic function of ``2π * zscore(points) / spread``.

    Parameters
    ----------
    points : (n, dimensions) or (n,) array of finite numbers
    spread : float
        How many standard deviations get a nearly linear response: the paper's λ.

    Returns
    -------
    float64 array of the same shape
        A constant column becomes 0.5.

    Examples
    --------
    >>> softmax([1, 2, 3]).round(3).tolist()
    [0.317, 0.5, 0.683]
    """
    spread = real_number("spread", spread, 0, above=True)
    with np.errstate(over="ignore", under="ignore"):
        return 1 / (1 + np.exp(zscore(points) * (-2 * math.pi) / spread))
