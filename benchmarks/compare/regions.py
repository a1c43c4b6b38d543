"""Connected regions, and the majority vote."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import segmeans as sm

from ..measure import Call
from ..peers import PEERS
from ..regions import NUCLEI, humans, nuclei_dice, score
from ..workloads import colour
from .duels import summary, worst
from .resources import growth
from .rows import Case, Goal, Row, Session

PEER = "felzenszwalb"


def _call(scene: str, size: str) -> Call:
    return partial(sm.regions, colour(size, scene))


def _speed(session: Session, image: np.ndarray, *goals: Goal) -> Row:
    return session.duel(
        partial(sm.regions, image), PEER, partial(PEERS[PEER].call, image, 8), goals, budget=0
    )


def _speed_on_bsds(session: Session) -> Iterator[Row]:
    rows = [_speed(session, image) for _, image in session.photographs(every=10)]
    yield summary(rows, [Goal("≥", 15)])
    yield worst(rows)


def _speed_on(scene: str, session: Session) -> Iterator[Row]:
    yield _speed(session, colour("512×512", scene))


def _agreement(session: Session) -> Iterator[Row]:
    """The peer has the setting with the best covering, which `python -m benchmarks.regions` searches for."""
    scores = []
    for name, image in session.photographs():
        drawn = humans(session.data / "bsds", name)
        scores.append(
            [score(labels, drawn) for labels in (sm.regions(image).labels, PEERS[PEER].call(image, 8))]
        )
    (covering, _, variation), (theirs, _, _) = np.mean(scores, axis=0).tolist()
    job = f", mean of {len(scores)}"
    yield Row(covering, " covering", (Goal("≥", 0.56),), "people", job=job)
    yield Row(variation, " bits of VI", (Goal("≤", 1.85),), "people", job=job)
    yield Row(covering - theirs, " more covering", (Goal("≥", 0.03),), PEER, job=job)


def _smoothing(session: Session) -> Iterator[Row]:
    for name in NUCLEI:
        before, after = nuclei_dice(session.data / "science", name)
        yield Row(after - before, " more Dice", (Goal(">", 0),), "no smoothing", job=f" ({name})")


CASES = [
    Case("Regions, speed, BSDS", _speed_on_bsds, data=True),
    *(Case(f"Regions, speed, 512×512 {scene}", partial(_speed_on, scene)) for scene in ("flat", "noise")),
    Case("Regions, agreement, BSDS", _agreement, data=True),
    Case("Growth to 4K: regions", partial(growth, partial(_call, "astronaut"))),
    Case("Growth to 4K: regions of noise", partial(growth, partial(_call, "noise"))),
    Case("smooth on noisy nuclei", _smoothing, data=True),
]
