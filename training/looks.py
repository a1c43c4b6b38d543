"""How things and the ground behind them look. A typical thing is 1 brighter than the ground, which is 0."""

import cv2
import numpy as np

from .chance import SIDE, Chance, blur
from .shapes import Shapes

_DIMMEST = 0.12


def each(chance: Chance, shapes: Shapes, spread: float) -> np.ndarray:
    """Each thing in a flat brightness of its own."""
    levels = np.exp(chance.rng.normal(0, spread, shapes.numbers.max() + 1)).astype(np.float32)
    levels[0] = 0
    if levels.size > 1:
        levels[1:] = np.maximum(levels[1:] / np.median(levels[1:]), _DIMMEST)
    return levels[shapes.numbers]


def seams(numbers: np.ndarray) -> np.ndarray:
    """Where a thing touches one with a higher number."""
    highest = cv2.dilate(numbers.astype(np.float32), np.ones((3, 3), np.uint8))
    return (numbers > 0) & (highest > numbers)


def shaded(chance: Chance, shapes: Shapes, spread: float) -> np.ndarray:
    """Things with a body: domed, rimmed or lit from one side, and grainy or speckled within."""
    light, radius = each(chance, shapes, spread), max(shapes.radius, 1.5)
    inside = (shapes.numbers > 0) & ~seams(shapes.numbers)
    depth = cv2.distanceTransform(inside.astype(np.uint8), cv2.DIST_L2, 5)
    dome = np.sqrt(1 - (1 - np.minimum(depth / radius, 1)) ** 2)
    form = chance.pick({"flat": 3, "domed": 4, "rimmed": 2})
    if form == "domed":
        light *= 1 + chance.between(0.2, 0.9) * (dome ** chance.between(1, 2) - 1)
    elif form == "rimmed":
        light *= 0.5 + chance.scale(0.2, 1.3) * np.exp(-depth / (radius * chance.scale(0.08, 0.6) + 1))
    if chance.of(0.25):
        down, along = np.gradient(blur(dome, 1 + radius / 10)) * chance.direction()[:, None, None]
        light *= 1 + np.clip((down + along) * radius * chance.between(0.2, 0.9), -0.8, 1)
    if chance.of(0.7):
        light *= np.exp(chance.scale(0.04, 0.35) * chance.texture(1.3, max(radius / 1.5, 2)))
    if radius > 7 and chance.of(0.3):
        light *= 1 + chance.scale(0.4, 3) * chance.patches(
            radius / chance.between(3, 9), chance.between(1, 2), 1
        )
    if radius > 7 and chance.of(0.35):
        spots = chance.patches(radius / chance.between(2, 6), chance.between(0.8, 1.8), 1 + radius / 30)
        light *= 1 - chance.between(0.3, 0.85) * spots
    if chance.of(0.4):
        light *= 1 - chance.between(0.3, 1) * np.minimum(2 * blur(seams(shapes.numbers), 1), 1)
    return light.astype(np.float32)


def in_focus(chance: Chance, light: np.ndarray, radius: float) -> np.ndarray:
    """Blurred by a lens, perhaps with a glow, a dark halo or a cast shadow."""
    light = blur(light, chance.scale(0.4, np.clip(radius / 4, 0.8, 4)))
    if chance.of(0.35):
        wide = blur(light, min(radius * chance.between(0.3, 1.2) + 1, 20))
        light = (
            light + chance.between(0.1, 0.6) * wide
            if chance.of(0.5)
            else 1.3 * light - chance.between(0.3, 0.9) * wide
        )
    if chance.of(0.12):
        shadow = np.roll(
            blur(light, 2 + radius / 8), (chance.direction() * (2 + radius / 3)).astype(int), (0, 1)
        )
        light = light - chance.sign() * chance.between(0.1, 0.3) * np.maximum(shadow - light, 0)
    return light


def ground(chance: Chance, weave: float = 0.5) -> np.ndarray:
    """A surface of about unit spread: paper, cloth, wood, soil, asphalt or a support film."""
    kind = chance.pick({"grain": 4, "mottled": 3, "fibres": 2, "clods": 2, "grit": 1.5, "weave": weave})
    if kind == "grain":
        return chance.texture(1, 4) + 0.3 * chance.field(chance.scale(5, 60))
    if kind == "grit":
        return chance.sign() * grit(chance)
    if kind == "mottled":
        return chance.texture(1.5, 50)
    if kind == "fibres":
        return chance.fibres() + 0.4 * chance.texture(1, 30)
    if kind == "weave":
        threads = np.sin(chance.across() * chance.scale(0.5, 2.5))
        return threads + np.rot90(threads) * chance.between(0, 1) + 0.5 * chance.texture(1, 10)
    relief = np.abs(chance.texture(8, 50))
    slope = np.gradient(relief)[0]
    return (relief - 0.8) + 0.7 * slope / slope.std() + 0.4 * chance.texture(1, 4)


def grit(chance: Chance) -> np.ndarray:
    """A fine grain of about unit spread, in which some bright stones stand far out."""
    stones = np.exp(chance.between(0.2, 0.6) * chance.texture(1, chance.pick([2, 4])))
    return (stones - stones.mean()) / stones.std()


def dust(chance: Chance) -> np.ndarray:
    """Grains of a pixel or two, brighter and darker."""
    grains = np.zeros(SIDE * SIDE, np.float32)
    count = chance.count(5, 600)
    grains[chance.rng.integers(0, grains.size, count)] = chance.rng.normal(chance.between(-1, 1), 0.7, count)
    sigma = chance.between(0.6, 1.4)
    return blur(grains.reshape(SIDE, SIDE), sigma) * (4 * sigma**2)


def light_and_hue(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The brightness and the hue of red, green and blue."""
    red, green, blue = cv2.split(pixels)
    return (red + green + blue) / 3, cv2.merge([(red - green) / 6**0.5, (red + green - 2 * blue) / 18**0.5])


def tint(amount: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """A hue that follows `amount`. Hues have two components, in the units of brightness."""
    return cv2.merge([amount * float(component) for component in direction])
