"""Scenes that the last round of training adds: so plain that every pixel should be right."""

from collections.abc import Callable

import numpy as np

from . import hard_scenes, looks, wide_scenes
from .chance import SIDE, Chance, X, Y, blur
from .scenes import LEFT_OUT, Scene


def lone_ring(chance: Chance) -> Scene:
    """A washer, whose hole is not a thing on a darker ground."""
    outer = chance.between(40, 150)
    y, x = chance.rng.normal(SIDE / 2, 10, 2)
    radii = np.hypot(Y - y, X - x)
    inside = (radii < outer) & (radii > outer * chance.between(0.3, 0.9))
    return Scene(blur(inside, chance.pick([0, 1, 2])), inside, noise=0.15, mishaps=0.2)


def bar(chance: Chance) -> Scene:
    """A bar across the picture. Unlike a seam of padding, it is as noisy as the ground."""
    inside = np.abs(Y - chance.between(90, 230) + chance.pick([0, 0, 0.1]) * X) < chance.between(12, 45)
    return Scene(inside + chance.scale(0.01, 0.08) * chance.field(1), inside, noise=0, mishaps=0)


def corner(chance: Chance) -> Scene:
    """A drawn rectangle in a corner, whose edge may be half as bright."""
    height, width = chance.rng.integers(30, 130, 2)
    light = np.zeros((SIDE, SIDE), np.float32)
    light[: height + 1, : width + 1] = chance.pick([0.3, 0.5, 0.6, 1])
    light[:height, :width] = 1
    return Scene(light, light >= 0.5, noise=chance.pick([0, 0, 0.05]), mishaps=0)


def line_scan(chance: Chance) -> Scene:
    """One row of pixels with marks on it."""
    width = chance.count(2, 14)
    inside = (X + chance.count(1, 50)) % int(width * chance.scale(3, 20)) < width
    light = inside + chance.between(-2, 2) * X / SIDE
    return Scene(light, np.where(Y > 0, LEFT_OUT, inside), noise=0.1, mishaps=0.2)


def blocky_wall(chance: Chance) -> Scene:
    """Smooth shading that a codec has broken into rectangles, a few of them some levels off in hue."""

    def blocks(error: float) -> np.ndarray:
        offsets = np.zeros((SIDE, SIDE), np.float32)
        for _ in range(chance.count(10, 300)):
            y, x = chance.rng.integers(0, SIDE // 8, 2) * 8
            height, width = chance.pick([8, 16, 16, 32, 48]), chance.pick([4, 8, 16, 16, 32])
            offsets[y : y + height, x : x + width] = round(chance.rng.normal(0, error))
        return blur(offsets, chance.pick([0, 0.6, 1]))

    shading = np.broadcast_to(chance.texture(30, 300)[0], (SIDE, SIDE)) + 0.3 * chance.field(200)
    light = np.rint(chance.scale(2, 12) * shading) + blocks(chance.scale(0.4, 1.2))
    hue = sum(looks.tint(blocks(chance.scale(0.4, 1.6)), chance.direction()) for _ in range(2))
    hue += looks.tint(np.rint(chance.scale(0.3, 3) * shading), chance.direction())
    truth = np.where(chance.scale(60, 400) < Y, LEFT_OUT, 0)
    return Scene(light / 100, truth, hue / 100, noise=0, mishaps=0, either_way=True)


SHARES: dict[Callable[[Chance], Scene], float] = {
    lone_ring: 5,
    bar: 6,
    corner: 3,
    line_scan: 3,
    blocky_wall: 8,
    wide_scenes.counters: 7,
    wide_scenes.mottled_wall: 3,
    hard_scenes.unlike_parts: 7,
}
