"""Images that are masks already, and so keep their exact shapes."""

import functools
import operator

import numpy as np

from .._pixels import Pixels
from .._pixels.slices import write_flat
from .strips import Total, find_extent


def two_values(sample: np.ndarray, total: Total) -> tuple[float, float] | None:
    """The lower and the higher value of a grey image that has no others. `sample` is its `sorted_sample`."""
    if len(sample) > 1 or np.count_nonzero(sample[0, 1:] != sample[0, :-1]) > 1:
        return None
    low, high = find_extent(total)
    only = low < high and total(functools.partial(_has_only, low, high), operator.and_)
    return (low, high) if only else None


def drawn_value(values: tuple[float, float], bright: bool, least: float) -> float:
    """Which of `two_values` is the foreground. NaN if they differ by less than `least`."""
    low, high = values
    return (high if bright else low) if high - low >= least else np.nan


def ink_on_nothing(sample: np.ndarray, total: Total) -> np.ndarray | None:
    """The colour of the visible pixels, if they have only one, and the image's alpha hides some others."""
    if not sample.size or (sample[:, 0] != sample[:, -1]).any() or not total(_hides_some, operator.or_):
        return None
    colour = sample[:, 0]
    return colour if total(functools.partial(_has_only, colour, colour), operator.and_) else None


def mark_value(pixels: Pixels, value: float | np.ndarray, out: np.ndarray) -> None:
    """Set `out` where a pixel has this value and is not left out."""
    for start in range(0, pixels.size, pixels.step):
        stop = min(start + pixels.step, pixels.size)
        values, keep = pixels.block(start, stop)
        marks = (values[:, : pixels.depth] == value).all(axis=1)
        if keep.size:
            marks &= keep != 0
        write_flat(out, out.ndim, start, stop, marks)


def _has_only(one: float | np.ndarray, other: float | np.ndarray, pixels: Pixels) -> bool:
    """Whether each value that is not left out is one of these two."""
    blocks = (pixels.kept_values(start, start + pixels.step) for start in range(0, pixels.size, pixels.step))
    return all(((values == one) | (values == other)).all() for values in blocks)


def _hides_some(pixels: Pixels) -> bool:
    """Whether alpha leaves out any pixel that nothing else does."""
    layout = pixels.layout._replace(opaque=0)
    return Pixels(pixels.array, pixels.shape, layout, pixels.mask, pixels.hidden).kept() > pixels.kept()
