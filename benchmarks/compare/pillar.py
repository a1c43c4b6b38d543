"""The Pillar paper's pipeline, and its seeding alone."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from PIL import Image
from scipy.spatial.distance import cdist

import segmeans as sm

from ..measure import working_bytes
from ..workloads import colour, segmenting
from .duels import on_bsds, on_image, summary, worst
from .resources import growth, masks
from .rows import COST, Case, Goal, Row, Session, aim

LIBRARY = "library pipeline"


_call = partial(segmenting, "pillar", k=5)


def _memory(session: Session) -> Iterator[Row]:
    """The labels count too: one byte a pixel."""
    for size in ("512×512", "1080p"):
        each = working_bytes(_call(size)) / colour(size)[..., 0].size + 1
        yield Row(each, " bytes a pixel", (Goal("<", 32),), job=f", {size}")


def pillar_features(image: np.ndarray) -> np.ndarray:
    """The points that `method="pillar"` clusters, for an 8-bit image."""
    features = sm.features.convert(sm.features.wiener(image), "hybrid", max_value=255)
    return sm.features.softmax(features.reshape(-1, 6))


def _against_random(session: Session) -> Iterator[Row]:
    """v_w in the hybrid space. `make papers` has the whole experiment."""
    scores = []
    for _, image in session.photographs("wang", every=5):
        points = pillar_features(image)
        within = partial(sm.metrics.variance_within, points)
        random = [within(sm.kmeans(points, 5, init="random", seed=seed).labels) for seed in range(10)]
        scores.append((within(sm.segment(image, 5, method="pillar").labels.reshape(-1)), np.mean(random)))
    ours, theirs = np.mean(scores, axis=0).tolist()
    excess, job = 100 * (ours / theirs - 1), f", mean of {len(scores)}"
    yield Row(excess, "% more v_w", (Goal("<", 0),), "random k-means", (), (ours, theirs), job)


def _seeding(session: Session, image: np.ndarray, goals: Iterable[Goal] = ()) -> Row:
    points = image.reshape(-1, 3).astype(np.float64)

    def passes() -> None:
        for seed in points[:5]:
            cdist(seed[None], points)

    return session.duel(
        partial(sm.pillar, points, 5), "a cdist pass a seed", passes, goals, unit=COST, budget=0
    )


def _seeding_photographs(session: Session) -> Iterator[Row]:
    enlarged = (
        np.asarray(Image.fromarray(image).resize((1000, 1000), Image.Resampling.BICUBIC))
        for _, image in session.photographs(every=10)
    )
    rows = [_seeding(session, image) for image in enlarged]
    yield summary(rows)
    yield worst(rows, [Goal("<", 10)])


def _seeding_noise(session: Session) -> Iterator[Row]:
    yield _seeding(session, colour("1080p", "noise").reshape(-1, 3)[:1_000_000], [Goal("<", 100)])


CASES = [
    *(
        on_image(
            f"Pillar, k=5, {size}",
            partial(colour, size),
            5,
            "pillar",
            {LIBRARY: [Goal("≥", 30), aim("≥", 70)]},
        )
        for size in ("512×512", "1080p")
    ),
    on_bsds("Pillar, k=5", np.asarray, 5, "pillar", {LIBRARY: []}, every=10),
    *(
        on_image(
            f"Pillar, k=5, 512×512 {scene}", partial(colour, "512×512", scene), 5, "pillar", {LIBRARY: []}
        )
        for scene in ("flat", "noise")
    ),
    Case("Pillar, k=5, v_w on SIMPLIcity", _against_random, data=True),
    Case("Growth to 4K: Pillar, k=5", partial(growth, _call)),
    Case("Mask at 1080p: Pillar, k=5", partial(masks, _call)),
    Case("Memory: Pillar, k=5", _memory),
    Case("sm.pillar, a million points, k=5, BSDS", _seeding_photographs, data=True),
    Case("sm.pillar, a million points, k=5, noise", _seeding_noise),
]
