"""Numbers from a TIFF's tags and metadata, which can hold anything."""

import math
from typing import Any

import numpy as np


def ratios(tags: Any, name: str, default: list[float]) -> np.ndarray:
    """The fractions in a tag of numerators and denominators, or `default` if the tag is absent or damaged."""
    terms = np.array(tags.tags.valueof(name, ()), float).ravel()
    whole = terms.size == 2 * len(default) and terms[1::2].all()
    return terms[::2] / terms[1::2] if whole else np.array(default)


def resolution(tags: Any) -> list[float]:
    """Pixels to the unit, across and down; 0 where the file does not say."""
    return [float(ratios(tags, name, [0])[0]) for name in ("XResolution", "YResolution")]


def as_size(value: Any) -> float | None:
    """A finite number other than 0, without its sign; None for anything else."""
    try:
        size = abs(float(value))
    except (TypeError, ValueError):
        return None
    return size if 0 < size < math.inf else None
