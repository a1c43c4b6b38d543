"""What every rule provides."""

import math
from typing import Any, ClassVar, Self

import numpy as np

from ..._arguments import real_number
from ..._pixels import Pixels
from ..source import Source

RULES: dict[str, type["Rule"]] = {}  # By their names in saved models.


class Rule:
    """How a model labels pixels. Its arrays are C-contiguous float64, measured from the source's origin."""

    name: ClassVar[str]
    thresholds: np.ndarray | None = None  # Set when the label is the number of these below a grey value.
    within = math.inf  # Pixels farther than this from every centre get no class.
    halo = 0  # How many neighbours on each side of a pixel its label depends on.
    grid = 1  # A part of an image is labelled as the whole is only if it starts at a multiple of this.
    skips_classes = False  # Whether some classes may be empty, with centres of NaN.
    grey = False  # Whether it sees one grey value, however many channels the image has.
    has_centers = True  # If not, a result's centres are the class means of its own image.

    def __init_subclass__(cls, name: str) -> None:
        cls.name, RULES[name] = name, cls

    def check(self, pixels: Pixels) -> None:
        """Raise if this rule cannot take the image."""

    def label(self, pixels: Pixels, source: Source, labels: np.ndarray) -> np.ndarray:
        """Fill flat `labels`, and return the size of each class. There is always at least one class."""
        raise NotImplementedError

    def renumbered(self, ids: np.ndarray, centers: np.ndarray) -> "Rule | None":
        """This rule with class i numbered `ids[i]`, by which video keeps its ids. None if it cannot be.

        `centers` has a row for each id, and more if the last frame had classes that this one lacks.
        """
        return None

    def to_json(self) -> dict[str, Any]:
        """The entries that it adds to a saved model."""
        raise NotImplementedError

    @classmethod
    def from_json(cls, stored: dict[str, Any], centers: np.ndarray) -> Self:
        """Rebuild the rule for (k, channels) centres, checking everything that kernels rely on."""
        raise NotImplementedError


def stored_numbers(stored: dict[str, Any], name: str, shape: tuple[int, ...]) -> np.ndarray:
    """An entry of a saved model as an array of finite numbers."""
    array = np.array(stored[name], np.float64)
    if (array.shape != shape and (array.size or math.prod(shape))) or not np.isfinite(array).all():
        raise ValueError(f"{name} are not finite numbers of shape {shape}")
    return array.reshape(shape)


def checked_within(within: Any) -> float:
    """A user's or a saved `within`, with None as infinity."""
    return math.inf if within is None else real_number("within", within, 0)
