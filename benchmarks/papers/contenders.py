"""The methods of the Pillar paper's experiments, run on the same points and scored alike."""

import time
import warnings
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from sklearn.cluster import kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

import segmeans as sm

RANDOM_STARTS = 10


class Setting(NamedTuple):
    """What the paper varies, and whether hue is an angle or a linear number."""

    k: int = 5
    space: str = "hybrid"
    normalize: str = "softmax"
    hue: str = "circular"


class Trial(NamedTuple):
    """A photograph, and the normalised points that the paper's pipeline makes of it."""

    image: np.ndarray
    points: np.ndarray
    setting: Setting

    @classmethod
    def of(cls, image: np.ndarray, setting: Setting) -> "Trial":
        colours = sm.features.convert(
            sm.features.wiener(image), setting.space, hue=setting.hue, max_value=255
        )
        points = getattr(sm.features, setting.normalize)(colours.reshape(-1, colours.shape[-1]))
        return cls(image, points.astype(np.float32), setting)


def _random(trial: Trial, seed: int) -> np.ndarray:
    return sm.kmeans(trial.points, trial.setting.k, init="random", tol=0, seed=seed).labels


def _mixture(trial: Trial, seed: int) -> np.ndarray:
    model = GaussianMixture(
        trial.setting.k, covariance_type="spherical", max_iter=50, tol=0, random_state=seed
    )
    # With tol=0, it always warns that it has not converged.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # In float32, the variance of a class of nearly equal pixels can come out negative.
        return model.fit_predict(trial.points.astype(np.float64, order="F"))


def _plus_plus(trial: Trial, seed: int) -> np.ndarray:
    start, _ = kmeans_plusplus(trial.points, trial.setting.k, random_state=seed)
    return sm.kmeans(trial.points, trial.setting.k, init=start, tol=0).labels


def _pillar(trial: Trial, seed: int) -> np.ndarray:
    k, space, normalize, hue = trial.setting
    method = sm.methods.Pillar(space=space, normalize=normalize, hue=hue)
    return sm.segment(trial.image, k, method=method).labels.ravel()


def _pillar_steps(trial: Trial, seed: int) -> np.ndarray:
    """The paper's clustering alone. It uses the same `kmeans` as `_random`, so that their times compare."""
    points, k = trial.points, trial.setting.k
    sample = points[np.random.default_rng(seed).choice(len(points), max(len(points) // 20, k), replace=False)]
    return sm.kmeans(points, k, init=sm.kmeans(sample, k, init="pillar", tol=0).centers, tol=0).labels


def _default(trial: Trial, seed: int) -> np.ndarray:
    return sm.segment(trial.points, trial.setting.k, channel_axis=-1, channels="bands").labels


METHODS: dict[str, Callable[[Trial, int], np.ndarray]] = {
    "Random": _random,
    "Mixture": _mixture,
    "k-means++": _plus_plus,
    "Pillar": _pillar,
    "Default": _default,
    "Pillar steps": _pillar_steps,
}


class Outcome(NamedTuple):
    """v_w, v_b and processor time: of one run, or as arrays over many."""

    within: np.ndarray
    between: np.ndarray
    seconds: np.ndarray


def compete(images: Iterable[np.ndarray], setting: Setting, methods: Iterable[str]) -> dict[str, Outcome]:
    """Each method's outcome on each image. That of "Random" is the mean of ten starts."""
    rows: dict[str, list[np.ndarray]] = {method: [] for method in methods}
    for index, image in enumerate(images):
        trial = Trial.of(image, setting)
        for method, found in rows.items():
            seeds = range(RANDOM_STARTS * index, RANDOM_STARTS * (index + 1))
            runs = [_run(method, trial, seed) for seed in (seeds if method == "Random" else seeds[:1])]
            found.append(np.mean(runs, axis=0))
    return {method: Outcome(*np.transpose(found)) for method, found in rows.items()}


def _run(method: str, trial: Trial, seed: int) -> tuple[float, float, float]:
    start = time.process_time()
    labels = METHODS[method](trial, seed)
    seconds = time.process_time() - start
    points = trial.points
    return sm.metrics.variance_within(points, labels), sm.metrics.variance_between(points, labels), seconds
