"""One channel: 8-bit, 16-bit and float."""

from collections.abc import Iterator
from functools import cache, partial

import ckwrap
import cv2
import numpy as np
from skimage import color

import segmeans as sm

from ..measure import copy, squared_error, working_bytes
from ..peers import PEERS
from ..rows import CALLS, COPY, COST, NO_WORSE, QUALITY, Goal, Reading, Row, aim, duel, figure, timing
from ..workloads import colour, every_level, grey, luma
from ._common import bsds, labelling, over, versus, versus_each

TITLE = "Grey"
OTSU, COMPOSITION, SKIMAGE = "OpenCV Otsu", "best composition", "scikit-image Otsu"

_small, _full = partial(grey, "512×512"), partial(grey, "1080p")
_deep, _real = partial(_full, dtype="uint16"), partial(_full, dtype="float32")
_otsu = partial(PEERS[OTSU].call, k=2)


def _real_luma(image: np.ndarray) -> np.ndarray:
    return color.rgb2gray(image).astype(np.float32)


def _enlarged_luma(image: np.ndarray) -> np.ndarray:
    return cv2.resize(_real_luma(image), (1920, 1080), interpolation=cv2.INTER_CUBIC)


def _small_frame(image: np.ndarray) -> np.ndarray:
    return luma(image[:240, :320])


def _on_two_threads() -> np.ndarray:
    sm.set_threads(2)  # The caller restores the number of threads after each row.
    return grey("4K")


@cache
def _every_level() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An image for us, and its levels and counts for ckwrap, which is timed without making the histogram."""
    image = every_level("1080p")
    return image, np.arange(65536.0), np.bincount(image.reshape(-1)).astype(np.float64)


def _with_outlier() -> np.ndarray:
    image = _real().copy()
    image[540, 960] = -9999
    return image


def _error() -> Reading:
    image = _small()
    return Reading(
        *(squared_error(image, x) for x in (labelling(5)(image), PEERS[COMPOSITION].call(image, 5)))
    )


def _bytes() -> Iterator[Row]:
    yield versus("EAM, k=2, 512×512", _small, 2, "eam", OTSU, Goal("≥", 4), aim("≥", 6))
    yield duel("EAM, k=2, 512×512", _small, labelling(2, "eam"), COPY, copy, unit=COST)
    shown = {"front": (CALLS, "Grey by EAM, 2 classes, 1080p"), "readme": 'Grey, k=2, `"eam"`'}
    yield versus("EAM, k=2, 1080p", _full, 2, "eam", OTSU, Goal("≥", 8), aim("≥", 11), **shown)
    yield duel("EAM, k=2, 1080p", _full, labelling(2, "eam"), COPY, copy, aim("≤", 2), unit=COST)
    for k, peer, goals in ((2, OTSU, (Goal("≥", 1), aim("≥", 1.4))), (5, COMPOSITION, (Goal("≥", 1.7),))):
        yield versus(f"Optimal, k={k}, 512×512", _small, k, "optimal", peer, *goals)
        shown = {"front": (CALLS, f"Grey, {k} classes, 1080p"), "readme": f"Grey, k={k}"}
        yield versus(f"Optimal, k={k}, 1080p", _full, k, "optimal", peer, *goals, **shown)
    job, goals = "Optimal, k=2, 320×240", (Goal("≥", 1), aim("≥", 1.5))
    front = CALLS, "Grey, 2 classes, 320×240"
    yield versus(job, partial(grey, "320×240"), 2, "optimal", OTSU, *goals, front=front)
    yield from versus_each(f"{job}, BSDS", bsds(4, _small_frame), 2, "optimal", OTSU)
    yield timing(
        "Optimal, k=2, one row of 16 pixels",
        lambda: np.arange(16, dtype=np.uint8)[None],
        labelling(2),
        front=(CALLS, "The fixed cost of a call"),
    )
    peer = "scikit-image multi-Otsu"
    yield versus("Optimal, k=5, 512×512, exactness", _small, 5, "optimal", peer, NO_WORSE, rounds=1)
    front = QUALITY, "Error of 5 grey classes, 512×512"
    yield figure("Error, grey, k=5", " squared levels", _error, against=COMPOSITION, front=front, tolerance=0)
    job = "Optimal, k=2, 4K, our two threads against one"
    yield versus(job, _on_two_threads, 2, "optimal", OTSU, Goal("≥", 1.5))
    yield versus(
        "Optimal, k=2, 64×64", partial(grey, "64×64"), 2, "optimal", SKIMAGE, aim("<", 0.5), unit=COST
    )
    rgb, goals = partial(colour, "1080p"), (Goal("≤", 2), aim("≤", 1.5))
    yield over("Optimal, k=2, 1080p RGB", rgb, "a grey image", _full, labelling(2, "optimal"), *goals)
    for name, k, method, peer in (
        ("EAM, k=2", 2, "eam", OTSU),
        ("Optimal, k=2", 2, "optimal", OTSU),
        ("Optimal, k=5", 5, "optimal", COMPOSITION),
    ):
        yield from versus_each(f"{name}, BSDS", bsds(prepare=luma), k, method, peer)
        for scene in ("flat", "noise"):
            yield versus(f"{name}, 1080p {scene}", partial(_full, scene), k, method, peer)


def _deeper() -> Iterator[Row]:
    yield versus("uint16, k=2, 1080p", _deep, 2, "optimal", OTSU, Goal("≥", 1.1), aim("≥", 1.5))
    yield duel("uint16, k=5, 1080p", _deep, labelling(5), f"{OTSU} (k=2)", _otsu, Goal("≤", 2), unit=COST)
    yield duel(
        "uint16, all 65,536 levels, k=8, 1080p",
        _every_level,
        lambda given: sm.segment(given[0], 8).labels,
        "ckwrap on its histogram",
        lambda given: ckwrap.ckmeans(given[1], 8, given[2]).labels,
        Goal(">", 1),
        error=lambda given, labels: squared_error(given[0], labels if labels.ndim == 2 else labels[given[0]]),
    )
    goals = Goal("≥", 3), NO_WORSE
    job, readme = "float32, k=2, 1080p", "Grey float32, k=2"
    yield versus(job, _real, 2, "optimal", SKIMAGE, *goals, aim("≥", 5), readme=readme)
    yield from versus_each(f"{job}, BSDS", bsds(10, _enlarged_luma), 2, "optimal", SKIMAGE, *goals)
    yield from versus_each("float32, k=2, BSDS", bsds(1, _real_luma), 2, "optimal", SKIMAGE, NO_WORSE)
    job += ", one pixel of −9999"
    yield over(job, _with_outlier, "none", _real, labelling(2), Goal("≤", 3), aim("≤", 1.5))
    yield figure(
        job, " MB", lambda: working_bytes(partial(labelling(2), _with_outlier())) / 1e6, Goal("≤", 16)
    )


ROWS = [*_bytes(), *_deeper()]
