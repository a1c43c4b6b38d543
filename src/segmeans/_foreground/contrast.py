"""`min_contrast`: dropping the pieces that stand out too little from the background around them."""

import copy

import numpy as np

from .._kernels.foreground.cutting import sum_runs
from .._kernels.foreground.strips import HALO, MARGIN
from .._kernels.foreground.tiles import COUNT, VALUES
from .._objects.pieces import Pieces
from .._pixels import read_only
from .strips import ImagePlanes, Planes
from .tiles import Level, summarise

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


def strong_pieces(pieces: Pieces, planes: ImagePlanes, plane: int, least: float) -> np.ndarray:
    """Which pieces differ from their surroundings by at least `least`, in the image's units."""
    planes = copy.copy(planes)
    planes.gain = min(planes.gain, 1 / least)  # So that the strips clip no value near that contrast.
    least *= planes.gain
    foreground = pieces.renamed(np.zeros(pieces.total, int)).paint(np.empty(pieces.runs.shape, np.uint8))
    levels = summarise(_Background(planes, plane, foreground)).levels[_AROUND:]
    means, side, runs = _means(levels), levels[0].side, pieces.runs

    def job(top: int, bottom: int) -> np.ndarray:
        pixels = planes.strip(plane, top, bottom)[:, HALO : HALO + bottom - top, MARGIN:-MARGIN]
        around = means[:, np.arange(top, bottom) // side].repeat(side, axis=2)
        strong = np.square(pixels - around).sum(axis=0) >= np.float64(least * (1 - _ROUNDING)) ** 2
        first, last = runs.firsts[top], runs.firsts[bottom]
        some = runs.firsts[top : bottom + 1] - first, runs.starts[first:last], runs.stops[first:last]
        return sum_runs(read_only(np.ascontiguousarray(strong, np.uint8)), *some)

    strong = np.bincount(pieces.names, np.concatenate(planes.by_strips(job)), pieces.total)
    return strong >= _CORE * pieces.sizes()


def _means(levels: list[Level]) -> np.ndarray:
    """The mean of each tile of the first level. An empty tile takes that of the larger one that holds it."""
    top = levels[-1].summary[0]
    means = top[:, VALUES].sum(axis=(1, 2), keepdims=True) / max(top[0, COUNT].sum(), 1)
    for level in reversed(levels):
        summary = level.inside(level.summary[0])
        rows, columns = (np.arange(count) // 2 for count in summary.shape[2:])
        means = means.take(rows, 1, mode="clip").take(columns, 2, mode="clip")
        np.divide(summary[:, VALUES], summary[:, COUNT], out=means, where=summary[:, COUNT] > 0)
    return means
