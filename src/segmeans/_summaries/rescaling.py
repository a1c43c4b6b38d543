"""Bringing float64 values to sizes whose squared differences neither overflow nor vanish."""

import numpy as np

from .._kernels.summaries.magnitudes import magnitude_range

_LEAST, _GREATEST = -1100, 1100  # Beyond the binary exponent of any float64.
_HIGHEST = 1024  # The binary exponent of the largest float64.
_TOP = 400  # The exponent that the largest value is given.
_MARGIN = 100  # Means and differences of some values lie within this many powers of two of them.


class Rescaling:
    """Multiplies by powers of two, which is exact. For all but extreme values it does nothing.

    No one factor suits both ordinary values and, say, a no-data value of -1.8e308. So where the values leave
    a gap of over 200 powers of two, those above the gap are scaled down until it is only 200. The small
    values still vanish in rounding beside the large ones, so no nearest centre or mean changes.
    """

    __slots__ = ("_exponents",)

    def __init__(self) -> None:
        self._exponents: np.ndarray | None = None  # What each exponent from `_LEAST` on becomes.

    @classmethod
    def of(cls, rows: np.ndarray, count: int, centers: np.ndarray | None = None) -> "Rescaling":
        """The rescaling for the first `count` values of each C-contiguous row, and for any `centers`."""
        smallest, largest = magnitude_range(rows, count)
        if centers is not None:
            small, large = magnitude_range(np.array(centers, np.float64, order="C"), centers.shape[1])
            smallest, largest = min(smallest, small), max(largest, large)
        if largest == 0 or (2.0**-200 < largest < 2.0**470 and smallest > 2.0**-400):
            return UNSCALED
        present = np.zeros(_GREATEST - _LEAST, bool)
        for row in *rows[:, :count], *(() if centers is None else (centers,)):
            present[np.frexp(row[row != 0])[1] - _LEAST] = True
        first, last = np.flatnonzero(present)[[0, -1]]
        near = np.convolve(present, np.ones(2 * _MARGIN + 1), "same") > 0
        near[:first] = near[last:] = True
        steps, rescaling = np.cumsum(near, dtype=np.intc), cls()
        rescaling._exponents = steps + (_TOP - steps[last])
        return rescaling

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Rescaled values: the same array, when there is nothing to do. Finite values stay finite."""
        if self._exponents is None:
            return values
        fractions, exponents = np.frexp(values)
        with np.errstate(over="ignore", under="ignore"):
            return np.ldexp(fractions, np.minimum(self._exponents[exponents - _LEAST], _HIGHEST))

    def undo(self, values: np.ndarray) -> np.ndarray:
        """The values that `apply` would turn into these."""
        if self._exponents is None:
            return values
        fractions, exponents = np.frexp(values)
        with np.errstate(over="ignore", under="ignore"):
            return np.ldexp(fractions, (self._exponents.searchsorted(exponents) + _LEAST).astype(np.intc))

    def distance(self, distance: float) -> float:
        """A distance, rescaled."""
        return distance if self._exponents is None else float(self.apply(np.array(distance)))

    def original_error(self, error: float, exponent: int = 0) -> float:
        """A sum of squared distances between rescaled values, in the original units, times 2**`exponent`."""
        if self._exponents is not None:
            size = (np.frexp(error)[1] + 1) // 2  # The exponent of a typical distance.
            exponent += 2 * int(self._exponents.searchsorted(size) + _LEAST - size)
        if not exponent:
            return error
        with np.errstate(over="ignore", under="ignore"):
            return float(np.ldexp(error, exponent))


UNSCALED = Rescaling()
