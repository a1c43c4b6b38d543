"""Surfaces on which there is mostly nothing to find."""

import numpy as np

from .. import looks, shapes
from ..chance import SIDE, Chance, X, Y, blur
from .scene import LEFT_OUT, Scene


def nothing(chance: Chance) -> Scene:
    """A wall, a sky, a bare surface or noise."""
    light = chance.between(0, 0.01) * chance.across() + chance.scale(0.01, 1) * chance.field(
        chance.scale(120, 500)
    )
    kind = chance.pick({"shading": 2, "surface": 4, "smooth noise": 1, "ramp": 2.5, "glow": 1})
    if kind == "surface":
        light = chance.between(0, 1) * light + chance.scale(0.02, 1) * looks.ground(chance, weave=0)
    elif kind == "smooth noise":
        light = 0.2 * light + blur(chance.field(1), chance.between(1, 3)) * 5
    elif kind == "ramp":
        light = chance.between(0.002, 0.01) * chance.across()
    elif kind == "glow":
        y, x = chance.rng.normal(SIDE / 2, 40, 2)
        light = (
            chance.sign() * ((Y - y) ** 2 + chance.scale(0.5, 2) * (X - x) ** 2) / chance.scale(100, 300) ** 2
        )
    hue = looks.tint(light, 0.2 * chance.direction()) if chance.of(0.35) else None
    noise, mishaps = chance.pick([0, 0, 0.01, 0.3, 3]), chance.pick([0.3, 1, 1])
    return Scene(light, np.zeros((SIDE, SIDE), bool), hue, noise, mishaps, either_way=True)


def filmed_wall(chance: Chance) -> Scene:
    """A smooth surface in a compressed film, bare or with things before it."""
    streaks = np.broadcast_to(chance.texture(6, 90)[0], (SIDE, SIDE))
    light = (
        chance.scale(0.01, 0.2) * chance.field(chance.scale(100, 400)) + chance.scale(0.002, 0.03) * streaks
    )
    hue = looks.tint(chance.field(chance.scale(100, 400)), chance.scale(0.003, 0.04) * chance.direction())
    inside = np.zeros((SIDE, SIDE), bool)
    if chance.of(0.35):
        inside = shapes.any_shapes(chance).numbers > 0
        body = blur(inside, 0.8)
        light, hue = light + body, hue + looks.tint(body, chance.scale(0.02, 0.6) * chance.direction())
    return Scene(light, inside, hue, noise=0.03, mishaps=0.15, either_way=not inside.any(), filmed=True)


def mottled_wall(chance: Chance) -> Scene:
    """A filmed wall whose faint streaks and mottle the codec turns into blocks of colour."""
    scene = filmed_wall(chance)
    streaks = np.broadcast_to(chance.texture(5, 60)[0], (SIDE, SIDE))
    for mottle in streaks, chance.texture(10, 70):
        scene.hue += looks.tint(mottle, chance.scale(0.003, 0.025) * chance.direction())
    scene.light = scene.light + chance.scale(0.003, 0.02) * chance.texture(8, 60)
    return scene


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


def terraces(chance: Chance, level: bool = False) -> Scene:
    """A ramp that is rounded to a few levels, perhaps with one square on it."""
    down, along = (1, 0) if level else chance.direction()
    ramp = Y * down + X * along
    light = np.rint((ramp - ramp.min()) / np.ptp(ramp) * chance.between(2, chance.pick([3.5, 18])))
    y, x = chance.rng.uniform(40, SIDE - 40, 2)
    square = (np.maximum(np.abs(Y - y), np.abs(X - x)) < chance.between(4, 20)) & chance.of(0.3)
    return Scene(light / 60 + square, square, noise=0, mishaps=0, either_way=not square.any())


def level_terraces(chance: Chance) -> Scene:
    return terraces(chance, level=True)


SHARES = {nothing: 11, filmed_wall: 2, mottled_wall: 4, blocky_wall: 6}
