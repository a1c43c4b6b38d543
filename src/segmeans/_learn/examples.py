"""The features of chosen pixels, as the network will meet them when it labels."""

import numpy as np

from .._model.pyramid import LEVELS, Projection, Pyramid, parts_of, plane_shape
from .._pixels import Pixels

_MOST_PLANES = 8  # More bands are reduced to this many mixtures.
_CLASS_EMPHASIS = 10  # In choosing those, variance between the classes counts this much more than the rest.
_WILD = 100  # A value is wild if it lies this many times the span of the usual ones beyond them.
_USUAL = 0.05, 0.95  # The usual values of a class lie between these quantiles.
_TAPS = np.arange(3)  # However often a level is enlarged, a pixel depends on three of its own along an axis.


def find_wild(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Which rows of (pixels, channels) values would drown the rest, as a hot pixel does.

    Every class keeps some pixels.
    """
    values = values / (4 * _WILD)  # Nothing below can then overflow.
    groups = [classes == each for each in np.unique(classes)]
    usual = np.concatenate([np.quantile(values[group], _USUAL, axis=0, method="nearest") for group in groups])
    low, high = usual.min(axis=0), usual.max(axis=0)
    beyond = np.maximum(values - high, low - values)
    wild = ((beyond > _WILD * (high - low)) & (high > low)).any(axis=1)
    for group in groups:
        wild[group] &= not wild[group].all()
    return wild


def find_projection(values: np.ndarray, members: np.ndarray) -> Projection:
    """Principal axes of (pixels, channels) values. `members` numbers their classes from 0, with no gap."""
    # Dividing by a power of two is exact, and keeps sums of the largest floats in range.
    units = 2.0 ** np.maximum(np.frexp(np.abs(values).max(axis=0))[1] - 1000.0, 0)
    values = values / units
    offsets = values.mean(axis=0)
    centred = values - offsets
    spans = np.abs(centred).max(axis=0)  # Dividing by these keeps the squares in range.
    varies = spans > 1e-12 * np.abs(offsets) + np.finfo(np.float64).tiny
    spans = np.where(varies, spans, np.where(offsets, np.abs(offsets), 1))
    gains = 1 / spans / np.where(varies, (centred / spans).std(axis=0), 1)
    standard = centred * gains
    means = np.array([standard[members == member].mean(axis=0) for member in range(members.max() + 1)])
    scatter = standard.T @ standard / len(standard) + _CLASS_EMPHASIS * means.T @ means / len(means)
    axes = np.linalg.eigh(scatter).eigenvectors.T[::-1][:_MOST_PLANES]
    signs = np.where(axes.sum(axis=1, keepdims=True) < 0, -1, 1)
    return Projection(offsets * units, gains / units, axes * signs / np.sqrt(values.shape[1]))


def features_at(pixels: Pixels, projection: Projection, positions: np.ndarray) -> np.ndarray:
    """The (features, pixels) at flat positions. Only the parts of the image that hold some are read."""
    found = np.empty((sum(projection.feature_counts), len(positions)), np.float32)
    pyramid, shape = Pyramid(pixels, projection), plane_shape(pixels)
    *planes, rows, columns = np.unravel_index(positions, shape)
    for part in parts_of(pixels):
        ys, xs = rows - part.top, columns - part.left
        inside = (ys >= 0) & (ys < part.height) & (xs >= 0) & (xs < part.width)
        for indices, index in zip(planes, part.plane, strict=True):
            inside &= indices == index
        if inside.any():
            pyramid.build(part)
            found[:, inside] = _interpolate(pyramid, ys[inside], xs[inside])
    return found


def _interpolate(pyramid: Pyramid, ys: np.ndarray, xs: np.ndarray) -> np.ndarray:
    """Every level's features at these places in the pyramid's part."""
    found = [pyramid.features(0)[:, ys, xs]]
    down = across = np.tile(_TAPS == 0, (len(ys), 1)).astype(np.float32)
    for level in range(1, LEVELS):
        (ys, down), (xs, across) = _coarser(ys, down), _coarser(xs, across)
        features = pyramid.features(level)
        count, height, width = features.shape
        # A tap beyond the edge has no weight.
        rows, columns = (
            np.minimum(ys[:, None] + _TAPS, height - 1),
            np.minimum(xs[:, None] + _TAPS, width - 1),
        )
        around = features.reshape(count, -1).take(rows[:, :, None] * width + columns[:, None, :], axis=1)
        found.append(np.einsum("fpyx,pyx->fp", around, down[:, :, None] * across[:, None, :]))
    return np.concatenate(found)


def _coarser(firsts: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Three weighted pixels in a line, from `firsts` on, as the three coarser ones that they come from."""
    from_even = np.array([[3, 1, 0], [1, 3, 0], [0, 3, 1]], np.float32) / 4
    from_odd = np.array([[1, 3, 0], [0, 3, 1], [0, 1, 3]], np.float32) / 4
    return firsts // 2, np.where(firsts[:, None] % 2, weights @ from_odd, weights @ from_even)
