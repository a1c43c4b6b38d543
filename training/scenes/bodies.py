"""Solid things: colonies, particles, stones and parts."""

import numpy as np

from .. import looks, shapes
from ..chance import SIDE, Chance, X, Y, blur
from .scene import EITHER, Scene


def _crumbs(chance: Chance, radius: float) -> np.ndarray:
    """Debris that is far smaller than things of this radius."""
    crumbs = shapes.blobs(chance, max(radius / chance.between(5, 12), 1.2), chance.scale(0.0005, 0.008))
    return chance.scale(0.1, 1) * blur(looks.each(chance, crumbs, 0.4), 1)


def things(chance: Chance) -> Scene:
    """Things with a body, on a ground that is calm or rough."""
    drawn, rough = shapes.any_shapes(chance), chance.of(0.45)
    inside = drawn.numbers > 0
    spread = chance.between(0, 0.3 if rough or drawn.radius < 2.5 else 1)
    body = looks.in_focus(chance, looks.shaded(chance, drawn, spread), drawn.radius)
    light, outside = body, 1 - blur(inside, 1)
    if rough:
        light = light + chance.scale(0.02, 0.22) * looks.ground(chance) * (0.3 + 0.7 * outside)
    if chance.of(0.2):
        light = light + chance.scale(0.05, 0.5) * looks.dust(chance)
    if drawn.radius > 9 and chance.of(0.35):
        light = light + _crumbs(chance, drawn.radius) * outside
    if drawn.radius < 15 and chance.of(0.12):
        light = light + chance.between(-0.6, 0.5) * chance.patches(
            chance.scale(60, 200), 0.3, chance.scale(1, 12)
        )
    hue = None
    if chance.of(0.25):
        hue = looks.tint(body, chance.direction() * chance.scale(0.05, 0.9))
        if chance.of(0.5):
            hue += looks.tint(body * (looks.each(chance, drawn, 0.5) - inside), chance.direction() * 0.6)
    return Scene(light, inside, hue, noise=0.1 if spread > 0.5 else 0.35)


def flat_things(chance: Chance) -> Scene:
    """Things of one brightness each, sharp or out of focus. Their outline is at half of it."""
    drawn = shapes.any_shapes(chance)
    light = looks.each(chance, drawn, chance.pick([0, 0, 0.3, 0.8]))
    if drawn.radius > 15 and chance.of(0.3):
        light *= 1 + chance.scale(0.3, 3) * shapes.labels(chance, drawn)
    if chance.of(0.45):
        light = blur(light, chance.scale(0.4, np.clip(drawn.radius / 2.5, 0.7, 6)))
    noise = 1.3 if drawn.radius > 25 else 0.5 if drawn.radius > 8 else 0.15
    return Scene(light, drawn.numbers > 0, noise=noise, mishaps=chance.pick([0, 0.6, 1]))


def boulders(chance: Chance) -> Scene:
    """Wide, rough things on a smoother ground: particles, fibres, stones or large nuclei."""
    drawn = shapes.blobs(chance, chance.scale(28, 170), chance.between(0.15, 0.9))
    if chance.of(0.35):
        bands = [
            np.abs(chance.across() - chance.between(-120, 120)) < chance.between(25, 120) for _ in range(2)
        ]
        drawn = shapes.Shapes(np.maximum(bands[0] * 1, bands[1] * 2 * chance.of(0.5)).astype(np.int32), 60)
    light = looks.shaded(chance, drawn, chance.between(0, 0.5))
    surface = chance.fibres() if chance.of(0.15) else chance.texture(1.5, chance.pick([8, 25]))
    light *= np.exp(chance.scale(0.03, 0.5) * surface)
    if chance.of(0.4):
        light *= 1 + chance.between(-0.9, 1) * chance.patches(
            chance.scale(5, 25), chance.between(0.3, 1.6), 1
        )
    if chance.of(0.3):
        light += _crumbs(chance, min(drawn.radius, 60))
    light = blur(light, chance.scale(0.5, 3)) + chance.scale(0.003, 0.08) * looks.ground(chance, weave=0)
    return Scene(light, drawn.numbers > 0, noise=0.12, mishaps=0.5, captions=1.2)


def crystals(chance: Chance) -> Scene:
    """Huge, smooth things whose faces catch the light unevenly."""
    drawn = shapes.blobs(chance, chance.scale(60, 200), chance.between(0.2, 0.7))
    faces = chance.field(drawn.radius * chance.scale(0.4, 1.5))
    light = (drawn.numbers > 0) * np.exp(chance.between(0.2, 0.6) * faces)
    light *= 1 + chance.between(0, 0.8) * chance.patches(drawn.radius / 2, 1, chance.scale(1, 10))
    return Scene(blur(light, chance.scale(0.7, 4)), drawn.numbers > 0, noise=0.08, mishaps=0.3, captions=2)


