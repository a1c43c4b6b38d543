"""The drop-in functions, and `Segmenter` on video."""

import itertools
import tracemalloc
from collections.abc import Iterator
from functools import partial
from types import ModuleType

import cv2
import numpy as np
from skimage import filters

import segmeans as sm
from segmeans.compat import cv2 as our_cv2
from segmeans.compat import skimage as our_skimage

from ..measure import copier, seconds, squared_error
from ..peers import CRITERIA, PEERS
from ..workloads import blobs, colour, grey, panning, video
from .rows import COST, NO_WORSE, Case, Goal, Row, Session

FRESH = "a fresh segment"


def _kmeans_labels(module: ModuleType, points: np.ndarray, k: int) -> np.ndarray:
    return module.kmeans(points, k, None, CRITERIA, 1, cv2.KMEANS_PP_CENTERS)[1]


def _kmeans(points: np.ndarray, k: int, peer: str, goals: list[Goal], session: Session) -> Iterator[Row]:
    """The peers start at random, so the errors are means of ten runs."""
    ours = partial(_kmeans_labels, our_cv2, points, k)
    theirs = partial(PEERS[peer].call if peer == "scikit-learn" else partial(_kmeans_labels, cv2), points, k)
    runs = range(1 if session.quick else 10)
    errors = tuple(float(np.mean([squared_error(points, call()) for _ in runs])) for call in (ours, theirs))
    yield session.duel(ours, peer, theirs, goals, rounds=9)._replace(errors=errors)


def _pixels(session: Session) -> Iterator[Row]:
    points = colour("512×512").reshape(-1, 3).astype(np.float32)
    return _kmeans(points, 5, "OpenCV k-means", [Goal("≥", 50), NO_WORSE], session)


def _points(session: Session) -> Iterator[Row]:
    return _kmeans(blobs(100_000, 16, 32), 32, "scikit-learn", [Goal("≥", 1)], session)


def _multi_otsu(session: Session) -> Iterator[Row]:
    image = grey("512×512")
    yield session.duel(
        partial(our_skimage.threshold_multiotsu, image, 5),
        "scikit-image multi-Otsu",
        partial(filters.threshold_multiotsu, image, 5),
        [Goal("≥", 5000), NO_WORSE],
        error=lambda thresholds: squared_error(image, np.digitize(image, thresholds, right=True)),
    )


def _frame_time(session: Session) -> Iterator[Row]:
    """Two frames alternate, so that the scene moves and yet both calls find their input as warm."""
    frames, segmenter = panning("1080p", 2), sm.Segmenter(5)
    turns, out = itertools.cycle(frames), np.empty(frames[0].shape[:2], np.uint8)

    def step() -> None:
        segmenter(next(turns), out=out)

    step()
    yield session.duel(step, "a copy", copier(frames[0]), [Goal("≤", 8)], unit=COST)
    times = [seconds(step) for _ in range(10 if session.quick else 1000)]
    late, usual = np.percentile(times, [99, 50]).tolist()
    yield Row(late / usual, COST, (Goal("≤", 3),), "the median", (late, usual), job=", 99th percentile")


def _swaps(before: np.ndarray, after: np.ndarray, k: int) -> int:
    """Pairs of classes that each took most of the other's pixels."""
    moves = np.bincount((before * np.intp(k) + after).reshape(-1), minlength=k * k).reshape(k, k)
    took = 2 * moves > moves.sum(1, keepdims=True)
    return int(np.triu(took & took.T, 1).sum())


def _follow(name: str, fixed_camera: bool, session: Session) -> Iterator[Row]:
    assert session.data
    segmenter, errors, changes, swaps, last = sm.Segmenter(5), [], [], 0, []
    for frame in itertools.islice(video(session.data / "video" / name), 10 if session.quick else None):
        results = segmenter(frame), sm.segment(frame, 5)
        errors.append(tuple(squared_error(frame, result.labels, result.centers) for result in results))
        if last and fixed_camera:
            changes.append([np.mean(a.labels != b.labels) for a, b in zip(last, results, strict=True)])
            swaps += _swaps(last[0].labels, results[0].labels, 5)
        last = results
    excess, pair = max((100 * (ours / fresh - 1), (ours, fresh)) for ours, fresh in errors if ours or fresh)
    yield Row(excess, "% more error", (Goal("≤", 5),), FRESH, (), pair, f", worst of {len(errors)} frames")
    if fixed_camera:
        ours, fresh = np.mean(changes, axis=0).tolist()
        yield Row(ours / fresh, "× as many", (Goal("<", 1),), FRESH, job=", labels that change")
        yield Row(swaps, " swaps", (Goal("≤", 0),), job=", classes that trade pixels")


def _flat_memory(session: Session) -> Iterator[Row]:
    """One pointer kept for each frame would be 800 kB."""
    frames, segmenter = [frame[::8, ::8].copy() for frame in panning("64×64", 8)], sm.Segmenter(5)
    turns, count = itertools.cycle(frames), 100 if session.quick else 100_000
    for frame in itertools.islice(turns, 100):
        segmenter(frame)
    tracemalloc.start()
    try:
        for frame in itertools.islice(turns, count):
            segmenter(frame)
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    yield Row(held / 1e3, " kB gained", (Goal("<", 100),), job=f" over {count:,} small frames")


CASES = [
    Case("compat.cv2.kmeans, k=5, 512×512", _pixels),
    Case("compat.cv2.kmeans, k=32, 100,000 × 16", _points),
    Case("compat.skimage.threshold_multiotsu, 5 classes", _multi_otsu),
    Case("Segmenter, k=5, 1080p", _frame_time),
    Case("Segmenter, cuts", partial(_follow, "bikes.mp4", False), data=True),
    Case("Segmenter, fixed camera", partial(_follow, "bottle-detection.mp4", True), data=True),
    Case("Segmenter, memory", _flat_memory),
]
