"""`min_contrast`: dropping the pieces that stand out too little from the background around them."""

import numpy as np

from .._kernels.foreground.cutting import sum_runs
from .._kernels.foreground.strips import HALO, MARGIN
from .._kernels.foreground.tiles import COUNT, VALUES
from .._objects.pieces import Pieces
from .._pixels import read_only
from .strips import ImagePlanes, Planes, Scale
from .tiles import Level, find_levels

_AROUND = 2  # The level whose tiles, of 16 pixels, hold a pixel's surroundings.
# This share of a piece must have the contrast: more than noise gives it, and less than blur leaves.
_CORE = 0.25
_ROUNDING = 1e-4  # A contrast of exactly the least must pass.


class _Background(Planes):
    """One plane with its foreground left out."""

    def __init__(self, planes: Planes, plane: int, foreground: np.ndarray) -> None:
        super().__init__(1, planes.layers, planes.height, planes.width)
        self._planes, self._plane, self._foreground = planes, plane, foreground

    def fill(self, strip: np.ndarray, row: int, plane: int, first: int, last: int) -> None:
        self._planes.fill(strip, row, self._plane, first, last)
        pixels = strip[:, row : row + last - first, MARGIN : MARGIN + self.width]
        np.copyto(pixels, np.nan, where=self._foreground[first:last] != 0)


def is_strong(strong: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Which pieces have the contrast, from `count_strong`."""
    return strong >= _CORE * sizes


def count_strong(
    pieces: Pieces, planes: ImagePlanes, plane: int, least: float, background: np.ndarray | None = None
) -> np.ndarray:
    """How many of each piece's pixels differ from their surroundings by `least`, in the image's units.

    If `planes` is a part of an image, `background` has the mean of each layer of the whole plane's.
    """
    planes = _unclipped(planes, least)
    least *= planes.gain
    levels = _background_levels(pieces, planes, plane)
    if background is None:
        sums = _sums(levels[-1])
        background = sums[1:] / max(sums[0], 1)
    means, side, runs = _means(levels, background), levels[0].side, pieces.runs

    def job(top: int, bottom: int) -> np.ndarray:
        pixels = planes.strip(plane, top, bottom)[:, HALO : HALO + bottom - top, MARGIN:-MARGIN]
        around = means[:, np.arange(top, bottom) // side].repeat(side, axis=2)
        strong = np.square(pixels - around).sum(axis=0) >= np.float64(least * (1 - _ROUNDING)) ** 2
        first, last = runs.firsts[top], runs.firsts[bottom]
        some = runs.firsts[top : bottom + 1] - first, runs.starts[first:last], runs.stops[first:last]
        return sum_runs(read_only(np.ascontiguousarray(strong, np.uint8)), *some)

    return np.bincount(pieces.names, np.concatenate(planes.by_strips(job)), pieces.total)


def sum_background(pieces: Pieces, planes: ImagePlanes, plane: int, least: float) -> np.ndarray:
    """How many pixels lie outside the pieces, and then their sum in each layer."""
    return _sums(_background_levels(pieces, _unclipped(planes, least), plane)[-1])


def _unclipped(planes: ImagePlanes, least: float) -> ImagePlanes:
    """On a scale on which the strips clip no value near this contrast."""
    return ImagePlanes(planes.pixels, Scale(planes.centers, min(planes.gain, 1 / least)))


def _background_levels(pieces: Pieces, planes: ImagePlanes, plane: int) -> list[Level]:
    foreground = pieces.renamed(np.zeros(pieces.total, int)).paint(np.empty(pieces.runs.shape, np.uint8))
    return find_levels(_Background(planes, plane, foreground))[_AROUND:]


def _sums(level: Level) -> np.ndarray:
    summary = level.summary[0]
    return np.append(summary[0, COUNT].sum(), summary[:, VALUES].sum(axis=(1, 2)))


def _means(levels: list[Level], background: np.ndarray) -> np.ndarray:
    """The mean of each tile of the first level. An empty tile takes that of the larger one that holds it."""
    means = background.astype(np.float32)[:, None, None]
    for level in reversed(levels):
        summary = level.inside(level.summary[0])
        rows, columns = (np.arange(count) // 2 for count in summary.shape[2:])
        means = means.take(rows, 1, mode="clip").take(columns, 2, mode="clip")
        np.divide(summary[:, VALUES], summary[:, COUNT], out=means, where=summary[:, COUNT] > 0)
    return means
