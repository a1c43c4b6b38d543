"""An endless supply of batches. Features come from the package's own kernels, as they will in use."""

import collections
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch

from segmeans._foreground.network import size_hint
from segmeans._foreground.strips import ImagePlanes
from segmeans._foreground.tiles import COLOUR, summarise
from segmeans._kernels.foreground.strips import HALO, MARGIN, blur_strip
from segmeans._pixels import read_pixels

from .camera import Picture, photograph, reframed, width_of
from .chance import SIDE, Chance
from .contests import Contest
from .scenes.scene import LEFT_OUT, THING, Scene

Shares = dict[Callable[[Chance], Scene], float]  # Of each kind of scene.

BATCH = 8
_PAGES, _NUCLEI = 0.178, 0.309  # Pictures from each contest, for each one of our own scenes.
_POOL = 3000  # Pictures at hand. Each batch replaces the oldest, so each is seen about `BATCH` times.


class Batch(NamedTuple):
    """Tensors with an entry for each picture, but for `lines`."""

    features: list[torch.Tensor]  # For each size of tile.
    frames: torch.Tensor  # Of the smallest tiles: (layers, 2, rows, columns).
    hint: torch.Tensor
    width: torch.Tensor  # The base-2 logarithm of the things' width.
    either_way: torch.Tensor
    full: torch.Tensor  # Whether each of the smallest tiles holds any part of a thing.
    values: torch.Tensor  # At the pixels that are scored: the brightness, its blur and the colour.
    truth: torch.Tensor
    lines: torch.Tensor  # The rows, and also the columns, of the pixels that are scored.


def with_contests(data: Path, kinds: Shares) -> Shares:
    """The two contests have a third of the pictures between them."""
    pages, nuclei = Contest(data / "pages", (0.55, 1.5)), Contest(data / "nuclei", (0.6, 2.6))
    total = sum(kinds.values())
    return {**kinds, pages: _PAGES * total, nuclei: _NUCLEI * total}


def batches(shares: Shares, seed: int) -> Iterator[Batch]:
    chance = Chance(seed)
    pictures = (reframed(chance, photograph(chance, chance.pick(shares)(chance))) for _ in itertools.count())
    pool = collections.deque(itertools.islice(pictures, _POOL // 10), _POOL)
    for picture in pictures:
        pool.append(picture)
        lines = np.arange(0, SIDE, 2) + chance.rng.integers(0, 2, SIDE // 2)
        examples = [_example(chance, pool[at], lines) for at in chance.rng.integers(0, len(pool), BATCH)]
        features, *rest = zip(*examples, strict=True)
        # PyTorch convolves fastest when the maps of each tile lie side by side.
        grids = [
            torch.from_numpy(np.stack(level)).permute(0, 3, 1, 2) for level in zip(*features, strict=True)
        ]
        yield Batch(grids, *(torch.from_numpy(np.stack(each)) for each in rest), torch.from_numpy(lines))


def _turned(chance: Chance, picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    pixels, truth = picture.pixels, picture.truth
    if chance.of(0.5):
        pixels, truth = pixels[:, ::-1], truth[::-1]
    turns = chance.pick(range(4))
    return np.rot90(pixels, turns, (1, 2)).copy(), np.rot90(truth, turns).copy()


def _example(chance: Chance, picture: Picture, lines: np.ndarray) -> tuple:
    pixels, truth = _turned(chance, picture)
    kept, things = truth != LEFT_OUT, truth == THING
    planes = ImagePlanes(read_pixels(pixels, None if kept.all() else kept, channel_axis=-1))
    # A drawing's edges may pass for noise here. That makes it harder than it will be in use.
    tiles, middle = summarise(planes, drawn_noise=np.inf), planes.count // 2
    # The noise of a large image is not that of each part, so the network must not rely on it exactly.
    tiles = tiles._replace(noise=tiles.noise * chance.scale(0.6, 1.6))
    features, frames = [], np.zeros((2, 2, SIDE // 4, SIDE // 4), np.float32)
    for level in tiles.levels:
        grid, found = tiles.describe(level, middle)
        maps_last = np.zeros((level.rows, level.columns, COLOUR.stop), np.float32)
        maps_last[..., : len(grid)] = level.inside(grid).transpose(1, 2, 0)
        features.append(maps_last)
        if level is tiles.levels[0]:
            frames[: planes.layers] = level.inside(found)

    strip = planes.strip(middle, 0, SIDE)
    raw, blurred = (each.take(HALO + lines, 1).take(MARGIN + lines, 2) for each in (strip, blur_strip(strip)))
    colour = (raw[1] + blurred[1]) / 2 if planes.layers > 1 else np.zeros_like(raw[0])
    values = np.stack([raw[0], blurred[0], colour])
    values[np.isnan(values)] = 0

    width = width_of(things)
    size = picture.size or (width * chance.scale(0.7, 2) if chance.of(0.15) else None)
    hint = size_hint(size and size * chance.scale(0.7, 1.4))
    full = cv2.resize(things.astype(np.float32), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA) > 0
    return (
        features,
        frames,
        hint,
        np.float32(np.log2(width)),
        picture.either_way,
        full,
        values,
        truth.take(lines, 0).take(lines, 1),
    )
