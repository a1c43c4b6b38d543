"""Labels from a small network on the features of a pyramid."""

from typing import Any, NamedTuple, Self

import numpy as np

from ..._arguments import whole_number
from ..._kernels.label.counts import count_labels
from ..._kernels.learned.network import UNITS_AT_ONCE, add_level, label_finest
from ..._pixels import Pixels
from ..._threads import share_out
from ..pyramid import GRID, HALO, LEVELS, Part, Projection, Pyramid, parts_of, plane_shape
from ..source import Source
from .base import Rule, stored_numbers

_PART_NS = 1e6  # Roughly the time that a part takes.
_MOST_PARTS = 64  # In one slice of the work, so that Ctrl-C is prompt.


class Network(NamedTuple):
    """One hidden layer. The first class scores 0, and the others have a row of `votes` and a bias each."""

    weights: np.ndarray  # (features, units), with the finest level's features first.
    unit_biases: np.ndarray
    votes: np.ndarray  # (classes - 1, units)
    class_biases: np.ndarray


class Learned(Rule, name="learned"):
    """`classes` are the labels that it gives, in increasing order. The others have no centre."""

    halo = HALO
    grid = GRID
    skips_classes = True

    def __init__(self, projection: Projection, network: Network, classes: np.ndarray) -> None:
        self.projection = projection
        self.network = Network(*(np.ascontiguousarray(each, np.float32) for each in network))
        self.classes = classes.astype(np.int32)
        self._weights = np.split(self.network.weights, np.cumsum(projection.feature_counts[:-1]))

    def label(self, pixels: Pixels, source: Source, labels: np.ndarray) -> np.ndarray:
        parts, planes = parts_of(pixels), labels.reshape(plane_shape(pixels))

        def job(start: int, stop: int) -> None:
            pyramid = Pyramid(pixels, self.projection)
            for part in parts[start:stop]:
                keep, target = pyramid.build(part), planes[part.box]
                height, width = target.shape
                target[:] = self._label_part(pyramid, part, labels.dtype)[:height, :width]
                if keep is not None:
                    target[~keep[:height, :width]] = np.iinfo(labels.dtype).max

        share_out(job, len(parts), _PART_NS, _MOST_PARTS, turns=1)
        counts = np.zeros(self.classes[-1] + 1, np.int64)
        count_labels(labels, counts)
        return counts

    def _label_part(self, pyramid: Pyramid, part: Part, dtype: np.dtype) -> np.ndarray:
        """The first layer is linear, so each level's share of it is computed at that level's own size."""
        _, unit_biases, votes, class_biases = self.network
        units = len(unit_biases)
        # The biases stand for a level above the coarsest. Its sides are rounded up.
        sums = pyramid.room("biases", units, part.height // (2 * GRID) + 3, part.width // (2 * GRID) + 2)
        sums[:] = unit_biases[:, None, None]
        for level in range(LEVELS - 1, 0, -1):
            features, coarse = pyramid.features(level), sums
            sums = pyramid.room(f"sums {level}", units, *features.shape[1:])
            add_level(features, self._weights[level], coarse, 0, sums)
        labels = np.empty((part.height, part.width), dtype)
        label_finest(*pyramid.finest(), self._weights[0], sums, (votes, class_biases, self.classes), labels)
        return labels

    def to_json(self) -> dict[str, Any]:
        arrays = self.projection._asdict() | self.network._asdict()
        return {name: array.tolist() for name, array in arrays.items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any], centers: np.ndarray) -> Self:
        classes, depth = np.flatnonzero(~np.isnan(centers[:, 0])), centers.shape[1]
        if len(classes) < 2 or classes[-1] != len(centers) - 1:
            raise ValueError("the last class and at least one other must have centres")
        planes = whole_number("the number of planes", len(stored["mix"]), 1, depth)
        units = whole_number("the number of units", len(stored["unit_biases"]), 1)
        if units % UNITS_AT_ONCE:
            raise ValueError(f"the number of units is not a multiple of {UNITS_AT_ONCE}")
        projection = Projection(
            stored_numbers(stored, "offsets", (depth,)),
            stored_numbers(stored, "gains", (depth,)),
            stored_numbers(stored, "mix", (planes, depth)),
        )
        network = Network(
            stored_numbers(stored, "weights", (sum(projection.feature_counts), units)),
            stored_numbers(stored, "unit_biases", (units,)),
            stored_numbers(stored, "votes", (len(classes) - 1, units)),
            stored_numbers(stored, "class_biases", (len(classes) - 1,)),
        )
        return cls(projection, network, classes)
