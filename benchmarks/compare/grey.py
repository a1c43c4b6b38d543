"""One channel: 8-bit, 16-bit and float."""

from collections.abc import Iterator
from functools import partial

import ckwrap
import cv2
import numpy as np
from skimage import color

import segmeans as sm

from ..measure import squared_error, threads
from ..peers import PEERS
from ..workloads import every_level, grey, luma
from .duels import COPY, on_bsds, on_image, versus
from .rows import COST, NO_WORSE, Case, Goal, Row, Session, aim

OTSU, COMPOSITION, SKIMAGE = "OpenCV Otsu", "best composition", "scikit-image Otsu"


def _real_luma(image: np.ndarray) -> np.ndarray:
    return color.rgb2gray(image).astype(np.float32)


def _enlarged_luma(image: np.ndarray) -> np.ndarray:
    return cv2.resize(_real_luma(image), (1920, 1080), interpolation=cv2.INTER_CUBIC)


def _two_threads(session: Session) -> Iterator[Row]:
    with threads(1):
        sm.set_threads(2)
        yield versus(session, grey("4K"), 2, "optimal", OTSU, [Goal("≥", 1.5)])


def _never_worse_than_multi_otsu(session: Session) -> Iterator[Row]:
    peer = "scikit-image multi-Otsu"
    yield versus(session, grey("512×512"), 5, "optimal", peer, [NO_WORSE], rounds=1)


def _five_deep_classes(session: Session) -> Iterator[Row]:
    image = grey("1080p", dtype="uint16")
    otsu = partial(PEERS[OTSU].call, image, 2)
    yield session.duel(partial(sm.segment, image, 5), f"{OTSU} (k=2)", otsu, [Goal("≤", 2)], unit=COST)


def _every_level(session: Session) -> Iterator[Row]:
    """The whole of our call, against ckwrap's solving alone."""
    image = every_level("1080p")
    levels, counts = np.arange(65536.0), np.bincount(image.reshape(-1)).astype(np.float64)
    yield session.duel(
        lambda: sm.segment(image, 8).labels,
        "ckwrap on its histogram",
        lambda: ckwrap.ckmeans(levels, 8, counts).labels,
        [Goal(">", 1)],
        error=lambda labels: squared_error(image, labels if labels.ndim == 2 else labels[image]),
    )


def _cases() -> Iterator[Case]:
    for size in ("512×512", "1080p"):
        load, full = partial(grey, size), size == "1080p"
        eam = {OTSU: [Goal("≥", 4), *[aim("≥", 8)] * full], COPY: [aim("≤", 2)] * full}
        yield on_image(f"EAM, k=2, {size}", load, 2, "eam", eam)
        yield on_image(f"Optimal, k=2, {size}", load, 2, "optimal", {OTSU: [Goal("≥", 1), aim("≥", 1.4)]})
        yield on_image(f"Optimal, k=5, {size}", load, 5, "optimal", {COMPOSITION: [Goal("≥", 1.7)]})
    yield Case("Optimal, k=5, 512×512, exactness", _never_worse_than_multi_otsu)
    yield Case("Optimal, k=2, 4K, our two threads against one", _two_threads)
    tile = partial(grey, "64×64")
    yield on_image("Optimal, k=2, 64×64", tile, 2, "optimal", {SKIMAGE: [aim("<", 0.5)]}, unit=COST)
    for name, k, method, peer in (
        ("EAM, k=2", 2, "eam", OTSU),
        ("Optimal, k=2", 2, "optimal", OTSU),
        ("Optimal, k=5", 5, "optimal", COMPOSITION),
    ):
        yield on_bsds(name, luma, k, method, {peer: []})
        for scene in ("flat", "noise"):
            yield on_image(f"{name}, 1080p {scene}", partial(grey, "1080p", scene), k, method, {peer: []})
    deep, real = (partial(grey, "1080p", dtype=dtype) for dtype in ("uint16", "float32"))
    yield on_image("uint16, k=2, 1080p", deep, 2, "optimal", {OTSU: [Goal("≥", 1)]})
    yield Case("uint16, k=5, 1080p", _five_deep_classes)
    yield Case("uint16, all 65,536 levels, k=8, 1080p", _every_level)
    yield on_image(
        "float32, k=2, 1080p", real, 2, "optimal", {SKIMAGE: [Goal("≥", 3), NO_WORSE, aim("≥", 5)]}
    )
    yield on_bsds("float32, k=2, own size", _real_luma, 2, "optimal", {SKIMAGE: [NO_WORSE]})
    goals = {SKIMAGE: [Goal("≥", 3), NO_WORSE]}
    yield on_bsds("float32, k=2, 1080p", _enlarged_luma, 2, "optimal", goals, every=10)


CASES = list(_cases())
