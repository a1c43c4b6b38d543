"""Plain twins of the outlines, hulls, growth and widening, taken from the pixels."""

import numpy as np
from scipy.spatial import ConvexHull


def edges(mask):
    """The unit steps from corner to corner along a mask's outline, with the mask on their left as shown."""
    steps = set()
    for y, x in np.argwhere(mask).tolist():
        corners = [(y - 0.5, x - 0.5), (y + 0.5, x - 0.5), (y + 0.5, x + 0.5), (y - 0.5, x + 0.5)]
        steps |= set(zip(corners, corners[1:] + corners[:1], strict=True))
    return {(a, b) for a, b in steps if (b, a) not in steps}


def corners(mask):
    return np.array([start for start, _ in edges(mask)])


def least_area_and_width(points):
    """Of the rectangles that lie along a side of the points' hull."""
    across = ConvexHull(points).equations[:, :2]
    widths, lengths = (np.ptp(points @ ways.T, axis=0) for ways in (across, across[:, ::-1] * (1, -1)))
    return (widths * lengths).min(), widths.min()


def distances(labels, spacing):
    """The distance of every pixel from each label in turn, from 1."""
    places = np.moveaxis(np.indices(labels.shape), 0, -1) * spacing
    each = (places[..., None, :] - places[labels == label] for label in range(1, labels.max() + 1))
    return np.array([np.linalg.norm(ways, axis=-1).min(axis=-1) for ways in each])


def widen(bits):
    padded = np.pad(bits, 1)
    return padded[:-2] | bits | padded[2:]
