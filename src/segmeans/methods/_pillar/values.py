"""An image with no more distinct values than classes, which leaves nothing to cluster."""

import numpy as np

from ..._model import Model, Source
from ..base import dark_to_light, keep_grey_ids


def class_for_each(values: np.ndarray, k: int, source: Source, previous: Model | None) -> Model:
    """A model whose centres are these (at most k, channels) values, and which needs no recipe."""
    values = values[dark_to_light(values)] + 0.0
    if values.shape[1] == 1:
        return Model._grey("pillar", k, source, keep_grey_ids(values, previous))
    return Model("pillar", k, source, _keep_ids(values, previous._centers) if previous else values)


def _keep_ids(values: np.ndarray, before: np.ndarray) -> np.ndarray:
    """The centres `before`, with the values in place of those nearest to them, and any left over after."""
    from scipy.optimize import linear_sum_assignment  # Importing it takes a third of a second.

    with np.errstate(under="ignore"):
        size = max(np.abs(values).max(), np.abs(before).max()) or 1.0
        gaps = [np.square(before / size - value / size).sum(axis=1) for value in values]
    matched, ids = linear_sum_assignment(np.array(gaps))
    centers = before.copy()
    centers[ids] = values[matched]
    return np.concatenate((centers, np.delete(values, matched, axis=0)))
