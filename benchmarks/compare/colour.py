"""The default method for colour."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..references import bsds_errors, excess
from ..workloads import colour
from .duels import COPY, on_bsds, on_image
from .rows import Case, Goal, Row, Session, aim

OPENCV = "OpenCV k-means"


def _above_best_of_ten(k: int, mean: list[Goal], worst: list[Goal], session: Session) -> Iterator[Row]:
    errors = bsds_errors(session.photographs(), k)
    above, count = excess(errors), len(errors)
    for job, figure, goals, pair in (
        (f", mean of {count}", above.mean(), mean, errors.mean(0)),
        (f", worst of {count}", above.max(), worst, errors[above.argmax()]),
    ):
        yield Row(float(figure), "% more error", tuple(goals), "best of ten", (), tuple(pair.tolist()), job)


def _cases() -> Iterator[Case]:
    small, full = partial(colour, "512×512"), partial(colour, "1080p")
    peers = {OPENCV: [Goal("≥", 150)], "faiss": [Goal("≥", 10)]}
    yield on_image("Colour, k=5, 512×512", small, 5, "kmeans", peers, rounds=9)
    peers = {OPENCV: [Goal("≥", 150), aim("≥", 600)], "faiss": [Goal("≥", 25)], COPY: [aim("≤", 5)]}
    yield on_image("Colour, k=5, 1080p", full, 5, "kmeans", peers, rounds=5)
    for k in (16, 256):
        peers = {"Pillow octree": [aim(">", 1)], "faiss": [Goal("<", 1, aim=True, on_error=True)]}
        yield on_image(f"Colour, k={k}, 1080p", full, k, "kmeans", peers)
    yield on_bsds("Colour, k=5", np.asarray, 5, "kmeans", {OPENCV: [Goal("≥", 60)], "faiss": []})
    for scene in ("flat", "noise"):
        load = partial(colour, "512×512", scene)
        yield on_image(f"Colour, k=5, 512×512 {scene}", load, 5, "kmeans", {OPENCV: [], "faiss": []})
    for k in (2, 5, 8, 16):
        goals = ([Goal("≤", 0.3)], [Goal("≤", 3)]) if k < 16 else ([Goal("≤", 1)], [])
        yield Case(f"Error, k={k}, BSDS", partial(_above_best_of_ten, k, *goals), data=True)


CASES = list(_cases())
