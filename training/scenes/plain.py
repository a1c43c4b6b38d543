"""Scenes so plain that every pixel should be right."""

import numpy as np

from .. import shapes
from ..chance import SIDE, Chance, X, Y, blur
from .scene import LEFT_OUT, Scene


def plain_part(chance: Chance) -> Scene:
    """One flat thing that fills, enters or crosses the picture, and nothing else."""
    inside = shapes.lone_part(chance).numbers > 0
    if chance.of(0.35):
        inside = np.abs(chance.across() - chance.between(-60, 60)) < chance.between(12, 45)
    light = blur(inside, chance.pick([0, 0, 1.5])) + chance.scale(0.01, 0.1) * chance.field(1)
    return Scene(light, inside, noise=0.02, mishaps=0)


def lone_ring(chance: Chance, hole: tuple[float, float] = (0.3, 0.9)) -> Scene:
    """A washer, whose hole is not a thing on a darker ground."""
    outer = chance.between(40, 150)
    y, x = chance.rng.normal(SIDE / 2, 10, 2)
    radii = np.hypot(Y - y, X - x)
    inside = (radii < outer) & (radii > outer * chance.between(*hole))
    return Scene(blur(inside, chance.pick([0, 1, 2])), inside, noise=0.15, mishaps=0.2)


def bead(chance: Chance) -> Scene:
    """Likewise with a small hole, and out of focus."""
    scene = lone_ring(chance, (0.04, 0.2))
    scene.light = blur(scene.light, chance.scale(0.5, 3.5))
    return scene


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


def marks_in_a_ramp(chance: Chance) -> Scene:
    """A few marks in a small picture whose light falls steeply. Each absorbs the same share of it."""
    height, width = chance.count(24, SIDE), chance.count(80, SIDE)
    inside, stroke = np.zeros((SIDE, SIDE), bool), chance.count(2, 8)
    for _ in range(chance.count(2, 8)):
        y, x = int(chance.between(0.1, 0.6) * height), int(chance.between(0.03, 0.9) * width)
        inside[y : y + chance.count(stroke + 2, height // 2), x : x + stroke] = True
    lamp = 1 + chance.between(1, 4) * np.minimum(X / width, 1)
    absorbed = chance.between(0.3, 0.8)
    light = lamp / lamp.mean() * (blur(inside, chance.pick([0, 0, 0.7])) - 1 / absorbed)
    truth = np.where((height <= Y) | (width <= X), LEFT_OUT, inside)
    return Scene(light, truth, noise=chance.pick([0, 0.05]), mishaps=0)


def mask(chance: Chance) -> Scene:
    """A mask that a program made: regions, or pixels set at random."""
    inside = shapes.any_shapes(chance).numbers > 0
    if chance.of(0.4):
        inside = chance.field(chance.pick([1, 1, 3, 9])) > chance.between(0.4, 3)
    return Scene(inside.astype(np.float32), inside, noise=0, mishaps=0)


SHARES = {plain_part: 4, lone_ring: 3, bar: 4, corner: 2, line_scan: 2, mask: 1}
