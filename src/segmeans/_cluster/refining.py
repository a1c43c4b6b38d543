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
from .._pixels import Pixels
from .._summaries.points import Points
from .._threads import over_slices
from ..features.recipe import Recipe
from .lloyd import assign_all

TOLERANCE = 1e-4  # The paper's ε, in eq. 2.
MOST_ITERATIONS = 300
_BAND_SHARE = 1 / 8


class Sweep(NamedTuple):
    """What a pass found.

    `sums` is (k, dims + 1): each class's features less its centre, then its size. `band` is pieces of planes
    with the labels as a last row.
    """

    sums: np.ndarray
    band: list[np.ndarray]


def refine(
    pixels: Pixels, recipe: Recipe, sample: Points, centers: np.ndarray, wanted: int, labels: np.ndarray
) -> np.ndarray:
    """Iterate from (k, dims) `centers` until eq. 2 holds. Returns centres, whose classes are then in `labels`.

    While fewer than `wanted` classes have pixels, an empty one takes the pixel farthest from its centre.
    `sample` is some of the features.
    """
    done, expect_to_stop = 0, sample.size == pixels.size or wanted == 1
    while True:
        centers = rounded(centers)
        width = 0.0 if expect_to_stop else _band_width(sample, centers)
        sums, band = sweep(pixels, recipe, centers, labels, width)
        moved, empty, done = move(centers, sums), np.flatnonzero(sums[:, -1] == 0), done + 1
        missing = wanted - (len(centers) - empty.size)
        if done >= MOST_ITERATIONS:
            return centers
        if missing > 0 and len(far := _farthest(pixels, recipe, centers, labels, missing)):
            moved[empty[: len(far)]] = far
            centers, expect_to_stop = moved, False
        elif converged(centers, moved):
            return centers
        elif not band:
            centers, expect_to_stop = moved, False
        else:
            centers, more, expect_to_stop = _iterate(band, sums, centers, width, MOST_ITERATIONS - done)
            done += more
        del band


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
    k, dims = centers.shape

    def job(start: int, stop: int) -> tuple[np.ndarray, np.ndarray | None]:
        planes, some = new_planes(dims + 1, stop - start, np.float32), labels[start:stop]
        keep = recipe.fill(pixels, start, stop, planes)
        keep = keep if own is None else own.block(start, stop)[1]
        label_planes(planes, keep, centers, some, np.zeros(k, np.int64))
        sums = class_sums(planes, some, centers)
        size = width and collect_band(planes, some, k, find_margins(planes, stop - start, centers), width)
        return sums, planes[:, :size].copy() if size else None

    sums, band = np.zeros((k, dims + 1)), []
    for part, piece in over_slices(job, pixels.size, recipe.step, dims * (0.5 + 0.03 * k)):
        sums += part
        band += [] if piece is None else [piece]
    return Sweep(sums, band)


def _band_width(sample: Points, centers: np.ndarray) -> float:
    """The margin that takes in a set share of the pixels; less of many features, to bound the memory."""
    margins = find_margins(sample.planes, sample.size, centers)[: sample.size]
    rank = int(sample.size * min(_BAND_SHARE, 1.5 / (sample.dims + 1)))
    return float(np.partition(margins, rank)[rank])


def _iterate(
    pieces: list[np.ndarray], residuals: np.ndarray, start: np.ndarray, width: float, most: int
) -> tuple[np.ndarray, int, bool]:
    """Iterate on the band until eq. 2 holds or other pixels may be due to change class.

    Returns the centres, the iterations run, and whether it was the former.
    """
    size, dims = sum(piece.shape[1] for piece in pieces), start.shape[1]
    planes = new_planes(dims + 1, size, np.float32)
    np.concatenate(pieces, axis=1, out=planes[:, :size])
    pieces.clear()
    band, labels = Points(planes[:dims], size, dims, False), planes[dims].astype(np.int32)
    changes = np.zeros((len(start), dims + 2))  # Of the classes' coordinates and sizes, since the pass.
    centers = move(start, residuals)
    for done in range(1, most):
        assign_all(band, centers, labels, changes)
        sums = residuals + changes[:, :-1]
        sums[:, :-1] -= changes[:, -1:] * start
        if ((sums[:, -1] == 0) & (residuals[:, -1] > 0)).any():
            break
        moved = move(start, sums)
        if converged(centers, moved):
            return centers, done, True
        centers = moved
        if ((centers - start) ** 2).sum(axis=1).max() > width * width:
            break
    else:
        done = most
    return centers, done, False


def _farthest(
    pixels: Pixels, recipe: Recipe, centers: np.ndarray, labels: np.ndarray, most: int
) -> np.ndarray:
    """The features of up to `most` different pixels that lie farthest from their centres, the farthest first."""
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
