"""From regions of cells to regions of pixels: draw their borders, then merge the pieces down to n."""

import numpy as np

from .._kernels.objects.union_find import unite
from .._kernels.regions.borders import MARGIN, draw_borders, first_pixel
from .._kernels.regions.strays import absorb
from .._objects.pieces import Pieces
from .._objects.runs import Rows
from .._pixels import EVERY_PIXEL, Pixels
from .pieces import band_size, kept_runs, largest_first, mean_colours, pieces_by_band
from .scale import Scale
from .sketch import Graph, Sketch, borders_of

_STRAY = 1e-3  # Cut-off parts of a region under this share of the image simply join a neighbour.


def draw_regions(pixels: Pixels, scale: Scale, sketch: Sketch, n: int) -> tuple[Pieces, np.ndarray]:
    """At most n regions, from the largest, and their mean colours."""

    def merge(pieces: Pieces, sources: np.ndarray) -> tuple[Pieces, np.ndarray]:
        owners, _ = _graph(pieces, sources, sketch, pixels.size).merged(n)
        merged = largest_first(pieces.renamed(owners))
        return merged, mean_colours(merged, pixels)

    pieces, sources = _absorb_strays(*_draw(pixels, scale, sketch))
    merged, centers = merge(pieces, sources)
    if _join_equal_colours(merged, centers).max() + 1 == merged.total:
        return merged, centers
    # The thumbnail has cut a flat shape where it narrows, which wastes regions. Join its parts and try again.
    names = _join_equal_colours(pieces, mean_colours(pieces, pixels))
    joined = np.empty(names.max() + 1, np.int16)
    order = np.argsort(pieces.sizes(), kind="stable")
    joined[names[order]] = sources[order]  # The largest part decides.
    return merge(pieces.renamed(names), joined)


def _draw(pixels: Pixels, scale: Scale, sketch: Sketch) -> tuple[Pieces, np.ndarray]:
    """The sketch at full size, and the region that each of its pieces came from."""
    (height, width), rows = pixels.shape, len(sketch.basins)
    basins, owners = np.pad(sketch.basins, MARGIN, "edge"), sketch.owners.astype(np.int16) + 1
    bands = pixels.bands

    def job(first: int, last: int) -> Rows:
        top, bottom = first_pixel(first, height, rows), first_pixel(last, height, rows)
        values, keep = pixels.block(top * width, bottom * width)
        labels = np.empty((bottom - top, width), np.int16)
        values = scale.apply(values, EVERY_PIXEL)
        draw_borders(values, bands, height, (basins, owners, sketch.tones), first, last, labels)
        return kept_runs(labels.view(np.uint16), keep)

    pieces = pieces_by_band(job, rows + 1, max(band_size(pixels) * rows // pixels.size, 1), pixels.shape)
    return pieces, pieces.values().astype(np.int16) - 1


def _absorb_strays(pieces: Pieces, sources: np.ndarray) -> tuple[Pieces, np.ndarray]:
    """Join each small piece to a neighbour, unless it is the largest of its region."""
    while True:
        sizes = pieces.sizes()
        largest = np.zeros(sources.max() + 1, np.int64)
        np.maximum.at(largest, sources, sizes)
        loose = (sizes < _STRAY * sizes.sum()) & (sizes < largest[sources])
        names = absorb(pieces.touching(), sizes, loose)
        total = int(names.max()) + 1
        if total == pieces.total:
            return pieces, sources
        merged = np.empty(total, np.int16)
        merged[names] = sources
        merged[names[~loose]] = sources[~loose]
        pieces, sources = pieces.renamed(names), merged


def _join_equal_colours(pieces: Pieces, centers: np.ndarray) -> np.ndarray:
    """New names for the pieces, shared by neighbours whose mean colours are exactly equal."""
    distinct = len({tuple(center) for center in centers.tolist()}) == pieces.total
    touching = np.empty((0, 3), np.int64) if distinct else pieces.touching()
    same = (centers[touching[:, 0]] == centers[touching[:, 1]]).all(axis=1)
    return unite(touching[same], pieces.total)


def _graph(pieces: Pieces, sources: np.ndarray, sketch: Sketch, size: int) -> Graph:
    """The pieces with their own areas and borders, but the classes and edge strengths of their regions."""
    histograms, ends, borders = sketch.graph
    scale = sketch.basins.size / size
    shares = histograms / histograms.sum(axis=1, keepdims=True)
    pairs, sums = borders_of(pieces, scale**0.5)
    strengths = np.zeros((len(histograms),) * 2, np.float32)
    strengths[ends[:, 0], ends[:, 1]] = strengths[ends[:, 1], ends[:, 0]] = borders[:, 1] / borders[:, 0]
    # Regions that meet only at full size had the blur of an edge between them.
    a, b = sources[pairs.T]
    strongest, direct = strengths.max(axis=1), strengths[a, b]
    sums[:, 1] *= np.where((direct > 0) | (a == b), direct, np.minimum(strongest[a], strongest[b]))
    return Graph((shares[sources] * pieces.sizes()[:, None] * scale).astype(np.float32), pairs, sums)
