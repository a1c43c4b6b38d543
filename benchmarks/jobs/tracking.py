"""Following things in video: finding one colour, and `Tracker`."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

import segmeans as sm

from ..rows import CALLS, Goal, Row, aim, duel
from ..workloads import colour

TITLE = "Following things"


def _red_balls() -> np.ndarray:
    """A 1080p photograph, mostly blue and grey, with twelve red balls in more and less light."""
    frame, rng = colour("1080p")[..., ::-1].copy(), np.random.default_rng(0)
    ball = np.hypot(*np.ogrid[-30:30, -30:30]) < 30
    for light in np.linspace(0.4, 1.2, 12):
        top, left = rng.integers(np.subtract(frame.shape[:2], 60))
        paint = rng.normal(light * np.array([200, 16, 46]), 2, (ball.sum(), 3))
        frame[top : top + 60, left : left + 60][ball] = paint.clip(0, 255)
    return frame


@cache
def _red() -> Any:
    return sm.Model.from_centers(["#c8102e"], space="chroma", within=0.1)


def _boxes(frame: np.ndarray) -> np.ndarray:
    return _red().segment(frame).objects(0, min_area=50).boxes


def _opencv_boxes(frame: np.ndarray) -> Any:
    """This red lies to one side of hue 0, so it needs only one range."""
    import cv2

    mask = cv2.inRange(cv2.cvtColor(frame, cv2.COLOR_RGB2HSV), (168, 190, 40), (179, 255, 255))
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [cv2.boundingRect(contour) for contour in contours if cv2.contourArea(contour) >= 50]


def _rows() -> Iterator[Row]:
    job, goals = "One colour to boxes, 1080p", (Goal("≥", 2), aim("≥", 4))
    yield duel(
        job, _red_balls, _boxes, "OpenCV inRange", _opencv_boxes, *goals, front=(CALLS, job), readme=job
    )


ROWS = list(_rows())
