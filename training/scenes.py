"""The kinds of scene. To mend a fault of `foreground`, add one that shows it to the last round.

Things are always brighter than their surroundings here. The trainer shows the network the negative too.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import looks, shapes
from .chance import SIDE, Chance, X, Y, blur

# The values of a truth. A gap is background between things that nearly touch, where a mistake joins them.
BACKGROUND, THING, GAP, EITHER, LEFT_OUT = range(5)


@dataclass
class Scene:
    """What lies before the camera."""

    light: np.ndarray  # (SIDE, SIDE), or the planes of a volume. A typical thing is 1, on 0.
    truth: np.ndarray  # Of the middle plane.
    hue: np.ndarray | None = None  # (SIDE, SIDE, 2).
    noise: float = 0.2  # The most that the camera may add.
    mishaps: float = 1.0  # Scales the probability of each of the camera's flaws.
    size: float | None = None  # What the user must give as `size` for this truth to be the right one.
    either_way: bool = False  # Whether the things stand out by hue, so that the negative has the same truth.
    filmed: bool = False  # Whether it passes through a video codec.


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
    if drawn.radius > 12 and chance.of(0.3):  # Crumbs, far smaller than the things.
        crumbs = shapes.blobs(
            chance, max(drawn.radius / chance.between(6, 12), 1.2), chance.scale(0.0005, 0.005)
        )
        light = light + chance.scale(0.1, 1) * blur(looks.each(chance, crumbs, 0.4), 1) * outside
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


def cracks(chance: Chance) -> Scene:
    """Thin things that are hardly stronger than the rough ground, and show by their length."""
    drawn = shapes.branches(chance, 5)
    depth = np.exp(0.4 * chance.texture(2, 20))
    light = blur((drawn.numbers > 0) * depth, chance.between(0.6, 1.3))
    light += chance.between(0.12, 0.38) * (chance.texture(1, 3) + 0.4 * chance.texture(4, 60))
    light += chance.scale(0.1, 1.5) * np.minimum(looks.dust(chance), 0.3)
    if chance.of(0.3):  # A painted line, or a patch of another surface.
        band = np.abs(chance.across() - chance.between(-150, 150)) < chance.between(8, 40)
        light -= chance.between(0.3, 2.5) * blur(band, 1.5) * (1 + 0.2 * chance.field(3))
    hue = looks.tint(chance.texture(1.5, 80), 0.06 * chance.direction()) if chance.of(0.4) else None
    return Scene(light, drawn.numbers > 0, hue, noise=0.1, mishaps=0.6)


def tissue(chance: Chance) -> Scene:
    """Nuclei in tissue that two stains darken, among fibres and clear gaps that may stand out more."""
    drawn = shapes.blobs(chance, chance.scale(4, 18), chance.between(0.1, 0.6))
    cells = blur(drawn.numbers > 0, drawn.radius * chance.between(0.3, 0.8))
    openness = (
        chance.texture(4, 60) - chance.between(0, 3) * (cells - cells.mean()) - chance.between(-0.2, 1.6)
    )
    filled = (1 - np.tanh(openness * chance.scale(1, 8))) / 2
    bare = np.unique(drawn.numbers[chance.patches(chance.scale(40, 120), chance.between(0.5, 2), 0) > 0])
    drawn = drawn._replace(numbers=np.where(np.isin(drawn.numbers, bare), 0, drawn.numbers))
    inside = blur(drawn.numbers > 0, 0.8)
    nuclei = looks.shaded(chance, drawn, chance.between(0.15, 0.45)) * np.exp(0.2 * chance.texture(1.5, 4))
    density = chance.scale(0.25, 1.2)
    nuclei *= chance.scale(max(0.5, density), 2.2) / max(
        float(nuclei.sum()) / max(np.count_nonzero(nuclei), 1), 0.1
    )
    grain = chance.scale(0.08, 0.45) * chance.fibres() + chance.scale(0.1, 0.45) * chance.texture(2, 40)
    matrix = density * np.maximum(filled * np.exp(grain) * (1 - inside), 0.8 * inside)
    first, second = (np.exp(chance.rng.normal(0, 0.45, 3)).astype(np.float32) for _ in range(2))
    absorbed = 1 - np.exp(-(nuclei[..., None] * first + matrix[..., None] * second))
    light, hue = looks.light_and_hue(blur(absorbed, chance.between(0.6, 1.8)))
    ground = float(np.median(light[inside < 0.5][::9]))
    contrast = max(float((light * inside).sum() / (inside.sum() + 1)) - ground, 0.1)
    hue = hue / contrast if chance.of(0.8) else None
    return Scene((light - ground) / contrast, drawn.numbers > 0, hue, noise=0.06, mishaps=0.4)


def pale_cells(chance: Chance) -> Scene:
    """A strong nucleus in each of some far paler cells."""
    radius = chance.scale(16, 70)
    cells = shapes.blobs(chance, radius, chance.between(0.1, 0.7))
    nuclei = shapes.cores(chance, cells, radius / chance.between(2.2, 7)).numbers > 0
    body = chance.between(0.1, 0.4) * looks.shaded(chance, cells, 0.3)
    if chance.of(0.5):  # Cells that lie on each other, or are folded.
        body *= 1 + chance.between(0.3, 1) * chance.patches(radius * chance.scale(0.3, 1.5), 0.7, 1)
    light = blur(
        np.maximum(np.minimum(body, 0.7), nuclei * np.exp(0.15 * chance.texture(2, 30))),
        chance.between(0.6, 1.5),
    )
    hue = None
    if chance.of(0.6):
        hue = looks.tint(blur(nuclei, 1), 0.4 * chance.direction()) + looks.tint(
            body, 0.5 * chance.direction()
        )
    return Scene(light, nuclei, hue, noise=0.05, mishaps=0.6)


def two_sizes(chance: Chance) -> Scene:
    """Things with specks in and among them. The user's `size` says which are meant."""
    radius = chance.scale(14, 60)
    speck_radius = max(radius / chance.scale(5, 14), 1.3)
    large = shapes.blobs(chance, radius, chance.between(0.1, 0.6))
    numbers = shapes.blobs(chance, speck_radius, chance.scale(0.03, 0.2)).numbers
    strays = chance.of(0.3)
    small = (numbers > 0) & (strays | ~np.isin(numbers, numbers[large.numbers == 0]))
    body = looks.each(chance, large, 0.3) * np.exp(chance.scale(0.01, 0.12) * chance.texture(2, 20))
    specks = chance.scale(0.4, 4)
    light = blur(body + specks * small, chance.between(0.3, 1.2)) / min(specks, 1)
    if chance.of(0.5):
        return Scene(light, small, noise=0.1, mishaps=0.6, size=2 * speck_radius)
    size = 2 * radius if strays or chance.of(0.5) else None
    return Scene(light, large.numbers > 0, noise=0.1, mishaps=0.6, size=size)