def patterned(chance: Chance) -> Scene:
    """Wide things whose ridges, pores or edges may stand out more than their bodies do."""
    drawn = shapes.blobs(chance, chance.scale(22, 220), chance.between(0.1, 0.9))
    if chance.of(0.3):
        drawn = chance.pick([shapes.parts, shapes.rods, shapes.packed])(chance)
        while drawn.radius < 14:
            drawn = chance.pick([shapes.parts, shapes.rods, shapes.packed])(chance)
    inside = (drawn.numbers > 0) & ~looks.seams(drawn.numbers)
    pattern = chance.field(chance.scale(1.5, min(drawn.radius / 3, 22)))
    if chance.of(0.4):
        pattern = chance.sign() * (2 - 2.5 * np.sqrt(np.abs(pattern)))  # A net of ridges or of furrows.
    light = looks.each(chance, drawn, 0.25) * np.exp(chance.between(0, 0.4) * chance.field(drawn.radius))
    light *= inside * (1 + chance.scale(0.05, 1.2) * pattern * chance.of(0.8))
    edge = inside - blur(inside, chance.scale(1.5, drawn.radius / 5))
    light += chance.of(0.5) * chance.scale(0.5, 5) * np.maximum(edge, 0)  # A bright rim.
    light += chance.of(0.5) * chance.scale(0.3, 2.5) * np.minimum(edge, 0)  # A dark fringe around it.
    light = blur(light, chance.scale(0.5, 2.5)) + chance.scale(0.005, 0.15) * looks.ground(chance, weave=0)
    return Scene(light, drawn.numbers > 0, noise=0.12, mishaps=0.3, captions=2)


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


def array(chance: Chance) -> Scene:
    """Equal discs in rows, as on a plate of wells or a tray of tablets. They may cover most of it."""
    pitch, (down, along) = chance.scale(10, 130), chance.direction() if chance.of(0.4) else (0, 1)
    y, x = (
        (each + chance.between(0, pitch)) / pitch % 1 - 0.5
        for each in (Y * along + X * down, X * along - Y * down)
    )
    inside = np.hypot(y, x) < chance.pick([chance.between(0.12, 0.4), chance.between(0.38, 0.48)])
    light = inside * np.exp(chance.pick([0, 0, 0.2]) * chance.texture(1.5, 10))
    return Scene(blur(light, chance.pick([0, 0, 0.7, 1.5])), inside, noise=0.25, mishaps=0.7)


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


def well(chance: Chance) -> Scene:
    """A few thin things in a well that is lit from behind. The light fades towards its walls."""
    radius, power = chance.scale(45, 260), chance.pick([2, 3, 4, 6])
    y, x = SIDE / 2 + chance.direction() * chance.between(0, max(radius - 60, 20))
    out = (np.abs((Y - y) / radius) ** power + np.abs((X - x) / radius) ** power) ** (1 / power)
    drawn = chance.pick([shapes.rods, shapes.rods, shapes.blobs])(chance)
    while drawn.radius > max(radius / 20, 2) or not 0.03 < (drawn.numbers[out < 0.95] > 0).mean() < 0.25:
        drawn = chance.pick([shapes.rods, shapes.rods, shapes.blobs])(chance)
    inside = (drawn.numbers > 0) & (out < 0.95)
    lamp = np.exp(-chance.between(0.1, 1.3) * (np.hypot(Y - y, X - x) / radius) ** 2)
    lamp *= blur(out < 1, chance.scale(0.5, radius / 30))
    absorbed = chance.between(0.3, 0.8)
    light = lamp * (blur(looks.each(chance, drawn, 0.15) * inside, 0.8) - 1 / absorbed)
    return Scene(light, inside, noise=0.05, mishaps=0.1)


def both_ways(chance: Chance) -> Scene:
    """Dark things that are not wanted, beside bright ones or alone, as when the user names the polarity."""
    draw = chance.pick([shapes.blobs, shapes.blobs, shapes.rods, shapes.writing])
    drawn = draw(chance)
    while (drawn.numbers > 0).mean() > 0.25:
        drawn = draw(chance)
    dark = (chance.across() > 0) if chance.of(0.5) else drawn.numbers % 2 == 1
    dark = np.isin(drawn.numbers, drawn.numbers[dark]) | chance.of(0.3)
    light = blur(looks.each(chance, drawn, 0.2) * np.where(dark, -1, 1), chance.scale(0.2, 1.2))
    return Scene(light, (drawn.numbers > 0) & ~dark, noise=0.1, mishaps=0.5)


def faulty_sensor(chance: Chance) -> Scene:
    """Hot or dead pixels that are far stronger than the things."""
    drawn = shapes.blobs(chance, chance.scale(5, 25), chance.between(0.05, 0.4))
    light = blur(looks.each(chance, drawn, 0.15), chance.pick([0, 1]))
    bad = chance.rng.random((SIDE, SIDE)) < chance.scale(2e-4, 3e-3)
    light[bad] = chance.sign() * chance.scale(4, 40)
    return Scene(
        light, np.where(bad & (drawn.numbers > 0), EITHER, drawn.numbers > 0), noise=0.1, mishaps=0.2
    )


def stars(chance: Chance) -> Scene:
    """Points of a pixel or so, with nothing else in view."""
    points = chance.rng.random((SIDE, SIDE)) < chance.scale(1e-4, 5e-3)
    light = points * np.exp(chance.between(0, 0.5) * chance.field(1))
    return Scene(light, points, noise=0.05, mishaps=0.3)


SHARES = {
    things: 38,
    flat_things: 23,
    boulders: 16,
    unlike_parts: 6,
    array: 3,
    dish: 6,
    both_ways: 2,
    faulty_sensor: 2,
    stars: 3,
}
