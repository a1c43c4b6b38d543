"""The outlines, hulls and Euler numbers of pieces."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from .._kernels.objects.hulls import draw_hulls, find_hulls, fit_rectangles
from .._kernels.objects.outlines import group_runs, trace_rings
from .pieces import Pieces, find_pieces
from .stretches import merged

Polygon = list[np.ndarray]  # The outer ring, then those of the holes.


class Rectangles(NamedTuple):
    corners: np.ndarray  # (pieces, 4, 2) of the least rectangle around each piece, as indices.
    least_widths: np.ndarray  # Of the piece itself, in any direction.


class DrawnHulls(NamedTuple):
    """Of the convex hulls as scikit-image draws them in pixels."""

    areas: np.ndarray
    greatest_widths: np.ndarray


def find_rectangles(pieces: Pieces, steps: tuple[float, ...]) -> Rectangles:
    return Rectangles(*fit_rectangles(find_hulls(group_runs(pieces.arguments, pieces.total)), steps))


def find_drawn_hulls(pieces: Pieces, steps: tuple[float, ...]) -> DrawnHulls:
    hulls = find_hulls(group_runs(pieces.arguments, pieces.total))
    return DrawnHulls(*draw_hulls(hulls, pieces.runs.shape[0], steps))


def find_outlines(pieces: Pieces) -> list[list[Polygon]]:
    """Each flat piece's polygons. Pixels that share only a corner are apart, as valid polygons must be."""
    parts = find_pieces(pieces.runs._replace(values=pieces.names.view(np.uint32)), 1)
    corners, first_corners, first_rings = trace_rings(group_runs(parts.arguments, parts.total))
    rings = [corners[start:stop] for start, stop in itertools.pairwise(first_corners.tolist())]
    outlines: list[list[Polygon]] = [[] for _ in range(pieces.total)]
    spans = itertools.pairwise(first_rings.tolist())
    for name, (start, stop) in zip(parts.values().tolist(), spans, strict=True):
        outlines[name].append(rings[start:stop])
    return outlines


def find_euler_numbers(pieces: Pieces) -> np.ndarray:
    """Each piece's parts less its holes; in a volume, less its tunnels and plus its cavities.

    Pixels that share a corner are joined. The number is a sum of stretches with alternating signs: those
    along each row, those along each face that two rows share, and those along each edge that four share.
    """
    runs = pieces.runs
    padded = [side + 1 for side in runs.shape]  # So that no stretch leads into another row or piece.
    size, strides = math.prod(padded), [math.prod(padded[axis:]) for axis in range(1, len(padded))]
    rows = runs.rows
    row_starts = pieces.names * np.int64(size) + (rows + rows // max(runs.shape[-2], 1)) * padded[-1]
    starts, stops = np.sort(row_starts + runs.starts), np.sort(row_starts + runs.stops)
    numbers = np.zeros(pieces.total, np.int64)
    for axes in range(len(strides) + 1):
        for chosen in itertools.combinations(strides, axes):
            shifts = np.array([sum(each) for each in itertools.product(*((0, step) for step in chosen))])
            first_starts, _ = merged(shifts[:, None] + starts, shifts[:, None] + stops)
            stretches = np.diff(first_starts.searchsorted(np.arange(pieces.total + 1) * size))
            numbers += (-1) ** (len(strides) - axes) * stretches
    return numbers
