"""The measures of objects that cross seams, added up from those of their fragments.

A perimeter and an Euler number count patterns of neighbouring pixels. Each pattern that a seam cuts lies
within the rims. So an object has the sum of its fragments' counts, less those of their rims, plus that of the
rims put together. Its hull is that of its fragments' corners, which travel with the rims.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._dask import Box
from ..._kernels.objects.hulls import find_hulls
from ..._kernels.objects.outlines import group_runs
from ..._pixels import Pixels, read_pixels
from ..measures import (
    Intensities,
    Positions,
    covariances_of,
    find_intensities,
    find_moments,
    find_perimeters,
    find_positions,
)
from ..pieces import Pieces
from ..runs import spell_out
from ..shapes import find_euler_numbers
from ..table import Shapes
from .columns import FIRST, INTENSITIES, VALUE, Columns, intensity_columns, simple_columns
from .scattered import Scattered
from .seams import on_seams, some_runs


class Fragments(NamedTuple):
    """Those of one block."""

    columns: Columns  # `simple_columns`, with "moments", "patterns" and, for an image, "counts".
    rim: Scattered


def measure_fragments(
    pieces: Pieces, box: Box, shape: tuple[int, ...], connectivity: int, pixels: Pixels | None
) -> Fragments:
    in_rim = on_seams(pieces.runs, box, shape)
    in_rim[np.unique(pieces.names, return_index=True)[1]] = True  # A part of a clump may touch no seam.
    if len(shape) == 2:
        in_rim |= _with_corners(pieces)
    if connectivity < len(shape):  # Then two fragments of one object can make a pattern within the block.
        in_rim |= _touching_others(pieces)
    rim = some_runs(pieces, in_rim)
    positions = find_positions(pieces)
    columns = simple_columns(pieces, positions, box, shape, pixels)
    columns["moments"] = find_moments(pieces, positions.boxes)
    columns["patterns"] = _patterns(pieces) - _patterns(rim)
    if pixels is not None:
        columns["counts"] = _kept_in(pieces, pixels)
    return Fragments(columns, Scattered.of(rim, box, shape))


def _with_corners(pieces: Pieces) -> np.ndarray:
    """Which runs of flat pieces hold a corner of their piece's convex hull."""
    chains, places = find_hulls(group_runs(pieces.arguments, pieces.total))
    rows, columns = chains[: places[-1]].T
    corners = rows * pieces.runs.shape[1] + np.abs(columns)  # The right sides are mirrored.
    starts, _ = pieces.runs.flat_ranges()
    return np.bincount(starts.searchsorted(corners, "right") - 1, minlength=starts.size) > 0


def _touching_others(pieces: Pieces) -> np.ndarray:
    """Which runs share a corner with another piece's. Some on the block's sides that do not are included."""
    starts, stops = pieces.runs.flat_ranges()
    height, width = pieces.runs.shape[-2:]
    touching = np.zeros(starts.size, bool)
    for rows in (1, height - 1, height, height + 1) if len(pieces.runs.shape) == 3 else (1,):
        lows, highs = starts + rows * width - 1, stops + rows * width + 1
        theirs, own = spell_out(stops.searchsorted(lows, "right"), starts.searchsorted(highs))
        apart = pieces.names[own] != pieces.names[theirs]
        touching[own[apart]] = touching[theirs[apart]] = True
    return touching


def _patterns(pieces: Pieces) -> np.ndarray:
    """A row for each piece, of its Euler number and, in 2-D, its perimeter."""
    perimeters = [find_perimeters(pieces, pieces.sizes())] if len(pieces.runs.shape) == 2 else []
    return np.stack([find_euler_numbers(pieces), *perimeters], axis=1)


def _kept_in(pieces: Pieces, pixels: Pixels) -> np.ndarray:
    """How many of each piece's pixels are not left out."""
    if (kept := pixels.where_kept()) is None:
        return pieces.sizes()
    shares = find_intensities(pieces, read_pixels(kept, channel_axis=None)).means[:, 0]
    return np.rint(shares * pieces.sizes()).astype(np.int64)


