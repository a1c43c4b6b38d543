"""Images that are masks already, and so keep their exact shapes."""

from collections.abc import Iterator

import numpy as np

from .._pixels import Pixels
from .._pixels.slices import write_flat
from .strips import ImagePlanes


def two_values(planes: ImagePlanes) -> tuple[float, float] | None:
    """The lower and the higher value of a grey image that has no others."""
    pixels = planes.pixels
    if pixels.depth > 1 or np.count_nonzero(planes.sample[0, 1:] != planes.sample[0, :-1]) > 1:
        return None
    low, high = pixels.extent()
    only = low < high and all(((values == low) | (values == high)).all() for values in _kept_values(pixels))
    return (low, high) if only else None


def ink_on_nothing(planes: ImagePlanes) -> np.ndarray | None:
    """The colour of the visible pixels, if they all have one and the same, and alpha hides some others."""
    pixels, sample = planes.pixels, planes.sample
    if not (pixels.layout.alpha and sample.size) or (sample[:, 0] != sample[:, -1]).any():
        return None
    colour = sample[:, 0]
    whatever_alpha = Pixels(
        pixels.array, pixels.shape, pixels.layout._replace(opaque=0), pixels.mask, pixels.hidden
    )
    hides_some = whatever_alpha.kept() > pixels.kept()
    return colour if hides_some and all((values == colour).all() for values in _kept_values(pixels)) else None


def mark_value(pixels: Pixels, value: float | np.ndarray, out: np.ndarray) -> None:
    """Set `out` where a pixel has this value and is not left out."""
    for start in range(0, pixels.size, pixels.step):
        stop = min(start + pixels.step, pixels.size)
        values, keep = pixels.block(start, stop)
        marks = (values[:, : pixels.depth] == value).all(axis=1)
        if keep.size:
            marks &= keep != 0
        write_flat(out, out.ndim, start, stop, marks)


def _kept_values(pixels: Pixels) -> Iterator[np.ndarray]:
    return (pixels.kept_values(start, start + pixels.step) for start in range(0, pixels.size, pixels.step))
