"""OpenCV's attempts, criteria and class count, over our k-means, for (n, dims) float32 rows."""

from typing import NamedTuple

import numpy as np

from .._cluster.byte_lloyd import ByteFit, as_colours, byte_lloyd
from .._cluster.lloyd import Fit, converge, fill_empty, means, pad_centers
from .._cluster.problem import Problem
from .._cluster.starts import best_search, find_start
from .._kernels.cluster.centers import snap_to_grid
from .._model.rules.nearest import label_nearest
from .._pixels import as_points, read_pixels
from .._segment import segment
from .._summaries.buckets import sum_buckets


class Criteria(NamedTuple):
    """Stop after `most` iterations, or once no centre moves farther than `eps`."""

    most: int
    eps: float


class Answer(NamedTuple):
    centers: np.ndarray
    labels: np.ndarray
    compactness: float


def cluster(rows: np.ndarray, k: int, criteria: Criteria, attempts: int, given: np.ndarray | None) -> Answer:
    """Exactly k classes, none empty. The first attempt starts from the `given` labels, if there are any."""
    if given is None:
        return _fill_classes(_search(rows, k, criteria, attempts), k)
    problem = Problem(as_points("data", rows), narrow=True)
    answer = _refine(problem, _class_means(problem, given, k), criteria)
    if attempts > 1:
        other = _search(rows, k, criteria, attempts - 1)
        if other.compactness < answer.compactness * (1 - 1e-6):  # Rounding is no reason to renumber.
            answer = other
    return _fill_classes(answer, k)


def _search(rows: np.ndarray, k: int, criteria: Criteria, attempts: int) -> Answer:
    colours = as_colours(rows, k)
    if colours is None:
        problem = Problem(as_points("data", rows), narrow=True)
        return _refine(problem, find_start(problem, k, attempts), criteria)
    centers, labels, error, left = _cluster_colours(colours, k, criteria, attempts)
    if not left:
        return Answer(centers, labels, error)
    problem = Problem(rows, narrow=True)
    return _refine(problem, problem.admit(pad_centers(centers, k)), criteria._replace(most=left))


def _refine(problem: Problem, start: np.ndarray, criteria: Criteria) -> Answer:
    eps = problem.rescaling.distance(criteria.eps)
    fit = converge(problem.points, start, criteria.most, lambda step: step.moves.max() <= eps * eps)
    # The labels and the compactness are those of the float32 centres that the caller gets.
    with np.errstate(under="ignore"):
        return Answer(*problem.conclude(fit.centers.astype(np.float32)))


def _class_means(problem: Problem, labels: np.ndarray, k: int) -> np.ndarray:
    """An empty class starts on the point farthest from its centre."""
    points = problem.points
    centers, sizes = means(points, Fit(np.tile(points.planes[:, 0], (k, 1)), labels, 0.0, 0))
    if not sizes.all():
        fill_empty(points, labels, sizes == 0, centers)
    return centers


def _cluster_colours(colours: np.ndarray, k: int, criteria: Criteria, attempts: int) -> ByteFit:
    """Start from `segment`, or from a further attempt if that is better, then iterate in integers."""
    pixels, labels = read_pixels(colours, channel_axis=-1), np.empty(len(colours), np.uint8)

    def label(centers: np.ndarray, out: np.ndarray) -> tuple[np.ndarray, float]:
        return label_nearest(pixels, centers, None, out)

    centers = segment(colours, k, channel_axis=-1, out=labels).centers
    if 1 < k == len(centers) and attempts > 1:
        other = best_search(sum_buckets(pixels, k, None), k, attempts - 1).centers
        if len(other) == k:
            centers = min(centers, other, key=lambda each: label(snap_to_grid(each), labels)[1])
    return byte_lloyd(colours, centers, label, labels, *criteria)


def _fill_classes(answer: Answer, k: int) -> Answer:
    """With fewer than k distinct points, give each spare class one repeated point, as OpenCV does."""
    found = len(answer.centers)
    if found == k:
        return answer
    labels = answer.labels.astype(np.int32)
    repeated = np.ones(len(labels), bool)
    repeated[np.unique(labels, return_index=True)[1]] = False
    taken = np.flatnonzero(repeated)[found - k :]
    centers = np.concatenate((answer.centers, answer.centers[labels[taken]]))
    labels[taken] = np.arange(found, k)
    return Answer(centers, labels, answer.compactness)
