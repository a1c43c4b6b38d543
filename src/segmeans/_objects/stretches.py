"""Sets of pixels as stretches of one long line, on which each piece has a copy of the image to itself.

So a few sorts dilate all the pieces, each as if it were alone, in time that grows only with their runs.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from .pieces import Pieces
from .runs import Runs, check_count


class Stretches(NamedTuple):
    """Rising int64 ranges. On the line, each row of an image is followed by one place that is never set."""

    starts: np.ndarray
    stops: np.ndarray

    def minus(self, other: "Stretches") -> "Stretches":
        gap_starts, gap_stops = np.append(-1, self.stops), np.append(self.starts, np.iinfo(np.int64).max)
        outside = merged(np.append(gap_starts, other.starts), np.append(gap_stops, other.stops))
        return Stretches(outside.stops[:-1], outside.starts[1:])


def merged(starts: np.ndarray, stops: np.ndarray) -> Stretches:
    """The union of any ranges. It is quickest if they are a few rising lists, one after another."""
    starts, stops = np.sort(starts, None, "stable"), np.sort(stops, None, "stable")
    apart = starts[1:] > stops[:-1]
    return Stretches(np.append(starts[:1], starts[1:][apart]), np.append(stops[:-1][apart], stops[-1:]))


def ball_rows(radius: int, shape: tuple[int, ...]) -> dict[int, list[tuple[int, ...]]]:
    """For each half width, the offsets of the rows of a disc or ball that have it, within the image."""
    reaches = [min(radius, side - 1) for side in shape[:-1]]
    rows: dict[int, list[tuple[int, ...]]] = {}
    for shift in itertools.product(*(range(-reach, reach + 1) for reach in reaches)):
        if (spare := radius**2 - sum(step**2 for step in shift)) >= 0:
            rows.setdefault(min(math.isqrt(spare), shape[-1]), []).append(shift)
    return rows


def open_and_close_each(pieces: Pieces, opening: int, closing: int) -> Runs:
    """Closing adds only background, and none that it would add to several pieces."""
    runs, shape = pieces.runs, pieces.runs.shape
    row_starts = (pieces.names * np.int64(runs.firsts.size - 1) + runs.rows) * (shape[-1] + 1)
    opened = merged(row_starts + runs.starts, row_starts + runs.stops)
    if opening:
        opened = _dilated(_eroded(opened, opening, shape), opening, shape)
    closed = _eroded(_dilated(opened, closing, shape), closing, shape) if closing else opened
    return _in_one_image(opened, closed, shape, pieces.values())


def _dilated(pixels: Stretches, radius: int, shape: tuple[int, ...]) -> Stretches:
    width, rows, result = shape[-1], math.prod(shape[:-1]), pixels
    lines, lefts = np.divmod(pixels.starts, width + 1)
    rights = lefts + (pixels.stops - pixels.starts)
    places = np.unravel_index(lines % rows, shape[:-1])
    for half_width, shifts in ball_rows(radius, shape).items():
        wider = np.array([lefts - half_width, rights + half_width]).clip(0, width)
        for shift in shifts:
            inside, moved = np.ones(lines.size, bool), 0
            for place, step, side in zip(places, shift, shape, strict=False):
                inside &= (place >= -step) & (place < side - step)
                moved = moved * side + step
            starts, stops = ((lines + moved) * (width + 1) + wider).compress(inside, axis=1)
            result = merged(np.append(result.starts, starts), np.append(result.stops, stops))
    return result


def _eroded(pixels: Stretches, radius: int, shape: tuple[int, ...]) -> Stretches:
    """Only the background near a piece can erode it, and all the rest would be too many stretches."""
    near = _dilated(pixels, radius, shape).minus(pixels)
    return pixels.minus(_dilated(near, radius, shape))


def _in_one_image(own: Stretches, claimed: Stretches, shape: tuple[int, ...], values: np.ndarray) -> Runs:
    """The runs of the pieces' `own` pixels, which never overlap, and of any that only one has `claimed`."""
    rows, stride = math.prod(shape[:-1]), shape[-1] + 1
    size = rows * stride
    edges = np.unique(np.concatenate([*own, *claimed]) % size)

    def total(pixels: Stretches, weights: np.ndarray) -> np.ndarray:
        """From each edge to the next, the sum of the weights of the stretches that cover it."""
        gained, lost = (np.bincount(edges.searchsorted(ends % size), weights, edges.size) for ends in pixels)
        return (gained - lost).cumsum().astype(np.int64)

    owners, claimants = (total(each, each.starts // size + 1) for each in (own, claimed))  # Counted from 1.
    owners = np.where(total(claimed, np.ones(claimed.starts.size)) == 1, claimants, owners)
    changes = np.diff(owners, prepend=0) != 0
    edges, owners = edges[changes], owners[changes]
    heads = np.flatnonzero(owners)
    check_count(heads.size)
    firsts = edges[heads].searchsorted(np.arange(rows + 1) * stride)
    starts, stops = (edges[at] % stride for at in (heads, heads + 1))
    return Runs(
        shape,
        firsts.astype(np.int32),
        starts.astype(np.int32),
        stops.astype(np.int32),
        values[owners[heads] - 1],
    )
