"""Cells and their nuclei, in planes and in volumes."""

import numpy as np

from .. import looks, shapes
from ..chance import SIDE, Chance, X, Y, blur
from .scene import Scene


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


def speckled_nuclei(chance: Chance) -> Scene:
    """Large nuclei on a dark ground, with clumps in them that are far brighter than the rest."""
    drawn = shapes.blobs(chance, chance.scale(25, 75), chance.between(0.1, 0.5))
    clumps = chance.texture(drawn.radius / 14, drawn.radius / 3)
    light = looks.each(chance, drawn, chance.between(0.1, 0.6)) * np.exp(chance.between(0.15, 0.55) * clumps)
    if chance.of(0.5):
        light *= 1 - 0.6 * chance.patches(drawn.radius / 2, 1.2, 2)
    light = blur(light, chance.between(0.8, 3)) + chance.between(0, 0.25) * blur(light, 12)
    light += chance.scale(0.05, 3) * np.abs(looks.dust(chance)) * (chance.field(60) > 1)
    return Scene(light, drawn.numbers > 0, noise=0.15, mishaps=0.5)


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


def dim_nuclei(chance: Chance, fading: tuple[float, float] = (1.3, 2.6)) -> Scene:
    """A dim volume whose things fade towards their surface, as stained nuclei do."""
    scene = balls(chance)
    photons, light = chance.scale(1.5, 20), scene.light ** chance.between(*fading)
    scene.light = chance.rng.poisson(photons * (light.clip(max=9) + chance.scale(0.02, 0.2))) / photons
    scene.noise = 0.1
    return scene


def fading_nuclei(chance: Chance) -> Scene:
    """Likewise, but hardly any light comes from near the surface."""
    return dim_nuclei(chance, (2.4, 4))


SHARES = {tissue: 10, pale_cells: 3.5, two_sizes: 6, balls: 5, dim_nuclei: 4}
