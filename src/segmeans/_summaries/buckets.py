"""Pixels as points, and the summary that k-means adds up: points gathered into weighted buckets."""

import functools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._kernels.pixels.planes import new_planes, to_planes
from .._kernels.pixels.sampling import gather_rows
from .._kernels.summaries.moments import join_moments
from .._pixels import Pixels, read_only
from .._threads import over_slices
from ..features.recipe import Recipe
from .points import Points, join_points, to_buckets
from .survey import measure_features


class Buckets(NamedTuple):
    """A summary of pixels for k-means."""

    points: Points  # One weighted point for each bucket.
    recipe: Recipe | None  # How the coordinates were computed, or None if they are the image's channels.
    moments: np.ndarray | None  # The moments by which the recipe normalises, if it does.


def pixel_points(
    pixels: Pixels, start: int, stop: int, recipe: Recipe | None, precise: bool = False
) -> Points:
    """The kept pixels of a range. With a recipe, the coordinates are features, and the colours follow.

    The planes are float32, unless the colours need more, or their means must be `precise`.
    """
    values, keep = pixels.block(start, stop)
    if keep.size:
        positions = np.flatnonzero(keep)
        rows = np.empty((positions.size, values.shape[1]), values.dtype)
        gather_rows(values, positions, rows)
        values = read_only(rows)
    size = len(values)
    if recipe is None:
        planes = new_planes(pixels.depth, size, np.float32 if values.itemsize == 1 else np.float64)
        to_planes(values, pixels.bands, 1.0, planes)
        return Points(planes, size, pixels.depth, False)
    dims = recipe.dims
    planes = new_planes(dims + pixels.depth, size, np.float32)
    recipe.fill(pixels.like(values), 0, size, planes)
    if precise or values.dtype.kind == "f":
        planes[dims:] = 0
        planes = planes.astype(np.float64)
    to_planes(values, pixels.bands, 1.0, planes[dims:])
    return Points(planes, size, dims, False)


def sum_buckets(pixels: Pixels, k: int, recipe: Recipe | None) -> Points:
    """Every kept pixel, in buckets fine enough for k classes."""
    most = 1 if k == 1 else max(256, 8 * k)
    step = max((1 << 17) // (pixels.depth + 1), 2 * most)

    def job(start: int, stop: int) -> Points:
        return to_buckets(pixel_points(pixels, start, stop, recipe, k == 1), most)

    parts = over_slices(job, pixels.size, step, 3.0 * pixels.depth)
    return functools.reduce(functools.partial(_add_buckets, k=k), parts)


def _add_buckets(a: Points, b: Points, k: int) -> Points:
    """The summary of both, kept to a fixed size."""
    both = join_points(a, b)
    most = max(min(max(4096, 64 * k), (1 << 16) // both.rows), 16 * k, 1024)
    return both if both.size <= 2 * most else to_buckets(both, most)


def standardised(pixels: Pixels, recipe: Recipe) -> tuple[Recipe, np.ndarray]:
    """The recipe with a z-score of each feature of this image, and their moments."""
    moments, _ = measure_features(pixels, pixels, recipe, np.empty(0, np.int64))
    return recipe.normalised(moments, "zscore"), moments


def add_summaries(a: Buckets, b: Buckets, k: int) -> Buckets:
    """The summary of both. Each was standardised by its own pixels, so they first move to a common scale."""
    if a.moments is None and b.moments is None:
        return a._replace(points=_add_buckets(a.points, b.points, k))
    if not (a.points.size and b.points.size):
        return a if a.points.size else b
    assert a.recipe and b.recipe and a.moments is not None and b.moments is not None
    plain = replace(a.recipe.covering(b.recipe), means=(), gains=())
    moments = join_moments(
        plain.convert_moments(a.recipe, a.moments), plain.convert_moments(b.recipe, b.moments)
    )
    recipe = plain.normalised(moments, "zscore")
    return Buckets(
        _add_buckets(_moved(a.points, a.recipe, recipe), _moved(b.points, b.recipe, recipe), k),
        recipe,
        moments,
    )


def _moved(points: Points, old: Recipe, new: Recipe) -> Points:
    planes = points.planes.copy()
    coordinates = planes[: points.dims, : points.size]
    coordinates[...] = new.adopt(old, coordinates.T).T
    return points._replace(planes=planes)
