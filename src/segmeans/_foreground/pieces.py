"""Cutting a plane at its thresholds, and keeping the pieces that have a real outline."""

from typing import NamedTuple

import numpy as np

from .._kernels.foreground.canvas import TOP
from .._kernels.foreground.cells import CELL
from .._kernels.foreground.cutting import cut, end_slopes, sum_pieces
from .._kernels.objects.runs import find_runs
from .._objects.pieces import Pieces, find_pieces
from .._objects.runs import Rows, gather_runs
from .._pixels import read_only
from .canvas import Canvases
from .edges import Edges
from .style import STROKES, Style, choose_style
from .thresholds import Surfaces, find_surfaces


class Cut(NamedTuple):
    """The pieces above the thresholds, with a value for each."""

    pieces: Pieces
    slopes: np.ndarray  # The root mean square along the outline; infinite if only gaps bound it.
    weights: np.ndarray  # More for a long, steep outline. They add up to 1.
    thickness: np.ndarray  # The mean length of its runs.
    roundness: np.ndarray  # That over their number, less a pixel so that small letters are not round.


def fill_plane(edges: Edges, plane: int, bright: bool, out: np.ndarray) -> None:
    """Write the mask of one plane to `out`, which is uint8. Its canvases are used up."""
    sizes = [canvases.plane(plane) for canvases in edges.sizes]
    if edges.two_levels:
        middle = np.full(sizes[0].grid, TOP / 2 if bright else -TOP / 2, np.float32)
        found = cut_plane(sizes[0], Surfaces(middle, middle), bright, 1.0)
        kept = np.ones(found.pieces.total, bool)
    elif edges.typical and edges.cells[plane, 3].max() >= np.float32(edges.split):
        sharp = 0.75 * max(1 - 4 * edges.grain / edges.typical, 0)  # The more noise, the more blur.
        surfaces = find_surfaces(edges, plane, bright, STROKES)
        # If this cut cannot be the last, it serves only to see the shapes, and a part of the plane will do.
        trial = len(sizes) > 1 or choose_style(0, *surfaces[2:]) != STROKES
        found = cut_plane(sizes[-1], surfaces, bright, sharp, _busy_rows(edges, plane) if trial else None)
        style = choose_style(float((found.weights * found.roundness.clip(max=1)).sum()), *surfaces[2:])
        if style != STROKES:
            surfaces = find_surfaces(edges, plane, bright, style)
        for larger, smaller in zip(sizes[-2::-1], sizes[:0:-1], strict=True):
            larger.replace_by(smaller)
            surfaces = surfaces.enlarged(*larger.grid)
        if style != STROKES or trial:
            found = cut_plane(sizes[0], surfaces, bright, sharp)
        kept = _real(found, edges, style)
    else:
        out[...] = 0
        return
    found.pieces.renamed(kept - 1).paint(out)


def cut_plane(
    canvases: Canvases, surfaces: Surfaces, bright: bool, sharp: float, rows: range | None = None
) -> Cut:
    """With `rows`, only the strips that hold some of those."""
    canvas, sign = canvases.planes[0], 1.0 if bright else -1.0

    def job(_: int, top: int, bottom: int) -> tuple[Rows, np.ndarray] | None:
        if rows and (bottom <= rows.start or top >= rows.stop):
            return None
        mask, smooth = cut(canvas, surfaces.thresholds, sign, sharp, top, bottom)
        found = find_runs(read_only(mask.reshape(-1)), mask.shape[1], True, True)
        return found, end_slopes(canvas, smooth, surfaces.gains, top, found[:3])

    bands, ends = zip(*filter(None, canvases.by_strips(job)), strict=True)
    pieces = find_pieces(gather_runs((canvases.height, canvases.width), bands), 2)
    runs = pieces.runs
    squares, count, area, number = sum_pieces(
        pieces.names, runs.starts, runs.stops, np.concatenate(ends), pieces.total
    ).T
    slopes = np.where(count > 0, np.sqrt(squares / count.clip(1)), np.inf)
    return Cut(
        pieces, slopes, squares / max(squares.sum(), 1e-9), area / number, (area / number - 1) / number
    )


def _busy_rows(edges: Edges, plane: int) -> range:
    """The rows of pixels with the middle quarter of the cells that hold an edge, or the middle 4,000."""
    rows = np.flatnonzero(edges.cells[plane, 3] >= np.float32(edges.split)) // edges.cells.shape[3]
    spare = max(rows.size - max(rows.size // 4, 4000), 0) // 2
    return range(rows[spare] * CELL, (rows[-1 - spare] + 1) * CELL)


def _real(found: Cut, edges: Edges, style: Style) -> np.ndarray:
    """Which pieces have an outline steep enough for them not to be stains or noise."""
    if not style.compact:
        return found.slopes > style.bar * edges.split
    # Among compact shapes, the nearer a piece is to the usual size, the fainter it may be.
    size = found.thickness / max((found.weights * found.thickness).sum(), 1)
    bar = np.minimum(style.bar * size.clip(max=1.5) ** (-0.6 * style.compact), 0.8) * edges.split
    bar[(size > 0.6) & (found.roundness > 0.2)] *= 1 - 0.7 * style.compact
    # Noise reaches a steeper slope by chance along a short outline than along a long one.
    return found.slopes > np.maximum(bar, np.maximum(1.3, 1 + 4 / found.thickness) * edges.noise)
