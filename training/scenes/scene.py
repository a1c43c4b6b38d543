"""What every kind of scene gives to the camera."""

from dataclasses import dataclass

import numpy as np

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
    captions: float = 0.14  # The probability of a caption, before `mishaps` scales it.
