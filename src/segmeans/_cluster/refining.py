"""Lloyd's iterations on the features of every pixel, which are never stored.

A pass computes them block by block, and keeps only the band of pixels near a boundary between classes. No
other pixel can change class until the centres have moved some way, so most iterations see the band alone.
"""

from typing import NamedTuple

import numpy as np

from .._kernels.margins import collect_band, find_margins
from .._kernels.moments import class_sums
from .._kernels.nearest import label_planes
from .._kernels.planes import new_planes
from .._kernels.spaces import blank
from .._pixels import EVERY_PIXEL, Pixels
from .._summaries.points import Points
from .._threads import over_slices
from ..features.recipe import Recipe
from .lloyd import assign_all

TOLERANCE = 1e-4  # The paper's ε, in eq. 2.
MOST_ITERATIONS = 300
_BAND_SHARE = 1 / 8


class Sweep(NamedTuple):
    """What a pass found.

    `sums` is (k, dims + 1): each class's features less its centre, then its size. `pieces` are the band's, by
    the first pixel of their block, as `collect_band` leaves them.
    """

    sums: np.ndarray
    pieces: dict[int, np.ndarray]


def refine(
    pixels: Pixels, recipe: Recipe, sample: Points, centers: np.ndarray, wanted: int, labels: np.ndarray
) -> np.ndarray:
    """Iterate from (k, dims) `centers` until eq. 2 holds. Returns centres, and fills `labels` by them.

    While fewer than `wanted` classes have pixels, an empty one takes the pixel farthest from its centre.
    `sample` is some of the features.
    """
    done = 0
    while True:
        centers, done = rounded(centers), done + 1
        last = done >= MOST_ITERATIONS or wanted == 1 or (done == 1 and sample.size == pixels.size)
        width = 0.0 if last else _band_width(sample, centers, labels.dtype)
        sums, pieces = sweep(pixels, recipe, centers, labels, width)
        moved, empty = move(centers, sums), np.flatnonzero(sums[:, -1] == 0)
        missing = wanted - (len(centers) - empty.size)
        if done >= MOST_ITERATIONS:
            return centers
        if missing > 0 and len(far := _farthest(pixels, recipe, centers, labels, missing)):
            moved[empty[: len(far)]] = far
        elif width:
            band = _Band(pieces, centers, sums, width)
            moved, more, finished = band.iterate(MOST_ITERATIONS - done)
            if finished:
                band.relabel(moved, labels)
                return moved
            done += more
            del band
        elif converged(centers, moved):
            return centers
        centers = moved
        pieces.clear()


def rounded(centers: np.ndarray) -> np.ndarray:
    """The centres as the float32 kernels see them."""
    with np.errstate(under="ignore"):
        return centers.astype(np.float32).astype(np.float64, order="C")


