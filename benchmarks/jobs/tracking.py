"""Following things in video: finding one colour, and `Tracker`."""

import itertools
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

import segmeans as sm

from ..discs import MOTIONS, film, links_kept
from ..measure import memory_gained, race
from ..rows import CALLS, COST, Goal, Reading, Row, aim, duel, figure
from ..settings import quick
from ..workloads import colour

TITLE = "Following things"


def red_balls(size: str = "1080p") -> np.ndarray:
    """A photograph, mostly blue and grey, with twelve red balls in more and less light."""
    frame, rng = colour(size)[..., ::-1].copy(), np.random.default_rng(0)
    ball = np.hypot(*np.ogrid[-30:30, -30:30]) < 30
    for light in np.linspace(0.4, 1.2, 12):
        top, left = rng.integers(np.subtract(frame.shape[:2], 60))
        paint = rng.normal(light * np.array([200, 16, 46]), 2, (ball.sum(), 3))
        frame[top : top + 60, left : left + 60][ball] = paint.clip(0, 255)
    return frame


@cache
def _red() -> Any:
    return sm.Model.from_centers(["#c8102e"], space="chroma", within=0.1)


def boxes(frame: np.ndarray) -> np.ndarray:
    return _red().segment(frame).objects(0, min_area=50).boxes


def opencv_boxes(frame: np.ndarray) -> Any:
    """This red lies to one side of hue 0, so it needs only one range."""
    import cv2

    mask = cv2.inRange(cv2.cvtColor(frame, cv2.COLOR_RGB2HSV), (168, 190, 40), (179, 255, 255))
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [cv2.boundingRect(contour) for contour in contours if cv2.contourArea(contour) >= 50]


def _found(mask: np.ndarray) -> Any:
    """Measures wait until they are asked for, and the tracker would ask for these."""
    found = sm.objects(mask)
    assert len(found.centroids) == found.n
    return found


def _tracking(count: int) -> Callable[[], object]:
    """A call that tracks the next frame of so many crossing discs. The film plays forwards, then back."""
    frames = [_found(mask) for mask in film(count, 12, **MOTIONS["crossing"]).masks()]
    turns, tracker = itertools.cycle(frames + frames[-2:0:-1]), sm.Tracker()
    for _ in range(4):
        tracker(next(turns))
    return lambda: tracker(next(turns))


def _mask_and_tracking() -> tuple[np.ndarray, Callable[[], object]]:
    return next(film(200, 1, **MOTIONS["crossing"]).masks()), _tracking(200)


def _growth() -> Reading:
    """The few objects get a hundred frames a turn. One alone would find its caches cold, and flatter us."""
    many, few = _tracking(1000 if quick() else 20_000), _tracking(200)
    large, hundred_small = race(many, lambda: [few() for _ in range(100)], rounds=22)
    return Reading(100 * large / hundred_small, seconds=(large, hundred_small / 100))


@cache
def _links_kept(motion: str) -> tuple[float, float]:
    discs, tracker = film(200, 20 if quick() else 300, 1, **MOTIONS[motion]), sm.Tracker()
    return links_kept(discs, (tracker(sm.objects(mask)).labels for mask in discs.masks()))


def _percent_kept(motion: str, kind: int) -> float:
    return 100 * _links_kept(motion)[kind]


def _flat_memory() -> Reading:
    """Specks come and go at random, so tracks start and end in most frames."""
    frames = [sm.objects(mask) for mask in np.random.default_rng(0).random((50, 64, 64)) < 0.003]
    turns, tracker, count = itertools.cycle(frames), sm.Tracker(), 100 if quick() else 100_000
    held = memory_gained(lambda: tracker(next(turns)), count)
    return Reading(held / 1e3, note=f"over {count:,} frames")


def _rows() -> Iterator[Row]:
    job, goals = "One colour to boxes, 1080p", (Goal("≥", 2), aim("≥", 4))
    yield duel(job, red_balls, boxes, "OpenCV inRange", opencv_boxes, *goals, front=(CALLS, job), readme=job)
    job = "Tracker, 200 objects at 1080p"
    sides = (lambda given: given[1]()), "finding them", (lambda given: _found(given[0]))
    yield duel(job, _mask_and_tracking, *sides, Goal("≤", 0.5), unit=COST, front=(CALLS, job))
    yield figure("Tracker, 20,000 objects", COST, _growth, Goal("≤", 150), against="200 objects")
    for motion in MOTIONS:
        job = f"Tracker, {motion} discs"
        yield figure(
            f"{job}, from frame to frame", "% kept", partial(_percent_kept, motion, 0), Goal("≥", 99)
        )
        yield figure(f"{job}, after being joined", "% kept", partial(_percent_kept, motion, 1), higher=True)
    yield figure("Tracker, memory", " kB gained", _flat_memory, Goal("<", 30))


ROWS = list(_rows())
