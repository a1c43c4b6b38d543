"""Scenes that the network gets wrong after its first round of training. The second round adds them."""

from collections.abc import Callable

import numpy as np

from . import looks, scenes, shapes
from .chance import SIDE, Chance, X, Y, blur
from .scenes import Scene


def dish(chance: Chance) -> Scene:
    """Colonies in all or a part of a dish, whose rim may stand out more than they do."""
    radius = chance.scale(120, 500)
    y, x = SIDE / 2 + chance.direction() * max(radius - chance.between(70, 155), 0)
    beyond = np.hypot(Y - y, X - x) - radius
    drawn = shapes.blobs(chance, chance.scale(3, 16), chance.scale(0.01, 0.2))
    numbers = np.where(np.isin(drawn.numbers, drawn.numbers[beyond > -4]), 0, drawn.numbers)
    light = looks.each(chance, drawn._replace(numbers=numbers), chance.between(0, 0.3))
    light[beyond > 0] = chance.sign() * chance.scale(0.3, 2) if chance.of(0.4) else -chance.scale(0.4, 1.5)
    light[(beyond > 0) & (beyond < chance.scale(3, 16))] = chance.scale(0.6, 2.5)
    return Scene(blur(light, chance.between(0.2, 1.6)), numbers > 0, noise=0.12, mishaps=0.3)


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


def fine_print(chance: Chance) -> Scene:
    """Marks or lines of a pixel or two, so close that no part of the picture is blank."""
    stroke = chance.pick([1, 1, 2])
    if chance.of(0.3):
        pitch = stroke * chance.pick([3, 3, 4, 5])
        inside = ((Y + chance.count(1, 9)) % pitch < stroke) & (
            np.abs(Y - SIDE / 2) < chance.between(100, 220)
        )
    else:
        height, width = stroke * chance.count(5, 10), stroke * chance.count(3, 6)
        down = (Y + chance.count(1, 9)) % (height + stroke * chance.count(2, 6))
        across = (X + chance.count(1, 9)) % (width + stroke * chance.count(2, 4))
        bar = chance.pick([0, height // 2, height - stroke])
        inside = (down < height) & (across < stroke) | (down >= bar) & (down < bar + stroke) & (
            across < width
        )
        if chance.of(0.5):
            inside &= chance.field(chance.scale(4, 12)) > -1
    return Scene(blur(inside, chance.pick([0, 0, 0.5])), inside, noise=0.1, mishaps=0.7)


def unlike_parts(chance: Chance) -> Scene:
    """A few parts on a calm belt, each with a finish of its own: dim, rough or labelled. Holes are holes."""
    drawn = shapes.parts(chance)
    while not 12 < drawn.radius < 70 or not 2 <= drawn.numbers.max() <= 25:
        drawn = shapes.parts(chance)
    light = looks.each(chance, drawn, 0.6)
    rough = drawn.numbers % 3 == chance.pick([0, 1, 2])
    light *= 1 + rough * chance.scale(0.04, 0.25) * chance.texture(1, 5)
    light *= 1 + chance.scale(0.5, 3) * chance.of(0.6) * shapes.labels(chance, drawn)
    return Scene(blur(light, chance.pick([0, 0.5, 1.5])), drawn.numbers > 0, noise=0.06, mishaps=0.3)


def faulty_sensor(chance: Chance) -> Scene:
    """Hot or dead pixels that are far stronger than the things."""
    drawn = shapes.blobs(chance, chance.scale(5, 25), chance.between(0.05, 0.4))
    light = blur(looks.each(chance, drawn, 0.15), chance.pick([0, 1]))
    bad = chance.rng.random((SIDE, SIDE)) < chance.scale(2e-4, 3e-3)
    light[bad] = chance.sign() * chance.scale(4, 40)
    return Scene(
        light, np.where(bad & (drawn.numbers > 0), scenes.EITHER, drawn.numbers > 0), noise=0.1, mishaps=0.2
    )


def few_photons(chance: Chance) -> Scene:
    """A volume so dim that its things are clouds of dots."""
    scene = scenes.balls(chance)
    photons = chance.scale(1.5, 15)
    scene.light = (
        chance.rng.poisson(photons * (scene.light + chance.scale(0.02, 0.3))).astype(np.float32) / photons
    )
    scene.noise = 0.15
    return scene


SHARES: dict[Callable[[Chance], Scene], float] = {
    dish: 6,
    filmed_wall: 6,
    fine_print: 4,
    unlike_parts: 5,
    faulty_sensor: 2,
    few_photons: 2,
    scenes.coloured: 11,
    scenes.tissue: 10,
    scenes.stars: 2,
}
