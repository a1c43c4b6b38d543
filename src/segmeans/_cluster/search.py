"""Near-optimal k-means: search on a few hundred buckets, where trials are nearly free, then polish."""

import numpy as np

from .._kernels.cluster.pillar_points import ALPHA, BETA, start_scores, try_candidates
from .._kernels.cluster.swap_search import rebalance, swap_search
from .._summaries.points import Points, to_buckets
from .lloyd import Fit, lloyd

# Pillar seeds gather at the edge of the data, so more classes than this start from the buckets' own splits.
_PILLARS_UP_TO = 32
_SEARCH_WORK = 1 << 24  # Trials × buckets × centres × dimensions.
_SWAPS_SUFFICE_UP_TO, _REBALANCINGS = 8, 12
_WORTH_POLISHING = 0.003  # The share of the error that rebalancing must save.


def search(points: Points, k: int) -> Fit:
    """At most k centres, fewer only if there are fewer distinct points. May reorder the points."""
    dims = points.dims
    seeds = to_buckets(points, k) if k > _PILLARS_UP_TO or k == 1 else None
    buckets = to_buckets(points, min(max(200, 40 * k), 2048)) if 1 < k <= 128 else seeds
    assert buckets is not None
    if buckets.size <= k:
        return _rebalanced(points, polish(points, buckets.planes[:dims, : buckets.size].T))
    planes = buckets.planes.astype(points.planes.dtype, copy=False)
    centers = _pillars(buckets, k) if seeds is None else np.ascontiguousarray(seeds.planes[:dims, :k].T)
    trials = min(16 + 5 * k, max(_SEARCH_WORK // (buckets.size * centers.size), 4))
    swap_search(planes, planes[-1], buckets.size, centers, trials)
    return _rebalanced(points, polish(points, centers))


def _pillars(buckets: Points, k: int) -> np.ndarray:
    """The (k, dims) Pillar seeds of buckets, which are few enough for a pass over them for each candidate."""
    planes = buckets.planes if buckets.rows == buckets.dims else buckets.planes[[*range(buckets.dims), -1]]
    state, chosen = np.empty((3, planes.shape[1])), np.zeros(k, np.int64)  # Any not found repeat a bucket.
    _, limit, weight = start_scores(planes, buckets.size, BETA, np.empty((buckets.dims, 1)), state)
    try_candidates(planes, buckets.size, state, limit, ALPHA * weight / k, chosen, buckets.size + 1)
    return planes[:-1].take(chosen, axis=1).T.copy()


def _rebalanced(points: Points, fit: Fit) -> Fit:
    """Improve a fit of many classes, where the random swaps miss some centres that serve two clusters."""
    for _ in range(_REBALANCINGS if len(fit.centers) > _SWAPS_SUFFICE_UP_TO else 0):
        centers = fit.centers.copy()
        saved = rebalance(points.planes, points.weights, points.size, fit.labels, centers)
        if not saved > _WORTH_POLISHING * fit.error:
            break
        fit = polish(points, centers)
    return fit


def polish(points: Points, centers: np.ndarray) -> Fit:
    """Lloyd's iterations, until what is left to gain is small beside the error of sampling."""
    return lloyd(points, centers, 40, 1e-4 if len(centers) <= _PILLARS_UP_TO else 4e-3)
