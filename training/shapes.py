"""Outlines of things. Each function numbers its things from 1, on 0."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from .chance import SIDE, Chance, X, Y

_SHIFT = 3  # OpenCV takes fractions of a pixel in so many bits.
LETTERS = list("abcdefghijklmnopqrstuvwxyzeetaoinAEHMOTW0148.,       ")


class Shapes(NamedTuple):
    numbers: np.ndarray
    radius: float  # About half the thickness of one thing.


def _blank() -> np.ndarray:
    return np.zeros((SIDE, SIDE), np.int32)


def _fixed(points: np.ndarray) -> list[np.ndarray]:
    return [np.rint(points * 2**_SHIFT).astype(np.int32)]


def _turned(points: np.ndarray, direction: np.ndarray) -> np.ndarray:
    cosine, sine = direction
    return points @ np.array([[cosine, sine], [-sine, cosine]])


def scatter(chance: Chance, radius: float, cover: float) -> np.ndarray:
    """Centres for things that cover about this share of a scene: packed, in clumps or anywhere."""
    if chance.of(0.5 if 0.35 < cover < 0.85 else 0.1):
        pitch = max(radius * np.sqrt(np.pi / cover), radius * chance.between(1.9, 2.4))
        rows, columns = np.mgrid[: int(1.5 * SIDE / pitch) + 2, : int(1.5 * SIDE / pitch) + 2]
        lattice = np.stack([rows, columns + chance.pick([0, 0.5]) * (rows % 2)], -1).reshape(-1, 2) * pitch
        lattice = lattice + chance.rng.normal(0, chance.scale(0.002, 0.1) * pitch, lattice.shape)
        direction = chance.direction() if chance.of(0.7) else np.array([1, 0])
        places = (
            _turned(lattice - lattice.mean(axis=0), direction) + SIDE / 2 + pitch * chance.direction() / 2
        )
        return places[(np.abs(places - SIDE / 2) < SIDE / 2 + radius).all(axis=1)][:1500]
    wanted = int(np.clip(cover * SIDE**2 / (np.pi * radius**2), 1, 500))
    taken, places = np.zeros((SIDE, SIDE), np.uint8), []
    apart, clumping = radius * chance.between(1.6, 2.6), chance.pick([0, 0, 0.5, 0.9])
    for x, y, luck, angle in chance.rng.random((3 * wanted, 4)) * (SIDE, SIDE, 1, 2 * np.pi):
        if places and luck < clumping:
            x, y = places[int(x / SIDE * len(places))] + 1.1 * apart * np.array(
                [np.cos(angle), np.sin(angle)]
            )
        if 0 <= x < SIDE and 0 <= y < SIDE and not taken[int(y), int(x)] and len(places) < wanted:
            cv2.circle(taken, (int(x), int(y)), int(apart), 1, -1)
            places.append((x, y))
    return np.array(places)


def blobs(chance: Chance, radius: float | None = None, cover: float | None = None) -> Shapes:
    """Round or oval things, such as nuclei, colonies, seeds and particles."""
    radius = radius or chance.scale(*chance.pick({(1.2, 6): 2, (6, 20): 4, (20, 60): 3.5, (60, 130): 1}))
    places = scatter(
        chance, radius, cover or (chance.scale(0.005, 0.3) if chance.of(0.5) else chance.between(0.2, 0.8))
    )
    count, angles = len(places), np.linspace(0, 2 * np.pi, 40, endpoint=False)
    radii = radius * np.exp(chance.rng.normal(0, chance.scale(0.01, 0.4), (count, 1)))
    wobble = chance.scale(0.01, 0.16) * chance.pick([0, 1, 1])
    for lobes in 2, 3, 4, 6:
        phases = chance.rng.uniform(0, 2 * np.pi, (count, 1))
        radii = radii * (
            1 + chance.rng.normal(0, wobble / lobes**0.7, (count, 1)) * np.cos(lobes * angles + phases)
        )
    stretch = np.sqrt(chance.rng.uniform(1, chance.pick([1, 1.3, 1.8, 3]), (count, 1)))
    outlines = np.stack([radii * np.cos(angles) * stretch, radii * np.sin(angles) / stretch], -1)
    numbers = _blank()
    for number, (place, outline) in enumerate(zip(places, outlines, strict=True), 1):
        cv2.fillPoly(numbers, _fixed(_turned(outline, chance.direction()) + place), number, shift=_SHIFT)
    return Shapes(numbers, radius)


def cores(chance: Chance, cells: Shapes, radius: float) -> Shapes:
    """An oval near the middle of each cell."""
    numbers, flat = _blank(), cells.numbers.ravel()
    areas = np.bincount(flat)
    xs, ys = (np.bincount(flat, axis.ravel()) / areas.clip(1) for axis in (X, Y))
    for number in np.flatnonzero(areas[1:] > 8 * radius**2).tolist():
        place = np.array([xs[number + 1], ys[number + 1]]) + chance.rng.normal(0, radius / 3, 2)
        axes = 2 * radius * chance.rng.uniform(0.7, 1.3, 2)
        cv2.ellipse(numbers, (place.tolist(), axes.tolist(), chance.between(0, 180)), number + 1, -1)
    return Shapes(numbers, radius)


def parts(chance: Chance) -> Shapes:
    """Plates, bars, crystals and washers, some with holes."""
    radius, numbers = chance.scale(4, 130), _blank()
    upright = chance.of(0.4)
    for number, place in enumerate(scatter(chance, 1.4 * radius, chance.scale(0.01, 0.7))[:120], 1):
        size, corners = radius * chance.scale(0.6, 1.5), chance.pick([3, 4, 4, 4, 5, 6, 64, 64])
        angles = (np.arange(corners) + 0.5) * 2 * np.pi / corners
        outline = size * np.stack([np.cos(angles), np.sin(angles)], -1)
        if corners == 4:
            outline *= chance.scale(1, 3.5) ** np.array([1, -1])
        elif corners < 64 and chance.of(0.5):
            outline *= chance.rng.uniform(0.6, 1.3, (corners, 1))
        outline = outline if upright else _turned(outline, chance.direction())
        cv2.fillPoly(numbers, _fixed(outline + place), number, shift=_SHIFT)
        if corners > 4 and size > 8 and chance.of(0.6):
            hole = max(size * chance.scale(0.05, 0.9), 2)
            cv2.circle(numbers, place.astype(int).tolist(), int(hole), 0, -1)
    return Shapes(numbers, radius)


def labels(chance: Chance, things: Shapes) -> np.ndarray:
    """A patch on the first few things, as a sticker is on a box. Other things have none."""
    patches = np.zeros((SIDE, SIDE), bool)
    for number in range(1, min(things.numbers.max() // 2, 4) + 1):
        inside = things.numbers == number
        if inside.any():
            height, width = np.sqrt(inside.sum()) * chance.rng.uniform(0.08, 0.3, 2)
            patches |= (
                inside & (np.abs(Y - Y[inside].mean()) < height) & (np.abs(X - X[inside].mean()) < width)
            )
    return patches


def packed(chance: Chance) -> Shapes:
    """Grains, beads or cells that press against each other, with narrow gaps and some empty places."""
    radius = chance.scale(7, 45)
    places = scatter(chance, radius, 0.9).astype(int).clip(0, SIDE - 1)
    seeds = np.ones((SIDE, SIDE), np.uint8)
    seeds[places[:, 1], places[:, 0]] = 0
    distances, numbers = cv2.distanceTransformWithLabels(
        seeds, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    walls = cv2.morphologyEx(numbers.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
    depths = cv2.distanceTransform((~walls).astype(np.uint8), cv2.DIST_L2, 5)
    inside = (depths > radius * chance.between(0, 0.12)) & (distances < radius * chance.between(1, 1.6))
    present = chance.rng.random(numbers.max() + 1) < chance.between(0.7, 1.05)
    return Shapes(numbers * (inside & present[numbers]), radius)


def lone_part(chance: Chance) -> Shapes:
    """One large thing that fills, enters or crosses the picture."""
    kind = chance.pick({"fills": 4, "enters": 3, "crosses": 1.5, "alone": 2})
    height, width = chance.rng.uniform(*((90, 150) if kind == "fills" else (15, 130)), 2)
    down, across = Y - SIDE / 2, X - SIDE / 2
    if kind == "enters":
        across = across - chance.between(SIDE / 2 - width, SIDE / 2)
        down = down - chance.pick([0, SIDE / 2 - height / 2])
    elif kind == "crosses":
        height, width = min(height, 45), 2 * SIDE
    power = chance.pick([2, 4, 20, 20])
    inside = np.abs(down / height) ** power + np.abs(across / width) ** power < 1
    return Shapes(inside.astype(np.int32), min(height, width))


def _path(chance: Chance, steps: int, stride: float, bend: float, jitter: float) -> np.ndarray:
    headings = chance.between(0, 2 * np.pi) + chance.rng.normal(0, bend, steps).cumsum()
    headings += chance.rng.normal(0, jitter, steps)
    return (np.stack([np.cos(headings), np.sin(headings)], -1) * stride).cumsum(axis=0)


def _stroke(numbers: np.ndarray, path: np.ndarray, widths: np.ndarray, number: int) -> None:
    """Draw a path whose width changes every few points."""
    for at in range(0, len(path) - 1, 3):
        thickness = max(round(widths[at]), 1)
        cv2.polylines(numbers, _fixed(path[at : at + 4]), False, number, thickness, shift=_SHIFT)


def rods(chance: Chance) -> Shapes:
    """Worms, bacteria, fibres and wires."""
    width, numbers = chance.scale(2, chance.pick([26, 26, 130])), _blank()
    length, bend, taper = width * chance.scale(3, 40), chance.scale(0.005, 0.25), chance.pick([0.01, 0.35])
    for number in range(1, chance.count(1, int(np.clip(0.3 * SIDE**2 / (length * width), 2, 100))) + 1):
        path = _path(chance, 25, length / 25 * chance.scale(0.6, 1.4), bend, 0)
        widths = width * chance.scale(0.8, 1.25) * np.sin(np.linspace(0.15, 3, 25)) ** taper
        _stroke(numbers, path - path[12] + chance.rng.uniform(0, SIDE, 2), widths, number)
    return Shapes(numbers, width / 2)


def branches(chance: Chance, widest: float = 9) -> Shapes:
    """Cracks, scratches, vessels, roots and neurites."""
    width, numbers, jitter = chance.scale(1.5, widest), _blank(), chance.scale(0.05, 0.7)
    for number in range(1, chance.count(1, 5) + 1):
        trunk = _path(chance, 120, chance.between(2, 4), 0.05, jitter)
        trunk += chance.rng.uniform(30, SIDE - 30, 2) - trunk[60]
        _stroke(numbers, trunk, width * np.exp(chance.rng.normal(0, 0.4 * jitter, 120)), number)
        for _ in range(chance.pick([0, 0, 1, 3, 7])):
            twig = _path(chance, 40, chance.between(1, 4), 0.1, jitter) + chance.pick(trunk)
            _stroke(numbers, twig, width * np.linspace(0.9, 0.4, 40), number)
    return Shapes(numbers, width / 2)


def rosettes(chance: Chance) -> Shapes:
    """Plants, stars and spreading cells: leaves around a centre."""
    reach, numbers, slender = chance.scale(12, 240), _blank(), chance.scale(0.04, 0.5)
    for number, place in enumerate(scatter(chance, reach, chance.scale(0.05, 0.9))[:25], 1):
        for _ in range(chance.count(3, 12)):
            stalk = _path(chance, 10, reach * chance.between(0.05, 0.12), 0.15, 0) + place
            _stroke(numbers, stalk, reach * slender * np.sin(np.linspace(0.2, 3, 10)) ** 2 + 2, number)
            for joint in stalk[3::2] if slender < 0.1 else ():
                leaflet = _path(chance, 4, reach * 0.06, 0.2, 0) + joint
                _stroke(numbers, leaflet, np.full(4, reach * slender + 1), number)
    return Shapes(numbers, reach * slender / 2 + 1)


def rulings(chance: Chance) -> Shapes:
    """Grids, bar codes and close lines."""
    width = chance.pick([1, 2, 2, 3, 3, 5, 8])
    pitch = round(width * chance.scale(2.4, chance.pick([5, 16])))
    across = chance.across()
    inside = across % pitch < width
    if pitch > 4 * width and chance.of(0.4):
        inside |= np.rot90(inside)
    inside &= np.abs(across) < chance.between(60, 220)
    return Shapes(inside.astype(np.int32), width / 2)


def writing(chance: Chance) -> Shapes:
    """Lines of print, drawn marks or scribble, on all of a page or a part of it. Each line has a number."""
    height, numbers = chance.scale(6, 70), _blank()
    stroke = max(round(height * chance.scale(0.05, 0.2)), 1)
    kind, pitch = (
        chance.pick({"print": 5, "scribble": 2, "marks": 1.5}),
        int(height * chance.between(1.3, 2.4)),
    )
    first = int(chance.between(0, pitch)) if chance.of(0.6) else int(chance.between(40, 260))
    rows = range(first, SIDE + pitch, pitch)[: chance.pick([1, 3, 99, 99, 99])]
    for number, row in enumerate(rows, 1):
        line, left = np.zeros((SIDE, SIDE), np.uint8), int(chance.between(-20, 40))
        count = int(chance.pick([0.4, 1, 1, 1]) * 2 * SIDE / height)
        if kind == "print":
            text = "".join(chance.rng.choice(LETTERS, count))
            cv2.putText(line, text, (left, row), chance.pick([0, 2, 3, 7]), height / 28, 255, stroke)
        elif kind == "scribble":
            along = np.linspace(0, count * height / 2, count * 12)
            loops = _path(chance, count * 12, height / 9, 0.7, 0)
            loops -= cv2.blur(loops, (1, 15))
            path = loops + np.stack([left + along, np.full_like(along, row)], -1)
            cv2.polylines(line, _fixed(path), False, 255, stroke, shift=_SHIFT)
        else:
            for x in range(left, SIDE, int(height)):
                line[max(row - int(height), 0) : row, max(x, 0) : max(x + stroke, 0)] = 255
                y = max(row - chance.pick([stroke, int(height)]), 0)
                line[y : y + stroke, max(x, 0) : max(x + int(height * chance.between(0, 0.7)), 0)] = 255
        numbers[line > 127] = number
    return Shapes(numbers, stroke / 2)


def mixture(chance: Chance) -> Shapes:
    """Two kinds in one scene, such as a drawing in a text, or dots beside plates."""
    under, over = chance.pick([writing, rods, blobs])(chance), chance.pick([parts, blobs])(chance)
    if (over.numbers > 0).mean() > 0.3:
        return over
    clear = cv2.dilate((over.numbers > 0).astype(np.uint8), np.ones((11, 11), np.uint8)) == 0
    numbers = np.where(over.numbers > 0, over.numbers + under.numbers.max(), under.numbers * clear)
    return Shapes(numbers, min(under.radius, over.radius))


_SHARES: dict[Callable[[Chance], Shapes], float] = {
    blobs: 46,
    parts: 13,
    packed: 5,
    lone_part: 9,
    rods: 12,
    branches: 4,
    rosettes: 4,
    rulings: 4,
    writing: 9,
    mixture: 6,
}


def any_shapes(chance: Chance) -> Shapes:
    return chance.pick(_SHARES)(chance)
