"""A scikit-learn estimator in place of ``KMeans``, and Pillar seeds for ``KMeans(init=...)``."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse

from .._arguments import choice, real_number, whole_number
from .._cluster.kmeans import Clustering
from .._cluster.lloyd import converge, pad_centers
from .._cluster.pillars import pillar
from .._cluster.problem import Problem, label_rows
from .._cluster.starts import find_start
from .._kernels.cluster.pillar_points import ALPHA, BETA
from .._pixels import as_weights

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
    from sklearn.cluster import KMeans, kmeans_plusplus
    from sklearn.decomposition import TruncatedSVD
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.metrics import euclidean_distances, pairwise_distances_argmin_min
    from sklearn.utils import check_array, check_random_state
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as problem:
    raise ImportError(
        "segmeans.compat.sklearn needs scikit-learn 1.6 or later: pip install 'segmeans[sklearn]'"
    ) from problem

__all__ = ["PillarKMeans", "pillar_init"]

_INITS = ("search", "pillar", "k-means++", "random")
_FLOATS = [np.float64, np.float32]
_SKETCH = 64  # The dimensions in which a wide sparse matrix is seeded.
_DENSE_UP_TO = 1 << 20  # A sparse matrix of this many entries is cheap to fill in.


def pillar_init(
    X: Any, n_clusters: int, random_state: Any = None, *, alpha: float = ALPHA, beta: float = BETA
) -> np.ndarray:
    """Pillar seeds, for ``KMeans(init=pillar_init, n_init=1)``.

    Parameters
    ----------
    X : (n_samples, n_features) array or sparse matrix
    n_clusters : int
    random_state : ignored
        The seeds are always the same, so ``n_init=1`` is enough.
    alpha, beta : float
        As in `segmeans.pillar`.

    Returns
    -------
    (n_clusters, n_features) array
        Rows of `X`. Some repeat only when it has fewer distinct rows.

    Examples
    --------
    >>> KMeans(2, init=pillar_init, n_init=1).fit([[0], [1], [10], [11]]).inertia_
    1.0
    """
    X = _dense_if_cheap(check_array(X, accept_sparse="csr", dtype=_FLOATS))
    return _pillars(X, whole_number("n_clusters", n_clusters, 1, X.shape[0]), None, alpha=alpha, beta=beta)


class PillarKMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """k-means from a near-optimal start, with the parameters, methods and attributes of ``KMeans``.

    Parameters
    ----------
    n_clusters : int
    init : "search", "pillar", "k-means++", "random", a callable or an (n_clusters, n_features) array
        "search" improves Pillar seeds by swapping centres, as `segmeans.segment` does. "pillar" is the seeds
        alone. Neither is random.
    n_init : "auto" or int
        How many starts to take the best of. "auto" is 10 for "random" and callables, else 1.
    max_iter : int
        The most Lloyd iterations from one start.
    tol : float
        Stop once the centres' squared moves add up to at most this share of the features' mean variance.
    verbose : int
        If not 0, print the result of each start.
    random_state : int, RandomState or None
        Used by "k-means++", "random" and callables.
    copy_x, algorithm
        Accepted, and without effect: `X` is never written, and "elkan" has the same answer as "lloyd".

    Attributes
    ----------
    cluster_centers_, labels_, inertia_, n_iter_, n_features_in_, feature_names_in_
        As in ``KMeans``.

    Examples
    --------
    >>> model = PillarKMeans(2).fit([[0], [1], [10], [11]])
    >>> model.cluster_centers_.tolist(), model.predict([[3], [8]]).tolist()
    ([[0.5], [10.5]], [0, 1])
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "search",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
    ) -> None:
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.tol, self.verbose = max_iter, tol, verbose
        self.random_state, self.copy_x, self.algorithm = random_state, copy_x, algorithm

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "PillarKMeans":
        """Cluster the rows of an array or sparse matrix. A row of weight 2 counts twice; `y` is ignored."""
        k, attempts = whole_number("n_clusters", self.n_clusters, 1), self._check_parameters()
        random = check_random_state(self.random_state)
        X = self._read(X, reset=True)
        if X.shape[0] < k:
            raise ValueError(f"n_samples={X.shape[0]} should be >= n_clusters={k}; pass fewer clusters")
        weights = _read_weights(sample_weight, X.shape[0])
        if not self._named("search"):  # Other starts read X again, and must find what was checked.
            X = X.copy()
        problem = None if sparse.issparse(X) else Problem(X, weights, narrow=True)
        best = None
        for _ in range(attempts if callable(self.init) or self._named("k-means++", "random") else 1):
            if self._named("search"):
                start = _search(X, problem, weights, k, attempts)
            else:
                start = self._seeds(X, weights, k, random)
            result = self._run(problem, start) if problem else self._run_sparse(X, weights, start)
            if self.verbose:
                print(f"Inertia {result.inertia} after {result.n_iter} iterations.")
            if best is None or result.inertia < best.inertia:
                best = result
        assert best is not None
        if len(best.centers) < k:
            warnings.warn(
                f"Number of distinct clusters ({len(best.centers)}) found smaller than n_clusters ({k}): "
                "X has too few distinct rows, so some centres repeat",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.cluster_centers_ = pad_centers(best.centers, k).astype(X.dtype)
        self.labels_, self.inertia_, self.n_iter_ = best.labels, best.inertia, best.n_iter
        self._n_features_out = k
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, and return each row's distance to each centre."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def predict(self, X: Any) -> np.ndarray:
        """The nearest centre of each row, as int32."""
        X = self._read(X)
        if sparse.issparse(X):
            return pairwise_distances_argmin_min(X, self.cluster_centers_)[0].astype(np.int32)
        return label_rows(X, self.cluster_centers_, narrow=self.cluster_centers_.dtype == np.float32)

    def transform(self, X: Any) -> np.ndarray:
        """The (n_samples, n_clusters) distances from each row to each centre."""
        X, centers = self._read(X), self.cluster_centers_
        if sparse.issparse(X):
            return euclidean_distances(X, centers)
        # These come from dot products, which lose the distances of points that are far from the origin.
        return euclidean_distances(X - centers[0], centers - centers[0])

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the weighted sum of squared distances from the rows to their nearest centres."""
        X = self._read(X)
        weights = _read_weights(sample_weight, X.shape[0])
        if sparse.issparse(X):
            squared = pairwise_distances_argmin_min(X, self.cluster_centers_)[1].astype(np.float64) ** 2
            return -float(squared.sum() if weights is None else squared @ weights)
        problem = Problem(X, weights, narrow=self.cluster_centers_.dtype == np.float32)
        return -problem.inertia(problem.nearest(self.cluster_centers_).error)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _named(self, *inits: str) -> bool:
        return isinstance(self.init, str) and self.init in inits

    def _check_parameters(self) -> int:
        """Check the estimator's parameters, and return the number of starts."""
        whole_number("max_iter", self.max_iter, 1)
        real_number("tol", self.tol, 0)
        choice("algorithm", self.algorithm, ("lloyd", "elkan"))
        given = hasattr(self.init, "__len__") and not isinstance(self.init, str)
        if not given and not callable(self.init):
            choice("init", self.init, _INITS)
        if isinstance(self.n_init, str):
            choice("n_init", self.n_init, ("auto",))
            return 10 if callable(self.init) or self._named("random") else 1
        attempts = whole_number("n_init", self.n_init, 1)
        if given and attempts > 1:
            message = f"Explicit initial center position passed, so n_init={attempts} runs only once"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        return attempts

    def _read(self, X: Any, reset: bool = False) -> Any:
        if not reset:
            check_is_fitted(self, "cluster_centers_")
        options = {"accept_sparse": "csr", "accept_large_sparse": False, "dtype": _FLOATS}
        return _dense_if_cheap(validate_data(self, X, reset=reset, **options))

    def _seeds(self, X: Any, weights: np.ndarray | None, k: int, random: Any) -> np.ndarray:
        if self._named("pillar"):
            return _pillars(X, k, weights)
        if self._named("random"):
            chances = np.ones(X.shape[0]) if weights is None else weights / weights.max()
            size = min(k, np.count_nonzero(chances))
            return pad_centers(_rows(X, random.choice(X.shape[0], size, False, chances / chances.sum())), k)
        # scikit-learn subtracts the mean from the points before it passes them to a callable.
        mean = 0 if sparse.issparse(X) else X.mean(axis=0)
        if self._named("k-means++"):
            return _rows(X, kmeans_plusplus(X - mean, k, sample_weight=weights, random_state=random)[1])
        centers = self.init(X - mean, k, random_state=random) if callable(self.init) else self.init
        centers = check_array(centers, dtype=X.dtype, input_name="init")
        if centers.shape != (k, X.shape[1]):
            raise ValueError(f"init gives shape {centers.shape}; pass centres of shape {(k, X.shape[1])}")
        return centers + mean if callable(self.init) else centers

    def _run(self, problem: Problem, start: np.ndarray) -> Clustering:
        start = problem.admit(start)
        points = problem.points
        with np.errstate(under="ignore"):
            variances = [row.var(dtype=np.float64) for row in points.planes[: points.dims, : points.size]]
        least = self.tol * np.mean(variances)
        fit = converge(points, start, self.max_iter, lambda step: step.moves.sum() <= least)
        centers, labels, inertia = problem.conclude(fit.centers)
        return Clustering(labels, centers, inertia, fit.iterations)

    def _run_sparse(self, X: Any, weights: np.ndarray | None, start: np.ndarray) -> Clustering:
        """Our kernels are dense, so a matrix too large to fill in takes scikit-learn's iterations."""
        k = self.n_clusters
        model = KMeans(k, init=pad_centers(start, k), n_init=1, max_iter=self.max_iter, tol=self.tol)
        model.fit(X, sample_weight=weights)
        return Clustering(model.labels_, model.cluster_centers_, model.inertia_, model.n_iter_)


def _read_weights(weights: Any, count: int) -> np.ndarray | None:
    if weights is not None:
        weights = np.full(count, weights) if np.isscalar(weights) else np.asarray(weights)
    return as_weights(weights, count, "sample_weight")


def _dense_if_cheap(X: Any) -> Any:
    if not sparse.issparse(X):
        return X
    cheap = min(X.shape) <= _SKETCH or X.shape[0] * X.shape[1] <= max(_DENSE_UP_TO, 4 * X.nnz)
    return X.toarray() if cheap else X


def _sketch(X: Any) -> np.ndarray:
    """The rows of a sparse matrix along its leading singular vectors."""
    with np.errstate(invalid="ignore", divide="ignore"):  # It reports shares of a variance that may be 0.
        return TruncatedSVD(_SKETCH, random_state=0).fit_transform(X)


def _rows(X: Any, indices: np.ndarray) -> np.ndarray:
    return X[indices].toarray() if sparse.issparse(X) else X[indices]


def _pillars(X: Any, k: int, weights: np.ndarray | None, **options: float) -> np.ndarray:
    seeds = pillar(_sketch(X) if sparse.issparse(X) else X, k, weights=weights, **options)
    return pad_centers(_rows(X, seeds), k)


def _search(X: Any, problem: Problem | None, weights: np.ndarray | None, k: int, attempts: int) -> np.ndarray:
    if problem:
        with np.errstate(under="ignore"):
            return problem.rescaling.undo(find_start(problem, k, attempts))
    sketch = Problem(_sketch(X), weights)
    centers, labels, _ = sketch.conclude(find_start(sketch, k, attempts))
    shares = np.ones(len(labels)) if weights is None else weights / weights.max()
    members = sparse.csr_array((shares, (labels, np.arange(len(labels)))), (len(centers), len(labels)))
    return (members @ X).toarray() / np.maximum(members.sum(axis=1), 1e-300)[:, None]
