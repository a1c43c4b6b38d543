"""The drop-in functions."""

from collections.abc import Callable, Iterator
from functools import partial
from types import ModuleType
from typing import Any

import cv2
import numpy as np
from skimage import filters

import segmeans as sm

from ..measure import squared_error
from ..peers import CRITERIA, PEERS
from ..rows import CALLS, NO_WORSE, Function, Goal, Reading, Row, aim, duel
from ..settings import quick
from ..workloads import blobs, colour, grey

TITLE = "Drop-ins"


def _labels(module: ModuleType, points: np.ndarray, k: int) -> np.ndarray:
    return module.kmeans(points, k, None, CRITERIA, 1, cv2.KMEANS_PP_CENTERS)[1]


def _kmeans(
    what: str, load: Callable[[], np.ndarray], k: int, peer: str, theirs: Function, *goals: Goal
) -> Row:
    """The peers start at random, so the errors are means of ten runs."""

    def ours(points: np.ndarray) -> np.ndarray:
        return _labels(sm.compat.cv2, points, k)

    timed = duel(f"compat.cv2.kmeans, k={k}, {what}", load, ours, peer, theirs, *goals, rounds=9)

    def measure() -> Reading:
        points, runs = load(), range(1 if quick() else 10)
        errors = [np.mean([squared_error(points, side(points)) for _ in runs]) for side in (ours, theirs)]
        return timed.measure()._replace(errors=tuple(map(float, errors)))

    return timed._replace(measure=measure)


def _adaptive(name: str, method: int) -> Row:
    options = 255, method, cv2.THRESH_BINARY, 31, 5
    return duel(
        f"compat.cv2.adaptiveThreshold, {name}, window 31, 1080p",
        partial(grey, "1080p"),
        lambda image: sm.compat.cv2.adaptiveThreshold(image, *options),
        "OpenCV",
        lambda image: cv2.adaptiveThreshold(image, *options),
        *(Goal("≥", 1.3), aim("≥", 3)),
    )


def _threshold(name: str, what: str, options: tuple[int, ...], *goals: Goal) -> Row:
    return duel(
        f"compat.skimage.{name}, {what}",
        partial(grey, "1080p"),
        lambda image: getattr(sm.compat.skimage, name)(image, *options),
        "scikit-image",
        lambda image: getattr(filters, name)(image, *options),
        *goals,
    )


def _small_frame(
    what: str, call: Callable[[ModuleType, np.ndarray], object], *goals: Goal, **options: Any
) -> Row:
    """A drop-in where the fixed cost of a call counts most. `call` takes a `cv2` module and the frame."""
    sides = (lambda image: call(sm.compat.cv2, image)), "OpenCV", partial(call, cv2)
    return duel(f"compat.cv2.{what}, 320×240", partial(grey, "320×240"), *sides, *goals, **options)


def _small_frames() -> Iterator[Row]:
    yield _small_frame(
        "threshold, Otsu",
        lambda module, image: module.threshold(image, 0, 255, cv2.THRESH_OTSU),
        *(Goal("≥", 1), aim("≥", 1.5)),
        front=(CALLS, "The Otsu drop-in, 320×240"),
    )
    for name, flag in ("triangle", cv2.THRESH_TRIANGLE), ("fixed", cv2.THRESH_BINARY):
        yield _small_frame(
            f"threshold, {name}", lambda module, image, flag=flag: module.threshold(image, 100, 255, flag)
        )
    for name, method in ("mean", cv2.ADAPTIVE_THRESH_MEAN_C), ("Gaussian", cv2.ADAPTIVE_THRESH_GAUSSIAN_C):
        for side in 3, 5, 7:
            options = 255, method, cv2.THRESH_BINARY, side, 5
            yield _small_frame(
                f"adaptiveThreshold, {name}, window {side}",
                lambda module, image, options=options: module.adaptiveThreshold(image, *options),
            )
    for name in "connectedComponents", "connectedComponentsWithStats":
        yield _small_frame(name, lambda module, image, name=name: getattr(module, name)(image >> 7))


ROWS = [
    _kmeans(
        "512×512",
        lambda: colour("512×512").reshape(-1, 3).astype(np.float32),
        5,
        "OpenCV k-means",
        partial(_labels, cv2, k=5),
        *(Goal("≥", 50), NO_WORSE, aim("≥", 100)),
    ),
    _kmeans(
        "100,000 × 16",
        partial(blobs, 100_000, 16, 32),
        32,
        "scikit-learn",
        partial(PEERS["scikit-learn"].call, k=32),
        Goal("≥", 1),
    ),
    duel(
        "compat.skimage.threshold_multiotsu, 5 classes",
        partial(grey, "512×512"),
        lambda image: sm.compat.skimage.threshold_multiotsu(image, 5),
        "scikit-image multi-Otsu",
        partial(filters.threshold_multiotsu, classes=5),
        *(Goal("≥", 5000), NO_WORSE),
        error=lambda image, thresholds: squared_error(image, np.digitize(image, thresholds, right=True)),
    ),
    _adaptive("mean", cv2.ADAPTIVE_THRESH_MEAN_C),
    _adaptive("Gaussian", cv2.ADAPTIVE_THRESH_GAUSSIAN_C),
    _threshold("threshold_sauvola", "window 31, 1080p", (31,), Goal("≥", 10), aim("≥", 25)),
    *(_threshold(f"threshold_{rule}", "1080p", (), Goal("≥", 1)) for rule in ("li", "triangle", "yen")),
    *_small_frames(),
]
