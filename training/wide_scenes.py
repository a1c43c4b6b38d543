"""Scenes that the third round of training adds, such as things whose grain could pass for things."""

from collections.abc import Callable

import numpy as np

from . import hard_scenes, looks, scenes, shapes
from .chance import SIDE, Chance, blur
from .scenes import Scene


def boulders(chance: Chance) -> Scene:
    """Wide, rough things on a smoother ground: particles, fibres, stones or large nuclei."""
    drawn = shapes.blobs(chance, chance.scale(30, 130), chance.between(0.15, 0.9))
    if chance.of(0.35):
        bands = [
            np.abs(chance.across() - chance.between(-120, 120)) < chance.between(25, 90) for _ in range(2)
        ]
        drawn = shapes.Shapes(np.maximum(bands[0] * 1, bands[1] * 2 * chance.of(0.5)).astype(np.int32), 60)
    light = looks.shaded(chance, drawn, chance.between(0, 0.5))
    light *= np.exp(chance.scale(0.08, 0.35) * chance.texture(1.5, 12))
    if chance.of(0.4):
        light *= 1 + chance.between(-0.6, 1) * chance.patches(
            chance.scale(5, 25), chance.between(0.6, 1.6), 1
        )
    light = blur(light, chance.between(0.5, 2)) + chance.scale(0.003, 0.06) * looks.ground(chance, weave=0)
    return Scene(light, drawn.numbers > 0, noise=0.12, mishaps=0.5)


def plain_part(chance: Chance) -> Scene:
    """One flat thing that fills, enters or crosses the picture, and nothing else."""
    inside = shapes.lone_part(chance).numbers > 0
    if chance.of(0.35):
        inside = np.abs(chance.across() - chance.between(-60, 60)) < chance.between(12, 45)
    light = blur(inside, chance.pick([0, 0, 1.5])) + chance.scale(0.01, 0.1) * chance.field(1)
    return Scene(light, inside, noise=0.02, mishaps=0)


def counters(chance: Chance) -> Scene:
    """Flat things that differ from a flat ground in hue alone."""
    inside = chance.pick([scenes.array, scenes.flat_things])(chance).truth
    while inside.mean() > 0.4:
        inside = scenes.array(chance).truth
    body = blur(inside, chance.pick([0, 0, 1]))
    hue = looks.tint(body, chance.direction())
    return Scene(chance.between(-0.5, 0.5) * body, inside, hue, noise=0.25, mishaps=0.2, either_way=True)


def mottled_wall(chance: Chance) -> Scene:
    """A filmed wall whose faint streaks and mottle the codec turns into blocks of colour."""
    scene = hard_scenes.filmed_wall(chance)
    streaks = np.broadcast_to(chance.texture(5, 60)[0], (SIDE, SIDE))
    for mottle in streaks, chance.texture(10, 70):
        scene.hue += looks.tint(mottle, chance.scale(0.003, 0.025) * chance.direction())
    scene.light = scene.light + chance.scale(0.003, 0.02) * chance.texture(8, 60)
    return scene


def dim_nuclei(chance: Chance) -> Scene:
    """A dim volume whose things fade towards their surface, as stained nuclei do."""
    scene = scenes.balls(chance)
    photons, light = chance.scale(1.5, 20), scene.light ** chance.between(1.6, 2.6)
    scene.light = chance.rng.poisson(photons * (light.clip(max=9) + chance.scale(0.02, 0.2))) / photons
    scene.noise = 0.1
    return scene


SHARES: dict[Callable[[Chance], Scene], float] = {
    boulders: 13,
    plain_part: 4,
    counters: 4,
    mottled_wall: 8,
    dim_nuclei: 4,
    hard_scenes.few_photons: 0,
    hard_scenes.filmed_wall: 2,
    scenes.stars: 3,
}
