"""Random numbers and random textures."""

import bisect
import itertools
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np

Item = TypeVar("Item")

SIDE = 320  # Of every scene, in pixels.
Y, X = np.mgrid[:SIDE, :SIDE].astype(np.float32)


def blur(image: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur, as float32. A wide one is made on a smaller copy, which is far quicker."""
    image = image.astype(np.float32, copy=False)
    if sigma > 5:
        half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return cv2.resize(blur(half, sigma / 2), image.shape[1::-1])
    return cv2.GaussianBlur(image, (0, 0), sigma) if sigma > 0.25 else image


class Chance:
    """One seeded source of all that is random in a scene."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def of(self, probability: float) -> bool:
        return self.rng.random() < probability

    def between(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    def scale(self, low: float, high: float) -> float:
        """A number whose logarithm is evenly distributed."""
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def count(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, small ones more often."""
        return int(self.scale(low, high + 1))

    def sign(self) -> int:
        return 1 if self.of(0.5) else -1

    def pick(self, shares: dict[Item, float] | Sequence[Item]) -> Item:
        """One of some items, or one of a dictionary's keys in proportion to its value."""
        items = list(shares)
        if not isinstance(shares, dict):
            return items[self.rng.integers(len(items))]
        ends = list(itertools.accumulate(shares.values()))
        return items[bisect.bisect(ends, self.rng.random() * ends[-1])]

    def direction(self) -> np.ndarray:
        angle = self.between(0, 2 * np.pi)
        return np.array([np.cos(angle), np.sin(angle)], np.float32)

    def across(self) -> np.ndarray:
        """Each pixel's distance from a line through the middle, with a sign. The line is often level."""
        down, along = self.direction() if self.of(0.6) else (1, self.pick([0, self.between(-0.06, 0.06)]))
        return (Y - SIDE / 2) * down + (X - SIDE / 2) * along

    def field(self, size: float) -> np.ndarray:
        """Smooth noise of about unit spread, whose bumps are `size` pixels wide."""
        if size <= 1:
            return self.rng.standard_normal((SIDE, SIDE), np.float32)
        knots = self.rng.standard_normal((int(SIDE / size) + 3,) * 2, np.float32)
        if size > 24:  # In two steps, so that only the part in view is computed.
            step = 8 / size
            place = np.array([[step, 0, self.between(0.5, 1.5)], [0, step, self.between(0.5, 1.5)]])
            flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
            small = cv2.warpAffine(knots, place, (SIDE // 8,) * 2, flags=flags, borderMode=cv2.BORDER_REFLECT)
            return cv2.resize(blur(small, 1), (SIDE, SIDE))
        large = cv2.resize(knots, None, fx=size, fy=size, interpolation=cv2.INTER_CUBIC)
        top, left = self.rng.integers(0, len(large) - SIDE, 2)
        return large[top : top + SIDE, left : left + SIDE]

    def texture(self, finest: float, coarsest: float) -> np.ndarray:
        """Noise with detail of three sizes."""
        weights = self.rng.random(3) + 0.2
        weights /= np.linalg.norm(weights)
        return sum(float(weight) * self.field(self.scale(finest, coarsest)) for weight in weights)

    def fibres(self) -> np.ndarray:
        """Noise that is drawn out along wavy lines."""
        down, along = self.direction()
        width = Y * down + X * along + self.between(0, 25) * self.field(self.scale(50, 150))
        length = (X * down - Y * along) / self.between(2, 8)
        noise = self.field(self.scale(1.5, 6))
        return cv2.remap(noise, width, length, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    def patches(self, size: float, level: float, softness: float) -> np.ndarray:
        """Ragged areas of 1 on 0. A higher `level` gives fewer of them."""
        return blur(self.field(size) + 0.25 * self.field(max(size / 4, 1.5)) > level, softness)
