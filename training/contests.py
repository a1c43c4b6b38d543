"""Scenes cut from real images whose truth people drew.

The pages are those of the DIBCO and H-DIBCO contests (Gatos, Ntirogiannis, Pratikakis, Zagoris and
colleagues), and the nuclei are from the 2018 Data Science Bowl (Caicedo et al., 2019). Every third image is
never used.
"""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.masks import held_out
from benchmarks.nuclei import each_image

from . import looks
from .chance import SIDE, Chance
from .scenes.scene import GAP, Scene


class _Source(NamedTuple):
    pixels: np.ndarray  # In the units of a scene, with channels last.
    truth: np.ndarray  # Two channels of 0 or 255: the things, and the gaps between them.
    busy: np.ndarray  # Some (y, x) of things.


class Contest:
    """One collection, whose images are enlarged by a factor between the two `zooms`."""

    def __init__(self, folder: Path, zooms: tuple[float, float]) -> None:
        self.zooms = zooms
        self.sources = [_prepare(*each) for at, each in enumerate(each_image(folder)) if not held_out(at)]
        # Large images hold more to learn from, and so do those in colour, which are few.
        self.shares = {at: each.pixels.size**0.5 for at, each in enumerate(self.sources)}

    def __call__(self, chance: Chance) -> Scene:
        source = self.sources[chance.pick(self.shares)]
        height, width = source.truth.shape[:2]
        zoom = chance.scale(*self.zooms) if chance.of(0.55) else 1.0
        y, x = source.busy[chance.rng.integers(len(source.busy))] + chance.rng.normal(0, 60, 2)
        reach = SIDE / zoom / 2
        y = np.clip(y, min(reach, height / 2), max(height - reach, height / 2))
        x = np.clip(x, min(reach, width / 2), max(width - reach, width / 2))
        place = cv2.getRotationMatrix2D((int(x), int(y)), chance.between(-20, 20) if zoom != 1 else 0, zoom)
        place[:, 2] += SIDE // 2 - int(x), SIDE // 2 - int(y)
        pixels, truth = (
            cv2.warpAffine(each, place, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)
            for each in (source.pixels, source.truth)
        )
        light, hue = looks.light_and_hue(pixels) if pixels.ndim == 3 else (pixels, None)
        if hue is not None:
            hue = hue * chance.scale(0.5, 1.5) if chance.of(0.85) else None
        truth = np.where(truth[..., 1] > 100, GAP, truth[..., 0] > 127)
        return Scene(light, truth, hue, noise=chance.pick([0, 0, 0.1]), mishaps=chance.pick([0, 0.5, 1]))


def _prepare(name: str, image: np.ndarray, numbers: np.ndarray) -> _Source:
    """Things become 1 and the background 0. Touching nuclei are parted by a line."""
    pixels, inside = image.astype(np.float32), numbers > 0
    pixels -= np.median(pixels[~inside], axis=0)
    pixels /= np.median(pixels[inside])
    near, numbers = np.ones((5, 5), np.uint8), numbers.astype(np.float32)
    between = cv2.dilate(numbers, near) > cv2.erode(np.where(inside, numbers, np.inf), near)
    gaps = looks.seams(numbers) | (between & ~inside)
    truth = np.dstack([inside, gaps]).astype(np.uint8) * 255
    return _Source(pixels, truth, np.argwhere(inside)[::7])
