"""A few small things on a dish, a sheet or a belt, which stands out more than they do."""

import cv2
import numpy as np

from .. import looks, shapes
from ..chance import SIDE, Chance, X, Y, blur
from .scene import Scene

_LEAST_STAGE = 0.25  # The share of the picture that a stage covers.


def _beyond_stage(chance: Chance) -> np.ndarray:
    """How far each pixel lies beyond the edge of a stage, of which all or a part is in view."""
    kind = chance.pick({"dish": 4, "sheet": 4, "belt": 2})
    if kind == "belt":
        return np.abs(chance.across() - chance.between(-60, 60)) - chance.between(55, 170)
    if kind == "dish":
        radius = chance.scale(95, 450)
        y, x = SIDE / 2 + chance.direction() * max(radius - chance.between(20, 170), 0)
        return np.hypot(Y - y, X - x) - radius
    top, bottom, left, right = (chance.scale(6, 140) if chance.of(0.7) else -SIDE for _ in range(4))
    turn = chance.pick([0, 0, chance.between(-0.15, 0.15)])
    y, x = Y + turn * (X - SIDE / 2), X - turn * (Y - SIDE / 2)
    return np.maximum.reduce([top - y, y + bottom - SIDE, left - x, x + right - SIDE])


def _words(chance: Chance) -> np.ndarray:
    """One line of print, which may be short."""
    line, size = np.zeros((SIDE, SIDE), np.uint8), chance.scale(0.4, 1.2)
    text = "".join(chance.rng.choice(shapes.LETTERS, chance.count(4, 40)))
    place = int(chance.between(-20, 220)), int(chance.between(20, SIDE - 5))
    cv2.putText(line, text, place, chance.pick([0, 2, 3]), size, 255, chance.count(1, 2))
    return line / np.float32(255)


def _spots(chance: Chance) -> np.ndarray:
    radius = chance.scale(3.5, 18)
    cover = chance.scale(1, 16) * np.pi * radius**2 / SIDE**2
    return looks.each(chance, shapes.blobs(chance, radius, min(cover, 0.06)), chance.between(0, 0.2))


def stage(chance: Chance) -> Scene:
    """The stage is smooth, and the things on it are far smaller than it is."""
    while True:
        beyond, things = _beyond_stage(chance), chance.pick([_words, _spots])(chance)
        _, pieces = cv2.connectedComponents((things > 0).astype(np.uint8))
        things[np.isin(pieces, pieces[beyond > -5])] = 0
        if _LEAST_STAGE < (beyond < 0).mean() < 1 and np.count_nonzero(things > 0.5) > 30:
            break
    light = things + chance.pick([0, chance.scale(0.003, 0.04)]) * looks.ground(chance, weave=0)
    light[beyond > 0] = chance.sign() * chance.scale(0.5, 2.5)
    if chance.of(0.3):
        light[(beyond > 0) & (beyond < chance.scale(2, 14))] = chance.sign() * chance.scale(0.6, 2.8)
    return Scene(blur(light, chance.scale(0.2, 1.5)), things > 0.5, noise=0.1, mishaps=0.25)
