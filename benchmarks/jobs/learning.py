"""Learning from strokes, against the usual random forest."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

import segmeans as sm

from ..masks import dice
from ..measure import working_bytes
from ..rows import CALLS, Goal, Reading, Row, aim, duel, figure
from ..settings import quick
from ..strokes import THINGS, central, forest_dice, forest_labels, grow_forest, lesson, strokes
from ..workloads import colour, luma

TITLE = "Learning from marks"
FOREST = "the forest"
# The design and its constants were chosen on the first half alone.
CHOSEN_ON = "crackforest", "emps", "u2os", "wbc", "handwriting"
OTHERS = "cwfid", "monuseg", "usiigaci", "worms", "print"
_SEEDS = 0, 1  # Each picks other images and strokes.


@cache
def _dice(name: str, seed: int) -> float:
    images, marks, tests = lesson(name, seed)
    model = sm.learn(images, marks)
    return float(np.mean([dice(model.segment(image).labels == THINGS, truth) for image, truth in tests]))


def _scores(names: tuple[str, ...]) -> Reading:
    trials = [(name, seed) for name in names for seed in _SEEDS][: 1 if quick() else None]
    return Reading(*np.mean([(_dice(*trial), forest_dice(*trial)) for trial in trials], axis=0).tolist())


def _lead() -> float:
    ours, theirs, *_ = _scores(CHOSEN_ON + OTHERS)
    return ours - theirs


@cache
def marked() -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Three 512² colour images, with strokes on their bright and dark parts."""
    photograph, random = colour("1080p"), np.random.default_rng(0)
    images = [central(photograph[:, left : left + 640]) for left in (0, 640, 1280)]
    return images, [strokes(luma(image) > 150, random) for image in images]


def _taught() -> tuple[np.ndarray, Any, Any]:
    return colour("1080p"), sm.learn(*marked()), grow_forest(*marked())


def _megabytes() -> float:
    return working_bytes(partial(sm.learn(*marked()).segment, colour("4K"))) / 1e6


def _rows() -> Iterator[Row]:
    groups = {name: (name,) for name in CHOSEN_ON + OTHERS}
    groups |= {"the half that chose the design": CHOSEN_ON, "the other half": OTHERS}
    for title, names in groups.items():
        yield figure(f"Strokes, {title}", " Dice", partial(_scores, names), against=FOREST, higher=True)
    yield figure("Strokes, lead over the forest in all", " Dice", _lead, Goal(">", 0), aim("≥", 0.08))
    job = "Label with a learned model, 1080p colour"
    yield duel(
        job,
        _taught,
        lambda given: given[1].segment(given[0]),
        FOREST,
        lambda given: forest_labels(given[2], given[0]),
        Goal("≥", 200),
        aim("≥", 700),
        rounds=1,
        front=(CALLS, job),
        readme=job,
    )
    yield duel(
        "Learn from three 512² colour images",
        marked,
        lambda given: sm.learn(*given),
        FOREST,
        lambda given: grow_forest(*given),
        Goal(">", 1),
        aim("≥", 5),
    )
    yield figure("Memory: a learned model on 4K colour", " MB", _megabytes, Goal("≤", 64), aim("≤", 16))


ROWS = list(_rows())
