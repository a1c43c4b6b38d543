"""Regions of a thumbnail: watershed basins, merged by their colour classes and the edges between them."""

from typing import NamedTuple

import numpy as np

from .._cluster.lloyd import lloyd, nearest_centers
from .._kernels.features.colour_spaces import LAB, transform
from .._kernels.pixels.planes import new_planes, to_planes
from .._kernels.pixels.sampling import spread_ranks
from .._kernels.regions.basins import basin_contacts, basin_tones, count_classes, slopes, watershed
from .._kernels.regions.merging import CLASSES, contract, merge, unite_borders
from .._objects.pieces import Pieces
from .._pixels import read_only
from .._summaries.points import Points, to_buckets
from .thumbnail import CELLS, Thumbnail

# Shading changes the lightness within one object. So lightness counts for less than colour: a little less in
# finding edges, and much less in finding classes.
_LIGHTNESS_IN_EDGES, _LIGHTNESS_IN_CLASSES = 0.65, 0.35
_SAMPLE, _ITERATIONS = 2048, 3  # Of the k-means that finds the classes.
# Once only `_FEW` regions are left, those of fewer cells than `_SMALL` are taken for noise and merged sooner.
# Before that, they may be parts of a thin object that have not been joined yet.
_SMALL, _FEW = 24.0, 64
_STEP = 0.375  # What `slopes` gives beside a step of 1.


class Graph(NamedTuple):
    """Regions and their borders, as `_kernels.regions.merging` describes them."""

    histograms: np.ndarray
    ends: np.ndarray
    borders: np.ndarray

    def merged(self, wanted: int, small: float = _SMALL) -> tuple[np.ndarray, "Graph"]:
        """Merge until `wanted` regions are left or none touch. Gives each one's new number, and the graph."""
        owners = merge(self.histograms.copy(), self.ends.copy(), self.borders.copy(), wanted, small)
        return owners, Graph(*contract(*self, owners, int(owners.max()) + 1))


class Sketch(NamedTuple):
    """The basin of each cell, each basin's region and tone (colour and variance), and the regions' graph."""

    basins: np.ndarray
    owners: np.ndarray
    tones: np.ndarray
    graph: Graph


def make_sketch(thumbnail: Thumbnail, colour: bool, wanted: int) -> Sketch:
    """At most `wanted` regions, or one for each island of cells. `colour` says that the bands are sRGB."""
    shares = thumbnail.shares
    grid, size = shares.shape, shares.size
    colours, empty = thumbnail.colours.reshape(size, -1), shares == 0
    nearest = _nearest_filled(empty)
    planes = _features(colours[nearest], colour)
    slope = np.empty(grid, np.float32)
    planes[0] *= _LIGHTNESS_IN_EDGES
    slopes(planes, slope)
    if colour:
        planes[0] *= _LIGHTNESS_IN_CLASSES / _LIGHTNESS_IN_EDGES
    basins, count = _basins(slope, empty)
    flat = basins.reshape(-1)
    histograms = np.zeros((count, CLASSES), np.float32)
    count_classes(flat, _classes(planes, empty), shares.reshape(-1), histograms)
    tones = np.empty((count, colours.shape[1] + 1), np.float32)
    basin_tones(flat, slope.reshape(-1), colours, thumbnail.variances.reshape(-1), tones)
    graph = Graph(histograms, *unite_borders(*basin_contacts(basins, slope), count))
    early, graph = graph.merged(max(_FEW, 2 * wanted), small=0.0)
    late, graph = graph.merged(wanted)
    return Sketch(flat[nearest].reshape(grid), late[early], tones, graph)


def flat_graph(colours: np.ndarray, colour: bool, pieces: Pieces) -> Graph:
    """The graph of flat pieces with these colours, from 0 to 1, in the units of a thumbnail."""
    total, sizes = pieces.total, pieces.sizes()
    scale, planes = CELLS / sizes.sum(), _features(colours, colour)
    planes[0] *= _LIGHTNESS_IN_EDGES
    histograms = np.zeros((total, CLASSES), np.float32)
    histograms[np.arange(total), _classes(planes, np.zeros(total, bool))[:total]] = sizes * scale
    ends, borders = borders_of(pieces, scale**0.5)
    borders[:, 1] *= _STEP * np.linalg.norm(planes[:, ends[:, 0]] - planes[:, ends[:, 1]], axis=0)
    return Graph(histograms, ends, borders)


def borders_of(pieces: Pieces, unit: float) -> tuple[np.ndarray, np.ndarray]:
    """The `ends` and `borders` of a graph, at strength 1, for pixels `unit` wide."""
    touching = pieces.touching()
    lengths = np.repeat(touching[:, 2:] * unit, 2, axis=1).astype(np.float32)
    return unite_borders(touching[:, :2].astype(np.int32), lengths, pieces.total)


def _nearest_filled(empty: np.ndarray) -> np.ndarray | slice:
    """A flat index that swaps each empty cell for the nearest other, so that a mask's outline is no edge."""
    if not empty.any():
        return slice(None)
    from scipy.ndimage import distance_transform_edt  # Slow to import, and only masks need it.

    rows, columns = distance_transform_edt(empty, return_distances=False, return_indices=True)
    return (rows * empty.shape[1] + columns).ravel()


def _features(colours: np.ndarray, colour: bool) -> np.ndarray:
    """Planes of CIELAB, or of other bands on the scale of its lightness."""
    size, depth = colours.shape
    planes = new_planes(depth, size, np.float32)
    to_planes(read_only(colours), np.arange(depth), 1.0 if colour else 100.0, planes)
    if colour:
        transform(planes, size, LAB, 1.0, np.empty((2, 0)), False)
    return planes


def _basins(slope: np.ndarray, empty: np.ndarray) -> tuple[np.ndarray, int]:
    """The watershed of a slope, and its number of basins.

    The slope is first dented slightly every eight cells, or an even ramp would be one basin and never split.
    """
    rows, columns = slope.shape
    down, along = (np.abs(np.arange(length, dtype=np.float32) % 8 - 4) * 0.01 for length in slope.shape)
    heights = np.full((rows + 2, columns + 2), np.inf, np.float32)
    np.multiply(slope, 1 + down[:, None] + along, out=heights[1:-1, 1:-1], where=~empty)
    basins = np.empty(slope.shape, np.int32)
    return basins, watershed(heights, basins)


def _classes(planes: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """Each cell's class, from a quick k-means of a sample."""
    filled, dims = np.flatnonzero(~empty), len(planes)
    chosen = filled[spread_ranks(min(_SAMPLE, filled.size), filled.size)]
    sample = Points(new_planes(dims, chosen.size, np.float32), chosen.size, dims, False)
    sample.planes[:, : chosen.size] = planes[:, chosen]
    seeds = to_buckets(sample, CLASSES)
    centers = lloyd(sample, seeds.planes[:dims, : seeds.size].T, _ITERATIONS, 0.0).centers
    return nearest_centers(Points(planes, empty.size, dims, False), centers).labels
