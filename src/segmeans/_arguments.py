"""Checks of scalar arguments, with errors that name the argument, what it was and what to pass."""

import math
import numbers
from collections.abc import Collection
from typing import Any

MAX_CLASSES = 1024
SPACES = ("native", "hsv", "hsl", "lab", "hybrid", "chroma")
# What `warm_up` can prepare, the longest first. It is here so that --help can list them without Numba.
JOBS = ("pillar", "colour", "dropins", "spaces", "regions", "foreground", "objects", "learn", "grey")
# Each method's name, then its class in `methods` and that class's arguments. The table is here so that the
# command's --help can read it without importing Numba.
METHODS = {
    "auto": ("KMeans",),  # On one channel, "auto" is "optimal" instead.
    "optimal": ("Optimal",),
    "eam": ("EAM",),
    "eam-med": ("EAM", "med"),
    "kmeans": ("KMeans",),
    "pillar": ("Pillar",),
}


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """`value` as an int from `low` to `high`."""
    whole = type(value) is int or (isinstance(value, numbers.Integral) and not isinstance(value, bool))
    if whole and low <= value and (high is None or value <= high):
        return int(value)
    wanted = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise (ValueError if whole else TypeError)(f"{name} is {value!r}; pass a whole number {wanted}")


def is_finite(value: Any) -> bool:
    """Whether a real number makes a finite float."""
    try:
        return math.isfinite(value)
    except OverflowError:
        return False


def real_number(name: str, value: Any, low: float, high: float = math.inf, *, above: bool = False) -> float:
    """`value` as a finite float from `low` to `high`. With `above`, it may not equal `low`."""
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    # Compare as Python floats, because a bound may be too large for a NumPy float32.
    number = float(value) if real and is_finite(value) else math.nan
    if (number > low if above else number >= low) and number <= high:
        return number
    wanted = "" if low == -math.inf else f" above {low:g}" if above else f" of at least {low:g}"
    if high < math.inf:
        wanted += f" and at most {high:g}"
    raise (ValueError if real else TypeError)(f"{name} is {value!r}; pass a finite number{wanted}")


def choice(name: str, value: Any, options: Collection[str | None]) -> Any:
    """`value`, if it is one of `options`."""
    if (value is None or isinstance(value, str)) and value in options:
        return value
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name} is {value!r}; pass one of {', '.join(map(repr, options))}")
