"""k-means of any points."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arguments import choice, real_number, whole_number
from .._pixels import as_points, as_weights
from .._summaries.points import make_points, safe_scale
from .lloyd import lloyd, means, nearest_centers
from .seeding import pillar


@dataclass(frozen=True, eq=False)
class Clustering:
    """What `kmeans` found.

    Attributes
    ----------
    labels : (points,) int32, the nearest centre of each point, ties to the lower
    centers : (k, dimensions) float64, or (k,) for 1-D points
    inertia : the weighted sum of squared distances to those centres
    n_iter : Lloyd iterations run
    """

    labels: np.ndarray
    centers: np.ndarray
    inertia: float
    n_iter: int


def kmeans(
    points: Any,
    k: int,
    *,
    weights: Any = None,
    init: Any = "pillar",
    max_iter: int = 300,
    tol: float = 1e-4,
    seed: int = 0,
) -> Clustering:
    """Lloyd's k-means from one start.

    Parameters
    ----------
    points : (n, dimensions) or (n,) array of finite numbers
    k : int
        Classes wanted. There are fewer only when there are fewer distinct points.
    weights : (n,) array, optional
        A point of weight 2 counts as two points, and one of weight 0 is only labelled.
    init : "pillar", "random" or a (k, dimensions) array
        Start from Pillar seeds, from k of the points, or from these centres.
    max_iter : int
        The most iterations to run.
    tol : float
        Stop once moving the centres saves no more than ``tol / k`` of the inertia. With 0, stop only when
        no label changes.
    seed : int
        Used by ``init="random"``.

    Examples
    --------
    >>> kmeans([0, 1, 10, 11], 2, init=[0, 5]).centers
    array([ 0.5, 10.5])
    """
    rows = as_points("points", points)
    k, max_iter = whole_number("k", k, 1), whole_number("max_iter", max_iter, 1)
    tol, seed = real_number("tol", tol, 0), whole_number("seed", seed, 0)
    weights = as_weights(weights, len(rows))
    counted = slice(None) if weights is None or weights.all() else np.flatnonzero(weights)
    used, weights = rows[counted], None if weights is None else weights[counted]
    start = _start(used, weights, k, init, seed)

    scale = min(safe_scale(rows), safe_scale(start))
    planes = make_points(used, weights).scaled(scale)
    fit = lloyd(planes, start * scale, max_iter, tol / k)
    centers, totals = means(planes, fit)
    final = nearest_centers(planes, centers)
    if not totals.all():  # Classes that are still empty have no distinct point left to take.
        final = nearest_centers(planes, centers[np.unique(final.labels[: len(used)])])
    labels = final.labels
    if len(used) < len(rows):
        labels = nearest_centers(make_points(rows).scaled(scale), final.centers).labels
    centers = final.centers / scale
    inertia = final.error / scale / scale
    return Clustering(
        labels[: len(rows)], centers[:, 0] if np.ndim(points) == 1 else centers, inertia, fit.iterations
    )


def _start(rows: np.ndarray, weights: np.ndarray | None, k: int, init: Any, seed: int) -> np.ndarray:
    if not isinstance(init, str):
        centers = as_points("init", init)
        if centers.shape != (k, rows.shape[1]):
            raise ValueError(f"init has shape {np.shape(init)}; pass k centres, shape {(k, rows.shape[1])}")
        return centers.astype(np.float64)
    if choice("init", init, ("pillar", "random")) == "pillar":
        return rows[pillar(rows, min(k, len(rows)), weights=weights)].astype(np.float64)
    chances = None if weights is None else weights / weights.sum()
    chosen = np.random.default_rng(seed).choice(len(rows), min(k, len(rows)), replace=False, p=chances)
    return rows[chosen].astype(np.float64)
