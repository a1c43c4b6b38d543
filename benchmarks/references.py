"""Slow, deterministic references, kept under build/ once computed."""

import json
import os
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

import segmeans as sm

from .measure import squared_error
from .settings import BUILD, Unavailable, quick


def remembered(file: str, photograph: str, key: str, compute: Callable[[], float]) -> float:
    """The value stored in build/`file` for this photograph and key, computed if it is not there."""
    path = BUILD / file
    table = json.loads(path.read_text()) if path.exists() else {}
    if key not in table.setdefault(photograph, {}):
        table[photograph][key] = compute()
        BUILD.mkdir(exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.tmp")
        draft.write_text(json.dumps(table))
        draft.replace(path)
    return table[photograph][key]


def best_of_ten(image: np.ndarray, k: int) -> float:
    """The least total squared error of ten k-means++ runs to convergence, on all of an 8-bit RGB image."""
    from sklearn.cluster import KMeans, kmeans_plusplus

    packed, counts = np.unique(image.reshape(-1, 3) @ [1 << 16, 1 << 8, 1], return_counts=True)
    colours = (packed[:, None] >> [16, 8, 0] & 255).astype(np.float64)
    random = np.random.RandomState(0)
    starts = [kmeans_plusplus(colours, k, sample_weight=counts, random_state=random)[0] for _ in range(10)]
    # Lloyd's iterations are the same in any library, and ours are faster. scikit-learn finishes the best run.
    runs = [sm.kmeans(colours, k, weights=counts, init=start, tol=0, max_iter=1000) for start in starts]
    model = KMeans(k, init=min(runs, key=lambda run: run.inertia).centers, n_init=1, tol=0, max_iter=1000)
    return float(model.fit(colours, sample_weight=counts).inertia_)


def _unhurried_best_of_ten(image: np.ndarray, k: int) -> float:
    if quick() or "ASV" in os.environ:  # asv does not tell its benchmarks of its own --quick.
        raise Unavailable("the best of ten is not computed yet; a whole `make compare` does that")
    return best_of_ten(image, k)


def bsds_errors(photographs: Iterable[tuple[str, np.ndarray]], k: int) -> np.ndarray:
    """For each photograph, `segment`'s mean squared error about its own centres, and the best of ten's."""
    errors = []
    for name, image in photographs:
        result = sm.segment(image, k)
        best = remembered("best10.json", name, str(k), partial(_unhurried_best_of_ten, image, k))
        errors.append((squared_error(image, result.labels, result.centers), best / result.labels.size))
    return np.array(errors)


def excess(errors: np.ndarray) -> np.ndarray:
    """By what percentage the first column is above the second."""
    return 100 * (errors[:, 0] / errors[:, 1] - 1)
