"""Telling a gap between things that touch from a hole in one thing."""

import math
from collections.abc import Callable

import numpy as np

from .measures import find_covariances, find_positions
from .pieces import Pieces, find_pieces
from .runs import Runs

_FEWEST_AROUND = 3  # It takes this many convex things to enclose a gap.
_ROUND = 0.96  # The least `_roundness` of those things, as a mean that is weighted by their areas.
# A gap has hollow sides. A hole that is rounder than this is more likely a dark spot, and among many of those
# some have three round fragments about them by chance. So its things must be rounder still.
_SPOT = 0.8
_ROUND_BY_SPOT = 0.975
_THICK = 4  # The least mean length of their runs. Anything thinner is a stroke, or too small to have a shape.


def between_things(holes: Pieces, runs: Runs, split: Callable[[Runs], Pieces]) -> np.ndarray:
    """Which of the holes in these runs are gaps between things.

    A trial split, with the holes left open, tells. Around a gap it finds the things themselves, which are
    round. Around a true hole it finds one or two parts, or else wedges.
    """
    if not holes.total:
        return np.zeros(0, bool)
    solids = find_pieces(runs, len(runs.shape))
    hole_starts, _ = holes.runs.flat_ranges()
    is_wall = np.bincount(solids.names_at(hole_starts - 1), minlength=solids.total) > 0
    is_thick = solids.sizes() >= _THICK * np.bincount(solids.names)
    if not (is_wall & is_thick).any():
        return np.zeros(holes.total, bool)
    parts = split(solids.only(is_wall & is_thick).runs)
    hole, part = _neighbours(holes, parts)
    is_gap = np.bincount(hole, minlength=holes.total) >= _FEWEST_AROUND
    areas = parts.sizes()[part]
    round_areas = np.bincount(hole, areas * _roundness(parts)[part], holes.total)[is_gap]
    least = np.where(_roundness(holes.only(is_gap)) < _SPOT, _ROUND, _ROUND_BY_SPOT)
    is_gap[is_gap] = round_areas >= least * np.bincount(hole, areas, holes.total)[is_gap]
    return is_gap


def _neighbours(holes: Pieces, parts: Pieces) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of a hole and a part that lies at an end of one of its runs, or beside the middle of one."""
    (starts, stops), shape = holes.runs.flat_ranges(), holes.runs.shape
    middles = (starts + stops) // 2
    probes = [starts - 1, stops]
    for axis in range(1, len(shape)):
        stride = math.prod(shape[axis:])
        probes += [middles - stride, middles + stride]
    part = parts.names_at(np.stack(probes))
    pairs = holes.names.astype(np.int64) * parts.total + part
    return np.divmod(np.unique(pairs[part >= 0]), parts.total)


def _roundness(pieces: Pieces) -> np.ndarray:
    """Each piece's size over that of the ellipse or ellipsoid with its second moments. That is 1 at most."""
    axes, (areas, _, boxes) = len(pieces.runs.shape), find_positions(pieces)
    covariances = find_covariances(pieces, boxes) + np.eye(axes) / 12  # A pixel is a square, not a point.
    unit_ball = math.pi if axes == 2 else 4 / 3 * math.pi
    return areas / (unit_ball * np.sqrt(np.linalg.det((axes + 2) * covariances)))