class _Groups:
    """The fragments of each object."""

    def __init__(self, owners: np.ndarray) -> None:
        self.owners, self._order = owners, owners.argsort(kind="stable")
        self._heads = np.flatnonzero(np.diff(owners[self._order], prepend=-1))

    def reduce(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        """From a row for each fragment, a row for each object."""
        return operation.reduceat(values[self._order], self._heads)


def add_fragments(
    fragments: list[Fragments], rims: Scattered, owners: np.ndarray, steps: tuple[float, ...]
) -> Columns:
    """The columns of whole objects, from all blocks' fragments, `all_rims`, and each fragment's object."""
    each = {name: np.concatenate([some.columns[name] for some in fragments]) for name in fragments[0].columns}
    groups, rim = _Groups(owners), rims.named(owners[rims.names]).placed()
    positions, moments = _add_positions(each, groups)
    columns = positions._asdict()
    columns[FIRST] = groups.reduce(np.minimum, each[FIRST])
    columns[VALUE] = groups.reduce(np.minimum, each[VALUE])
    if "counts" in each:
        columns |= intensity_columns(_add_intensities(each, groups))

    patterns = groups.reduce(np.add, each["patterns"]) + _rim_patterns(rim)
    shapes = Shapes(rim, positions, steps)  # The rims give the hulls. The rest is set here.
    shapes._covariances = covariances_of(moments, len(steps)) * np.outer(steps, steps)
    shapes._perimeters = patterns[:, -1]
    measures = shapes.measures() | {"euler_number": lambda: patterns[:, 0].astype(np.int64)}
    return columns | {name: measure() for name, measure in measures.items()}


def _rim_patterns(rim: Pieces) -> np.ndarray:
    """`_patterns`, for so few pieces at a time that int64 can number a copy of the image for each."""
    most = 2**62 // math.prod(side + 2 for side in rim.runs.shape)
    batches = np.arange(rim.total) // most
    return np.concatenate([_patterns(rim.only(batches == batch)) for batch in range(rim.total // most + 1)])


def _add_positions(each: Columns, groups: _Groups) -> tuple[Positions, np.ndarray]:
    """The objects' positions and `find_moments`. The sums are of whole numbers, and so are as in memory."""
    starts, stops = np.split(each["boxes"], 2, axis=1)
    corners = groups.reduce(np.minimum, starts)
    shifts = np.tile(np.eye(4), (len(starts), 1, 1))
    shifts[:, 1:, 0] = starts - corners[groups.owners]
    moments = groups.reduce(np.add, shifts @ each["moments"] @ shifts.swapaxes(1, 2))
    areas = moments[:, 0, :1]
    centroids = (moments[:, 0, 1:] + corners * areas) / areas
    boxes = np.hstack([corners, groups.reduce(np.maximum, stops)])
    return Positions(groups.reduce(np.add, each["areas"]), centroids, boxes), moments


def _add_intensities(each: Columns, groups: _Groups) -> Intensities:
    counts = each["counts"][:, None]
    means, _, _, sums, deviations = (np.where(counts > 0, each[name], 0) for name in INTENSITIES)
    least, most = groups.reduce(np.fmin, each["least"]), groups.reduce(np.fmax, each["most"])
    totals = groups.reduce(np.add, counts)
    with np.errstate(all="ignore"):  # An object with no pixel left gets NaN.
        shares = counts / totals[groups.owners]
        mean = groups.reduce(np.add, shares * means).clip(least, most)  # So a flat object's mean is exact.
        halves = np.hypot(deviations / 2, means / 2 - mean[groups.owners] / 2)  # These cannot overflow.
        deviation = 2 * groups.reduce(np.hypot, np.sqrt(shares) * halves)
        total = np.where(totals > 0, groups.reduce(np.add, sums), np.nan)
    return Intensities(mean, least, most, total, deviation)