def move(centers: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """The classes' means, from `Sweep.sums`. An empty class stays where it is."""
    return centers + sums[:, :-1] / np.maximum(sums[:, -1:], 1)


def converged(centers: np.ndarray, moved: np.ndarray) -> bool:
    """The paper's eq. 2. One class has no label to change."""
    steps = moved - centers
    return len(centers) == 1 or bool(np.vdot(steps, steps) <= TOLERANCE**2 * np.vdot(moved, moved))


def sweep(
    pixels: Pixels,
    recipe: Recipe,
    centers: np.ndarray,
    labels: np.ndarray,
    width: float = 0.0,
    own: Pixels | None = None,
) -> Sweep:
    """Label every pixel, or those that `own` keeps, and collect those with a margin under `width`."""
    (k, dims), table = centers.shape, centers.astype(np.float32)

    def job(start: int, stop: int) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        planes, some = new_planes(dims + 2, stop - start, np.float32), labels[start:stop]
        keep = recipe.fill(pixels, start, stop, planes)
        keep = keep if own is None else own.block(start, stop)[1]
        if not width:
            label_planes(planes, keep, centers, some, np.zeros(k, np.int64))
            return class_sums(planes, some, table), {}
        if keep.size:
            blank(planes, 1, 0, keep)
        margins = find_margins(planes, table, some)
        sums, size = class_sums(planes, some, table), collect_band(planes, some, k, margins, width)
        return sums, {start: planes[:, :size].copy()}

    sums, pieces = np.zeros((k, dims + 1)), {}
    for part, piece in over_slices(job, pixels.size, recipe.step, dims * (0.5 + 0.03 * k)):
        sums += part
        pieces.update(piece)
    return Sweep(sums, pieces)


def _band_width(sample: Points, centers: np.ndarray, dtype: np.dtype) -> float:
    """The margin that takes in a set share of the pixels; less of many features, to bound the memory."""
    margins = find_margins(sample.planes, centers.astype(np.float32), np.empty(sample.size, dtype))
    rank = int(sample.size * min(_BAND_SHARE, 1.5 / (sample.dims + 2)))
    width = float(np.partition(margins[: sample.size], rank)[rank])
    return width if 1e-12 < width < np.inf else 0.0


class _Band:
    """The pixels whose margin was under `width` in a pass with the centres `start`. Empties `pieces`."""

    def __init__(
        self, pieces: dict[int, np.ndarray], start: np.ndarray, sums: np.ndarray, width: float
    ) -> None:
        self._start, self._sums, self._width = start, sums, width
        self._blocks, self._ends = np.array(list(pieces)), np.cumsum([p.shape[1] for p in pieces.values()])
        size, dims = int(self._ends[-1]), start.shape[1]
        planes = new_planes(dims + 2, size, np.float32)
        np.concatenate(list(pieces.values()), axis=1, out=planes[:, :size])
        pieces.clear()
        self._points, self._before, self._places = Points(planes[:dims], size, dims, False), *planes[dims:]

    def iterate(self, most: int) -> tuple[np.ndarray, int, bool]:
        """Returns centres, how often they moved, and whether eq. 2 holds and no other pixel changed class."""
        start, dims, labels = self._start, self._points.dims, self._before.astype(np.int32)
        changes = np.zeros((len(start), dims + 2))  # In the classes' coordinates and sizes, since the pass.
        centers, sums, filled = start, self._sums, np.count_nonzero(self._sums[:, -1])
        for done in range(most):
            moved, drifts = move(start, sums), np.sort(np.linalg.norm(centers - start, axis=1))
            if np.count_nonzero(sums[:, -1]) < filled or drifts[-1] > self._width:
                return moved, done, False
            if converged(centers, moved):  # By the triangle inequality, two drifts must bridge a margin.
                return centers, done, drifts[-2:].sum() < 0.999 * self._width
            centers = rounded(moved)
            assign_all(self._points, centers, labels, changes)
            sums = self._sums + changes[:, :-1]
            sums[:, :-1] -= changes[:, -1:] * start
        return centers, most, False

    def relabel(self, centers: np.ndarray, labels: np.ndarray) -> None:
        """Bring the image's labels up to date, with the kernel that a model uses, so that near ties agree."""
        after = np.empty(self._points.size, labels.dtype)
        label_planes(self._points.planes, EVERY_PIXEL, centers, after, np.zeros(len(centers), np.int64))
        changed = np.flatnonzero(after != self._before[: after.size])
        blocks = self._blocks[self._ends.searchsorted(changed, "right")]
        labels[blocks + self._places[changed].astype(np.int64)] = after[changed]


def _farthest(
    pixels: Pixels, recipe: Recipe, centers: np.ndarray, labels: np.ndarray, most: int
) -> np.ndarray:
    """The features of up to `most` different pixels that lie farthest from their centres, in that order."""
    table = centers.T.astype(np.float32)

    def leaders(gaps: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        firsts = np.unique(gaps, return_index=True)[1][::-1][:most]
        return gaps[firsts], features[firsts]

    def job(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        planes, some = new_planes(recipe.dims, stop - start, np.float32), labels[start:stop]
        recipe.fill(pixels, start, stop, planes)
        features = planes[:, : stop - start]
        with np.errstate(under="ignore", invalid="ignore"):
            gaps = np.square(features - table.take(some, axis=1, mode="clip")).sum(axis=0)
        away = np.flatnonzero((some < len(centers)) & (gaps > 0))
        return leaders(gaps[away], features.T[away])

    found = np.empty(0, np.float32), np.empty((0, recipe.dims), np.float32)
    for part in over_slices(job, pixels.size, recipe.step, 2.0 * recipe.dims):
        found = leaders(*map(np.concatenate, zip(found, part, strict=True)))
    return found[1]