def coloured(chance: Chance) -> Scene:
    """Things that differ from the ground in hue, and little or unevenly in brightness."""
    drawn = shapes.rosettes(chance) if chance.of(0.35) else shapes.any_shapes(chance)
    while (drawn.numbers > 0).mean() > 0.45:
        drawn = shapes.any_shapes(chance)
    sigma, rough = chance.scale(0.2, 1.5), chance.of(0.65)
    inside = blur(drawn.numbers > 0, sigma)
    body = blur(looks.shaded(chance, drawn, 0.25) if rough else looks.each(chance, drawn, 0.1), sigma)
    light = chance.between(-0.7, 0.7) * inside + chance.between(0, 1) * (body - inside)
    hue = looks.tint(body, chance.direction())
    if chance.of(0.3):
        other = blur(looks.each(chance, drawn, 0.5) - (drawn.numbers > 0), sigma)
        hue += looks.tint(other, chance.direction())
        light += other
    if rough:
        surface = chance.scale(0.1, 1.2) * (looks.ground(chance) + looks.dust(chance)) * (1 - inside)
        light += surface
        hue += looks.tint(surface, chance.scale(0.01, 0.15) * chance.direction())
        hue += looks.tint(chance.texture(2, 80), chance.scale(0.01, 0.12) * chance.direction())
    return Scene(light, drawn.numbers > 0, hue, noise=0.15, mishaps=0.6, either_way=True)


def balls(chance: Chance) -> Scene:
    """Seven planes through blurred balls. Each ends where it has half of its brightness."""
    radius, apart = chance.scale(4, 30), chance.pick([1, 1, 2, 3])
    sigma = chance.between(0, min(radius / 3, 3)) + 0.1
    light, truth = np.zeros((7, SIDE, SIDE), np.float32), np.zeros((SIDE, SIDE), bool)
    depths = (np.arange(7, dtype=np.float32)[:, None, None] - 3) * apart
    deep_sigma, spread = sigma * chance.pick([1, chance.between(1, 3)]), chance.between(0, 0.5)
    for x, y in shapes.scatter(chance, 1.3 * radius, chance.scale(0.05, 0.6))[:60]:
        size = radius * chance.scale(0.8, 1.2)
        reach = size + 3 * deep_sigma
        box = tuple(slice(max(int(at - reach), 0), max(int(at + reach) + 1, 0)) for at in (y, x))
        height = depths - chance.between(0.5 if chance.of(0.5) else 0, 1) * chance.sign() * reach
        distance = np.sqrt((Y[box] - y) ** 2 + (X[box] - x) ** 2 + height**2) + 1e-6
        width = sigma + (deep_sigma - sigma) * (height / distance) ** 2
        light[:, *box] += (
            chance.scale(np.exp(-spread), np.exp(spread))
            * (1 + np.tanh(0.85 * (size - distance) / width))
            / 2
        )
        truth[box] |= distance[3] < size
    if chance.of(0.5):
        light *= np.exp(
            chance.scale(0.03, 0.25) * np.stack([chance.field(max(radius / 4, 1.5)) for _ in light])
        )
        light += chance.between(0, 0.5) * blur(light.mean(axis=0), radius)
    if chance.of(0.4):  # Few photons.
        light *= np.exp(chance.scale(0.1, 0.5) * chance.rng.standard_normal(light.shape, np.float32))
    return Scene(light, truth, noise=0.4, mishaps=0.4)


def stars(chance: Chance) -> Scene:
    """Points of a pixel or so, with nothing else in view."""
    points = chance.rng.random((SIDE, SIDE)) < chance.scale(1e-4, 5e-3)
    light = points * np.exp(chance.between(0, 0.5) * chance.field(1))
    return Scene(light, points, noise=0.05, mishaps=0.3)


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


def mask(chance: Chance) -> Scene:
    """A mask that a program made: regions, or pixels set at random."""
    inside = shapes.any_shapes(chance).numbers > 0
    if chance.of(0.4):
        inside = chance.field(chance.pick([1, 1, 3, 9])) > chance.between(0.4, 3)
    return Scene(inside.astype(np.float32), inside, noise=0, mishaps=0)


SHARES: dict[Callable[[Chance], Scene], float] = {
    things: 38,
    flat_things: 23,
    drawing: 8,
    array: 3,
    both_ways: 2,
    page: 7,
    cracks: 6,
    tissue: 8,
    stars: 1,
    pale_cells: 3.5,
    two_sizes: 6,
    coloured: 7,
    balls: 5,
    nothing: 11,
    mask: 1,
}
