"""Where pieces lie, what shape they have, and what an image holds within them."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from .._kernels.objects.measures import add_moments, add_positions, add_values
from .._pixels import Pixels, read_pixels
from .._rehearsal import Kind, StandIn, rehearse
from .pieces import Pieces
from .runs import Runs, read_runs, spell_out

_SHRINK = 2.0**-560  # Times this, the squares of any floats add up without overflow.


class Positions(NamedTuple):
    """Each piece's area, centroid and box, always along three axes: an image is a volume of one plane."""

    areas: np.ndarray
    centroids: np.ndarray
    boxes: np.ndarray

    def boxes_of(self, axes: int) -> np.ndarray:
        """A copy of the boxes along only the last `axes` axes."""
        return self.boxes.take([1, 2, 4, 5], axis=1) if axes == 2 else self.boxes.copy()


class Intensities(NamedTuple):
    """(pieces, channels) of float64. NaN where every pixel of a piece is left out."""

    means: np.ndarray
    least: np.ndarray
    most: np.ndarray
    sums: np.ndarray | None = None  # Results that release 0.1.0 pickled lack these.
    deviations: np.ndarray | None = None
    medians: np.ndarray | None = None  # Only if they were asked for.

    def only(self, kept: np.ndarray) -> "Intensities":
        return Intensities._make(None if each is None else each[kept] for each in self)


def find_positions(pieces: Pieces) -> Positions:
    sums, boxes = np.zeros((pieces.total, 4)), np.zeros((pieces.total, 6), np.int64)
    for band in pieces.runs.bands():
        add_positions(pieces.arguments, *band, sums, boxes)
    return Positions(sums[:, 0].astype(np.int64), sums[:, 1:] / sums[:, :1], boxes)


def on_edge(boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Which of the boxes of `Positions` reach the border of an image or a volume."""
    axes = len(shape)
    return (boxes[:, 3 - axes : 3] == 0).any(axis=1) | (boxes[:, -axes:] == shape).any(axis=1)


def beside(pieces: Pieces, others: Runs) -> np.ndarray:
    """Which pieces lie face to face with any of the other runs.

    A piece on the image's border may also be found beside a run on the opposite border.
    """
    starts, stops = pieces.runs.flat_ranges()
    touching = others.meet(starts - 1, stops + 1)
    for axis in range(1, len(others.shape)):
        stride = math.prod(others.shape[axis:])
        touching |= others.meet(starts - stride, stops - stride)
        touching |= others.meet(starts + stride, stops + stride)
    return np.bincount(pieces.names[touching], minlength=pieces.total) > 0


def find_covariances(pieces: Pieces, boxes: np.ndarray) -> np.ndarray:
    """The covariance matrix of the positions of each piece's pixels."""
    return covariances_of(find_moments(pieces, boxes), len(pieces.runs.shape))


def find_moments(pieces: Pieces, boxes: np.ndarray) -> np.ndarray:
    """The (4, 4) sums of `add_moments` for each piece."""
    moments = np.zeros((pieces.total, 4, 4))
    for band in pieces.runs.bands():
        add_moments(pieces.arguments, *band, boxes, moments)
    return moments


def covariances_of(moments: np.ndarray, axes: int) -> np.ndarray:
    areas, sums = moments[:, :1, :1], moments[:, :1, -axes:]
    return (moments[:, -axes:, -axes:] * areas - sums * sums.swapaxes(1, 2)) / areas**2


def find_perimeters(pieces: Pieces, areas: np.ndarray) -> np.ndarray:
    """Crofton's formula in 2-D: from how often lines in four directions enter each piece."""
    perimeters = np.zeros(pieces.total)
    for down, along in (0, 1), (1, 0), (1, 1), (1, -1):
        inner = pieces.overlaps(np.array([[0, down, along]]), True)
        perimeters += (areas - np.bincount(inner[:, 0], inner[:, 2], pieces.total)) / math.hypot(down, along)
    return perimeters * (math.pi / 4)


def find_intensities(pieces: Pieces, pixels: Pixels) -> Intensities:
    """Of each piece's pixels, but for those left out. There are no medians."""
    # A blank mask would leave the kernel for a later frame to compile.
    rehearse(_rehearsal, Kind(pixels.dtype), pieces.runs.values.dtype)
    found = _add_up(pieces, pixels, 1.0)
    overflowed = ~np.isfinite(found) & np.isfinite(found[1])
    if overflowed.any():  # Only those are scaled down, since that would round tiny values to zero.
        found[overflowed] = _add_up(pieces, pixels, _SHRINK)[overflowed]
    return Intensities(*found)


def _rehearsal(stand_in: StandIn, mask_dtype: np.dtype) -> None:
    runs = read_runs(stand_in.mask.astype(mask_dtype))
    one_piece = Pieces(runs, np.zeros(runs.starts.size, np.int32), 1)
    _add_up(one_piece, read_pixels(stand_in.image), 1.0)


def _add_up(pieces: Pieces, pixels: Pixels, factor: float) -> np.ndarray:
    """The same as one array, with values multiplied by `factor` while they are added."""
    (shape, firsts, *_), table = pieces.runs, np.zeros((pieces.total, pixels.depth, 6))
    for top, bottom in pieces.runs.bands(pixels.step):
        if firsts[top] < firsts[bottom]:
            block = pixels.block(top * shape[-1], bottom * shape[-1])
            add_values(pieces.arguments, top, bottom, *block, factor, table)
    table[table[..., 0] == 0] = np.nan
    counts, least, most, first, excess, squares = table.transpose(2, 0, 1)
    with np.errstate(all="ignore"):  # An image that is being overwritten may hold anything.
        means, sums = first + excess / counts, first * counts + excess
        deviations = np.sqrt((squares / counts - (excess / counts) ** 2).clip(0))
        return np.array([means / factor, least, most, sums / factor, deviations / factor])


def find_medians(pieces: Pieces, pixels: Pixels) -> np.ndarray:
    """The median of each channel in each piece, as `Intensities` holds it, from a copy of the pixels."""
    runs, width, medians = pieces.runs, pieces.runs.shape[-1], np.full((pieces.total, pixels.depth), np.nan)
    if not pieces.total:
        return medians
    (starts, stops), name_parts, value_parts = runs.flat_ranges(), [], []
    for top, bottom in runs.bands(pixels.step):
        some = slice(runs.firsts[top], runs.firsts[bottom])
        values, keep = pixels.block(top * width, bottom * width)
        places, owners = spell_out(starts[some] - top * width, stops[some] - top * width)
        kept = keep[places] != 0 if keep.size else slice(None)
        name_parts.append(pieces.names[some][owners[kept]])
        value_parts.append(values[places[kept]])
    names = np.concatenate(name_parts)
    channels = np.concatenate(value_parts)[names.argsort(kind="stable")].T.astype(np.float64, order="C")
    edges = np.append(0, np.bincount(names, minlength=pieces.total).cumsum())
    for start, stop in itertools.pairwise(edges.tolist()):
        channels[:, start:stop].sort()
    seen, twice_middle = np.diff(edges) > 0, edges[:-1] + edges[1:] - 1
    lower, upper = channels[:, twice_middle[seen] // 2], channels[:, (twice_middle[seen] + 1) // 2]
    medians[seen] = (lower / 2 + upper / 2).T
    return medians
