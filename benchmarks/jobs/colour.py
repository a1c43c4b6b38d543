"""The default method for colour."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

import segmeans as sm

from ..measure import copy, squared_error
from ..peers import PEERS
from ..references import bsds_errors, excess
from ..rows import CALLS, COPY, COST, QUALITY, Goal, Reading, Row, aim, duel, duels, figure
from ..workloads import colour, enlarged, mask
from ._common import bsds, each_photograph, labelling, over, versus, versus_each

TITLE = "Colour"
OPENCV, OCTREE, PLAIN = "OpenCV k-means", "Pillow octree", "plain RGB"

_small, _full = partial(colour, "512×512"), partial(colour, "1080p")
_five = labelling(5)


def _with_alpha() -> np.ndarray:
    return np.dstack([_full(), mask("1080p") * np.uint8(255)])


def _error(k: int) -> Reading:
    image = _small()
    return Reading(*(squared_error(image, x) for x in (labelling(k)(image), PEERS["faiss"].call(image, k))))


@cache
def _bsds_errors(k: int) -> np.ndarray:
    return bsds_errors(each_photograph(), k)


def _above_best_of_ten(k: int, worst: bool) -> Reading:
    errors = _bsds_errors(k)
    above = excess(errors)
    found, pair = (above.max(), errors[above.argmax()]) if worst else (above.mean(), errors.mean(0))
    return Reading(float(found), errors=tuple(pair.tolist()), note=f"of {len(errors)}")


def _against_peers() -> Iterator[Row]:
    job = "Colour, k=5, 512×512"
    yield versus(job, _small, 5, "kmeans", OPENCV, Goal("≥", 150), rounds=9)
    yield versus(job, _small, 5, "kmeans", "faiss", Goal("≥", 10), aim("≥", 20), rounds=9)
    job, readme, front = "Colour, k=5, 1080p", "Colour, k=5", (CALLS, "Colour, 5 classes, 1080p")
    yield versus(job, _full, 5, "kmeans", OPENCV, Goal("≥", 150), aim("≥", 600), rounds=5, readme=readme)
    yield versus(job, _full, 5, "kmeans", "faiss", Goal("≥", 25), rounds=5, readme=readme, front=front)
    copies = COPY, copy, Goal("≤", 4.5), aim("≤", 3)
    yield duel(job, _full, _five, *copies, unit=COST)
    yield from duels(f"{job}, BSDS", bsds(10, enlarged), _five, *copies, unit=COST)
    for k, goals in ((16, [aim(">", 1)]), (256, [Goal("≥", 1), aim("≥", 1.5)])):
        job = f"Colour, k={k}, 1080p"
        front = (CALLS, "Colour, 16 classes, 1080p") if k == 16 else None
        yield versus(job, _full, k, "kmeans", OCTREE, *goals, readme=f"Colour, k={k}", front=front)
        yield versus(job, _full, k, "kmeans", "faiss", Goal("<", 1, aim=True, on_error=True))
    yield from versus_each("Colour, k=5, BSDS", bsds(4), 5, "kmeans", OPENCV, Goal("≥", 60))
    yield from versus_each("Colour, k=5, BSDS", bsds(), 5, "kmeans", "faiss")
    for scene in ("flat", "noise"):
        for peer in (OPENCV, "faiss"):
            yield versus(f"Colour, k=5, 512×512 {scene}", partial(_small, scene), 5, "kmeans", peer)


def _options() -> Iterator[Row]:
    job, slight, heavy = "Colour, k=5, 1080p", (Goal("≤", 1.5), aim("≤", 1.2)), (Goal("≤", 4), aim("≤", 2.5))
    yield over(f"{job}, alpha", _with_alpha, PLAIN, _full, _five, *slight)
    yield duel(f"{job}, nodata", _full, labelling(5, nodata=0), PLAIN, _five, *slight, unit=COST)
    yield over(f"{job}, float32", partial(_full, dtype="float32"), PLAIN, _full, _five, *heavy)

    def in_lab(image: np.ndarray) -> np.ndarray:
        return sm.segment(image, 5, method=sm.methods.KMeans(space="lab")).labels

    yield duel(f"{job}, Lab", _full, in_lab, PLAIN, _five, *heavy, unit=COST)


def _within() -> Row:
    @cache
    def model(within: float | None) -> "sm.Model":
        return sm.Model.from_centers(sm.segment(_full(), 5).centers, within=within)

    sides = (lambda image: model(40).segment(image)), "no limit", (lambda image: model(None).segment(image))
    return duel("Five given colours, 1080p, within=40", _full, *sides, Goal("≤", 1.2), unit=COST)


def _errors() -> Iterator[Row]:
    for k in (5, 16):
        options = {"against": "faiss", "front": (QUALITY, f"Error of {k} colours, 512×512"), "tolerance": 0}
        yield figure(f"Error, colour, k={k}", " squared levels", partial(_error, k), **options)
    for k in (2, 5, 8, 16):
        mean, worst = ([Goal("≤", 0.3)], [Goal("≤", 3)]) if k < 16 else ([Goal("≤", 1)], [])
        for name, goals in (("mean", mean), ("worst", worst)):
            measure = partial(_above_best_of_ten, k, name == "worst")
            yield figure(
                f"Error, k={k}, BSDS, {name}", "% more error", measure, *goals, against="best of ten"
            )


ROWS = [*_against_peers(), *_options(), _within(), *_errors()]
