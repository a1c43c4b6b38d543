"""Pillar seeding of any points."""

from typing import Any

import numpy as np

from .._kernels.seeds import seed_cells
from .._pixels import as_points, as_weights
from .._summaries.points import make_points


def pillar(
    points: Any, k: int, *, weights: Any = None, alpha: float = 0.25, beta: float = 0.33
) -> np.ndarray:
    rows = as_points("points", points)
    given = as_weights(weights, len(rows))
    made = make_points(rows, np.ones(len(rows)) if given is None else given)
    return seed_cells(made.planes[:-1], made.weights, made.size, k, alpha, beta)[0]
