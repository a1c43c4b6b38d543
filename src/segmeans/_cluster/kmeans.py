"""k-means of any points."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arguments import choice, real_number, whole_number
from .._pixels import as_points, as_weights
from .lloyd import converge
from .pillars import quick_pillars
from .problem import Problem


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
        Start from Pillar seeds, from k of the points, or from these centres. Past 8,192 points (65,536 in
        up to three dimensions) the seeds are those of a spread sample.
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
    if isinstance(init, str):
        choice("init", init, ("pillar", "random"))
    else:
        given, init = init, as_points("init", init)
        if init.shape != (k, rows.shape[1]):
            raise ValueError(f"init has shape {np.shape(given)}; pass k centres, shape {(k, rows.shape[1])}")
    problem = Problem(rows, as_weights(weights, len(rows)))
    start = problem.admit(_start(problem, k, init, seed))
    fit = converge(problem.points, start, max_iter, lambda step: step.saved <= tol / k * step.error)
    centers, labels, inertia = problem.conclude(fit.centers)
    return Clustering(labels, centers[:, 0] if np.ndim(points) == 1 else centers, inertia, fit.iterations)


def _start(problem: Problem, k: int, init: Any, seed: int) -> np.ndarray:
    rows, weights = problem.rows, problem.weights
    if not isinstance(init, str):
        return init
    if init == "pillar":
        return rows[quick_pillars(rows, min(k, len(rows)), weights)]
    chances = None if weights is None else weights / weights.sum()
    chosen = np.random.default_rng(seed).choice(len(rows), min(k, len(rows)), replace=False, p=chances)
    return rows[chosen]
