"""How a model turns pixels into the points that it clusters."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._pixels import Pixels

SPACES = ("native", "hsv", "hsl", "lab", "hybrid")
HUES = ("circular", "linear")


@dataclass(frozen=True)
class Recipe:
    """Plain data that maps pixels to float32 features."""

    space: str

    @property
    def dims(self) -> int:
        raise NotImplementedError

    def fill(self, pixels: Pixels, start: int, stop: int, planes: np.ndarray) -> np.ndarray:
        """Write features of pixels `start` to `stop` to the first `dims` rows, and return their `keep`."""
        raise NotImplementedError

    def check(self, pixels: Pixels) -> None:
        """Raise if the image is not one that this recipe can take."""
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def from_json(cls, stored: Any, depth: int) -> "Recipe":
        """Rebuild a recipe for `depth` channels. Raises TypeError or ValueError unless it is sound."""
        raise NotImplementedError


def colour_recipe(
    pixels: Pixels, dtype: np.dtype, space: str, hue: str, max_value: float | None
) -> Recipe | None:
    """The checked recipe of `KMeans`, or None for the channels as they are. `dtype` sets white."""
    if space == "native":
        return None
    raise NotImplementedError
