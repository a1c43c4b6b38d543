"""Thin things: writing, drawings and cracks."""

import numpy as np

from .. import looks, shapes
from ..chance import SIDE, Chance, X, Y, blur
from .scene import Scene


def page(chance: Chance) -> Scene:
    """Writing on stained paper, with print from its back, several inks and bands of a highlighter."""
    drawn = shapes.writing(chance)
    ink = looks.each(chance, drawn, chance.between(0, 0.25))
    ink = blur(
        ink * np.exp(chance.scale(0.02, 0.25) * chance.field(chance.scale(3, 30))), chance.scale(0.3, 1.1)
    )
    light = ink + chance.scale(0.005, 0.1) * looks.ground(chance)
    if chance.of(0.4):
        light += chance.between(0.08, 0.35) * blur(
            shapes.writing(chance).numbers[:, ::-1] > 0, chance.between(0.8, 2.5)
        )
    if chance.of(0.3):
        light += chance.between(0.1, 0.6) * chance.patches(chance.scale(25, 120), 0.8, chance.scale(0.7, 6))
    hue = None
    if chance.of(0.55):
        second = blur(drawn.numbers % 2 == 1, 0.7) if chance.of(0.6) else np.zeros_like(ink)
        light -= chance.between(0, 0.85) * ink * np.minimum(3 * second, 1)
        hue = looks.tint(second, chance.direction() * chance.between(0.3, 0.8))
        hue += looks.tint(ink, chance.direction() * chance.scale(0.02, 0.4))
        if chance.of(0.5):
            rows = (Y + chance.between(0, 99)) % chance.between(60, 200) < chance.between(16, 50)
            bands = blur(rows & (np.abs(X - chance.between(60, 260)) < chance.between(60, 300)), 0.7)
            light += chance.between(0.05, 0.6) * bands * np.maximum(1 - ink, 0)
            hue += looks.tint(bands * np.maximum(1 - ink, 0), chance.direction() * chance.between(0.2, 0.7))
    return Scene(light, drawn.numbers > 0, hue, noise=0.12)


def drawing(chance: Chance) -> Scene:
    """Clean print or close lines, perhaps with solid figures among them."""
    numbers = chance.pick([shapes.writing, shapes.writing, shapes.rulings])(chance).numbers
    light = (numbers > 0).astype(np.float32)
    for _ in range(chance.pick([0, 0, 1, 1, 3])):
        y, x = chance.rng.uniform(40, SIDE - 40, 2)
        power, reach = chance.pick([2, 30]), chance.scale(8, 45)
        distance = ((np.abs(Y - y) / 99) ** power + (np.abs(X - x) / 99) ** power) ** (1 / power) * 99
        light[distance < reach + chance.between(4, 25)] = 0
        light[distance < reach] = chance.between(0.5, 1.2)
    return Scene(blur(light, chance.pick([0, 0, 0.6])), light > 0, noise=0.1)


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


def cracks(chance: Chance) -> Scene:
    """Thin things that are hardly stronger than the rough ground, and show by their length."""
    drawn = shapes.branches(chance, 5)
    depth = np.exp(0.4 * chance.texture(2, 20))
    light = blur((drawn.numbers > 0) * depth, chance.between(0.6, 1.3))
    grain = chance.texture(1, 3) if chance.of(0.4) else -looks.grit(chance)
    light += chance.between(0.14, 0.55) * (grain + 0.4 * chance.texture(4, 60))
    light += chance.scale(0.1, 1.5) * np.minimum(looks.dust(chance), 0.3)
    if chance.of(0.3):  # A painted line, or a patch of another surface.
        band = np.abs(chance.across() - chance.between(-150, 150)) < chance.between(8, 40)
        light -= chance.between(0.3, 2.5) * blur(band, 1.5) * (1 + 0.2 * chance.field(3))
    hue = looks.tint(chance.texture(1.5, 80), 0.06 * chance.direction()) if chance.of(0.4) else None
    return Scene(light, drawn.numbers > 0, hue, noise=0.1, mishaps=0.7)


def road(chance: Chance) -> Scene:
    """Cracks among stones that stand out as much, the other way."""
    scene = cracks(chance)
    stones = sum(np.abs(looks.dust(chance)) for _ in range(3))
    scene.light -= chance.scale(0.7, 3) * stones + chance.between(0, 0.25) * looks.grit(chance)
    return scene


def wires(chance: Chance) -> Scene:
    """Straight wires, scratches or rules. Unlike seams of padding, they are as noisy as the ground."""
    light, width = np.zeros((SIDE, SIDE), np.float32), chance.scale(1, 10)
    if chance.of(0.3):
        others = chance.pick([shapes.writing, shapes.writing, shapes.rods])(chance).numbers > 0
        light, width = others * np.float32(others.mean() < 0.25), min(width, 4)
    for _ in range(chance.count(1, 4)):
        tilt = chance.pick([0, 0, chance.between(-0.1, 0.1), chance.between(-1, 1)])
        across = (Y - chance.between(25, SIDE - 25) + tilt * (X - SIDE / 2)) / np.hypot(1, tilt)
        along = np.abs(X - chance.between(60, SIDE - 60)) < chance.pick([SIDE, chance.between(40, 200)])
        line = np.clip(width / 2 + 0.5 - np.abs(across), 0, 1) * along
        light = np.maximum(light, line.T if chance.of(0.3) else line)
    truth = light > 0.5
    light = blur(truth if chance.of(0.4) else light, chance.pick([0, 0.5, min(width / 3, 1.5)]))
    light += chance.pick([0, chance.scale(0.005, 0.06)]) * looks.ground(chance, weave=0)
    return Scene(light, truth, noise=0.15, mishaps=0.3)


SHARES = {page: 7, drawing: 8, fine_print: 4, cracks: 9}
