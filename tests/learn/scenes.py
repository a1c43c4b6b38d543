"""Images whose classes no threshold can part, with strokes on them."""

import numpy as np


def rough_discs(shape=(150, 200), seed=0, channels=()):
    """Discs that differ from the ground only in their noise, and their mask."""
    rng = np.random.default_rng(seed)
    y, x = np.indices(shape) + rng.integers(0, 70, (2, 1, 1))
    truth = np.hypot(y % 70 - 35, x % 70 - 35) < 22
    spread = np.where(truth, 25, 4).reshape(shape + (1,) * len(channels))
    return rng.normal(120, spread, shape + channels).clip(0, 255).astype(np.uint8), truth


def stroked(labels, every=12):
    """Marks that show the labels in a few rows."""
    marks = np.zeros(labels.shape, np.int32)
    marks[..., every // 2 :: every, :] = labels[..., every // 2 :: every, :]
    return marks
