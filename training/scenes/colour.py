"""Things that stand out by their hue."""

from .. import looks, shapes
from ..chance import Chance, blur
from .bodies import array, flat_things
from .scene import Scene


def coloured(chance: Chance) -> Scene:
    """Things that differ from the ground in hue, and little or unevenly in brightness."""
    drawn = shapes.rosettes(chance) if chance.of(0.4) else shapes.any_shapes(chance)
    while (drawn.numbers > 0).mean() > 0.47:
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


def counters(chance: Chance) -> Scene:
    """Flat things that differ from a flat ground in hue alone."""
    inside = chance.pick([array, flat_things])(chance).truth
    while inside.mean() > 0.4:
        inside = array(chance).truth
    body = blur(inside, chance.pick([0, 0, 1]))
    hue = looks.tint(body, chance.direction())
    return Scene(chance.between(-0.5, 0.5) * body, inside, hue, noise=0.25, mishaps=0.2, either_way=True)


SHARES = {coloured: 15, counters: 5}
