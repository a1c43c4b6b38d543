"""Lloyd's iterations on the features of every pixel.

A pass computes them block by block, and keeps only the band of pixels near a boundary between classes. No
other pixel can change class until the centres have moved some way, so most iterations see the band alone.
A pixel's margin is how much farther its second nearest centre is than its nearest. Iterations end by the
Pillar paper's eq. 2: when the centres move by at most `TOLERANCE` of their norm.
"""

import numpy as np

from .._kernels.cluster.boundary_band import collect_band, find_margins
from .._kernels.features.colour_spaces import blank
from .._kernels.label.nearest import label_planes
from .._kernels.pixels.planes import LANES, new_planes
from .._kernels.summaries.class_sums import class_sums
from .._pixels import EVERY_PIXEL, Pixels
from .._summaries.points import Points
from .._threads import over_slices
from ..features.recipe import Recipe
from .lloyd import assign_all, run_ahead

TOLERANCE = 1e-4  # The paper's ε.
LLOYD_TOLERANCE = 1e-6  # For `lloyd`: the share of the error that a move about that small saves.
MOST_ITERATIONS = 300
_BAND_SHARE = 1 / 8
_MOST_STORED = 1 << 23  # Features kept from pass to pass: 32 MB.


class Band:
    """The pixels whose margin is under `width` in a pass with the centres `start`."""

    def __init__(self, start: np.ndarray, width: float, expected: int) -> None:
        self.width, self._start, self._edges = width, start, [0]
        self._blocks: list[int] = []
        self._planes = np.empty((start.shape[1] + 2, expected + expected // 8 + LANES), np.float32)

    def add(self, block: int, piece: np.ndarray) -> None:
        """Take what `collect_band` found in the block that starts at this pixel."""
        size = self._edges[-1]
        end = size + piece.shape[1]
        if end + LANES > self._planes.shape[1]:
            self._planes = np.pad(self._planes[:, :size], ((0, 0), (0, end - size + end // 4 + LANES)))
        self._planes[:, size:end], self._planes[:, end : end + LANES] = piece, 0
        self._blocks.append(block)
        self._edges.append(end)

    def iterate(self, residuals: np.ndarray, most: int) -> tuple[np.ndarray, int, bool]:
        """Iterate on the band's pixels, up to `most` times. `residuals` is what `sweep` returned.

        Returns the centres, how often they moved, and whether the work is finished: eq. 2 holds, and no pixel
        outside the band can have changed class.
        """
        start, size, dims = self._start, self._edges[-1], self._start.shape[1]
        points = Points(self._planes[:dims], size, dims, False)
        labels = self._planes[dims, : size + LANES].astype(np.int32)
        changes = np.zeros((len(start), dims + 2))  # How the classes' sums have changed since the pass.
        centers, sums, filled = start, residuals, np.count_nonzero(residuals[:, -1])
        for done in range(most):
            moved = move(start, sums)
            drifts = sorted(np.sqrt(np.square(centers - start).sum(axis=1)).tolist())  # Since the pass.
            if np.count_nonzero(sums[:, -1]) < filled or drifts[-1] > self.width:
                return moved, done, False
            # A pixel outside the band changes class only if two centres together have moved by its margin.
            if converged(centers, moved):
                return centers, done, sum(drifts[-2:]) < 0.999 * self.width
            centers = rounded(moved)
            assign_all(points, centers, labels, changes)
            sums = residuals + changes[:, :-1]
            sums[:, :-1] -= changes[:, -1:] * start
        return centers, most, False

    def relabel(self, centers: np.ndarray, labels: np.ndarray) -> None:
        """Bring the image's labels up to date, with the kernel that a model uses, so that near ties agree."""
        before, places = self._planes[-2:, : self._edges[-1]]
        after = np.empty(before.size, labels.dtype)
        step = (1 << 30) // centers.size  # Points between looks for Ctrl-C.
        for at in range(0, after.size, step):
            planes = np.ascontiguousarray(self._planes[:, at : at + step + LANES])
            label_planes(
                planes, EVERY_PIXEL, centers, after[at : at + step], np.zeros(len(centers), np.int64), np.inf
            )
        changed = np.flatnonzero(after != before)
        blocks = np.take(self._blocks, np.searchsorted(self._edges[1:], changed, "right"))
        labels[blocks + places[changed].astype(np.int64)] = after[changed]


def refine(
    pixels: Pixels, recipe: Recipe, sample: Points, centers: np.ndarray, wanted: int, labels: np.ndarray
) -> np.ndarray:
    """Iterate from (k, dims) `centers` until eq. 2 holds. Returns centres, and fills `labels` by them.

    While fewer than `wanted` classes have pixels, an empty one takes the pixel farthest from its centre.
    `sample` is some of the features.
    """
    done, passes, last = 0, 0, centers
    stored: dict[int, tuple[np.ndarray, np.ndarray]] = {}
    while True:
        centers, done, band = rounded(centers), done + 1, None
        if done < MOST_ITERATIONS and wanted > 1 and (done > 1 or sample.size < pixels.size):
            band = _new_band(sample, centers, labels)
        passes += 1  # Two are usually enough. After that, there may be dozens.
        sums = sweep(pixels, recipe, centers, labels, band, stored=stored if passes > 2 else None)
        if done >= MOST_ITERATIONS:
            return centers
        moved, empty = move(centers, sums), np.flatnonzero(sums[:, -1] == 0)
        missing = wanted - (len(centers) - empty.size)
        if missing > 0 and len(far := _farthest(pixels, recipe, centers, labels, missing)):
            moved[empty[: len(far)]] = far
        elif band:
            moved, more, finished = band.iterate(sums, MOST_ITERATIONS - done)
            if finished:
                band.relabel(moved, labels)
                return moved
            done += more
        elif converged(centers, moved):
            return centers
        centers, last = run_ahead(centers, moved, last) if passes > 2 and missing <= 0 else moved, moved


def rounded(centers: np.ndarray) -> np.ndarray:
    """The centres as the float32 kernels see them."""
    with np.errstate(under="ignore"):
        return centers.astype(np.float32).astype(np.float64, order="C")


def move(centers: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """The classes' means, from what `sweep` returns. An empty class stays where it is."""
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
    band: Band | None = None,
    stored: dict[int, tuple[np.ndarray, np.ndarray]] | None = None,
) -> np.ndarray:
    """Label every pixel, and fill the `band`.

    `stored` keeps the features and `keep` of the first blocks for later passes.
    Returns (k, dims + 1): for each class, the sum of its features less its centre, then its size.
    """
    (k, dims), table = centers.shape, centers.astype(np.float32)

    def job(start: int, stop: int) -> tuple[np.ndarray, int, np.ndarray]:
        room, some = new_planes(dims + 2, stop - start, np.float32), labels[start:stop]
        if stored and start in stored:
            planes, keep = stored[start]
        else:
            planes, keep = room, recipe.fill(pixels, start, stop, room)
            if stored is not None and stop * dims <= _MOST_STORED:
                stored[start] = new_planes(dims, stop - start, np.float32), keep
                stored[start][0][:] = room[:dims]
        if band is None:
            label_planes(planes, keep, centers, some, np.zeros(k, np.int64), np.inf)
            return class_sums(planes, some, table), start, np.empty(0)
        if keep.size:
            blank(planes, 1, 0, keep)
        margins = find_margins(planes, table, some)
        sums, size = class_sums(planes, some, table), collect_band(planes, some, margins, band.width, room)
        return sums, start, room[:, :size].copy()

    sums = np.zeros((k, dims + 1))
    for part, start, piece in over_slices(job, pixels.size, recipe.step, dims * (0.5 + 0.03 * k)):
        sums += part
        if band:
            band.add(start, piece)
    return sums


def _new_band(sample: Points, centers: np.ndarray, labels: np.ndarray) -> Band | None:
    """A band wide enough for an eighth of the pixels. With many features it is less, to bound the memory."""
    margins = find_margins(sample.planes, centers.astype(np.float32), np.empty(sample.size, labels.dtype))
    share = min(_BAND_SHARE, 2 / (sample.dims + 2))
    rank = int(sample.size * share)
    width = float(np.partition(margins[: sample.size], rank)[rank])
    return Band(centers, width, int(labels.size * share)) if 1e-12 < width < np.inf else None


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
