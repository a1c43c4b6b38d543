"""Connected regions, and the majority vote."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from ..references import remembered
from ..regions import FELZENSZWALB, NUCLEI, felzenszwalb, humans, nuclei_dice, ours, score
from ..rows import CALLS, QUALITY, Goal, Reading, Row, duel, duels, figure
from ..settings import data
from ..workloads import colour
from ._common import bsds, each_photograph, growth

TITLE = "Regions"
PEER = "felzenszwalb"


def _their_covering(name: str, image: np.ndarray) -> float:
    """The peer has the setting with the best covering, which `python -m benchmarks.regions` searches for."""

    def compute() -> float:
        return score(felzenszwalb(image), humans(data("bsds"), name)).covering

    return remembered("felzenszwalb.json", name, str(FELZENSZWALB), compute)


@cache
def _agreement(every: int) -> dict[str, Reading]:
    scores = [
        (*score(ours(image), humans(data("bsds"), name)), _their_covering(name, image))
        for name, image in each_photograph(every=every)
    ]
    covering, _, variation, theirs = np.mean(scores, axis=0).tolist()
    note = f"of {len(scores)}"
    return {
        "covering": Reading(covering, theirs, note=note),
        "variation": Reading(variation, note=note),
        "lead": Reading(covering - theirs, note=note),
    }


def _mean(name: str, every: int = 1) -> Reading:
    return _agreement(every)[name]


def _gain_from_smoothing() -> float:
    before, after = nuclei_dice(data("science"), NUCLEI)
    return after - before


def _rows() -> Iterator[Row]:
    yield from duels("Regions, BSDS", bsds(10), ours, PEER, felzenszwalb, Goal("≥", 15))
    front = CALLS, "8 connected regions, 512×512"
    yield duel("Regions, 512×512", partial(colour, "512×512"), ours, PEER, felzenszwalb, front=front)
    for scene in ("flat", "noise"):
        yield duel(f"Regions, 512×512 {scene}", partial(colour, "512×512", scene), ours, PEER, felzenszwalb)
    job = "Regions and people, BSDS"
    yield figure(
        f"{job}, covering, mean", " covering", partial(_mean, "covering"), Goal("≥", 0.56), against=PEER
    )
    yield figure(
        f"{job}, lead, mean", " more covering", partial(_mean, "lead"), Goal("≥", 0.03), against=PEER
    )
    yield figure(f"{job}, VI, mean", " bits", partial(_mean, "variation"), Goal("≤", 1.85))
    options = {
        "against": PEER,
        "front": (QUALITY, "Regions against people's, 10 photographs"),
        "tolerance": 0,
    }
    yield figure(f"{job}, a sample", " covering", partial(_mean, "covering", 10), higher=True, **options)
    yield growth("regions", colour, ours)
    yield growth("regions of noise", partial(colour, scene="noise"), ours)
    job = f"smooth on noisy nuclei ({NUCLEI})"
    yield figure(job, " more Dice", _gain_from_smoothing, Goal(">", 0), against="no smoothing")


ROWS = list(_rows())
