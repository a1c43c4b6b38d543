"""Plain twins of the kernels that make the pyramid and its features."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

BINOMIAL = np.outer([1, 3, 3, 1], [1, 3, 3, 1]) / 64
BLUR, SLOPE, BEND = np.array([1, 2, 1]) / 4, np.array([-1, 0, 1]) / 2, np.array([1, -2, 1])


def project(values, offsets, gains, mix):
    return mix @ np.clip((values - offsets) * gains, -1e4, 1e4).T


def fill_gaps(planes, keep, reach):
    filled, known = np.zeros_like(planes), np.zeros_like(keep)
    for y, x in np.ndindex(keep.shape):
        near = [at for at in np.flatnonzero(keep[y]) if abs(at - x) <= reach]
        if near:
            filled[:, y, x], known[y, x] = planes[:, y, near[np.abs(np.array(near) - x).argmin()]], True
    return filled, known


def halve(fine):
    windows = sliding_window_view(fine, (4, 4), (1, 2))[:, ::2, ::2]
    means = (windows * BINOMIAL).sum(axis=(3, 4))
    roughness = np.sqrt(np.abs(windows[0] - means[0, ..., None, None]).mean(axis=(2, 3)))
    return np.concatenate((means, [roughness]))


def describe(planes):
    """For all but the outermost pixels."""

    def filtered(down, across):
        return (sliding_window_view(planes[0], (3, 3)) * np.outer(down, across)).sum(axis=(2, 3))

    dxx, dyy = filtered(BLUR, BEND), filtered(BEND, BLUR)
    gradient = np.hypot(filtered(BLUR, SLOPE), filtered(SLOPE, BLUR))
    anisotropy = np.hypot(dxx - dyy, 2 * filtered(SLOPE, SLOPE))
    shapes = filtered(BLUR, BLUR), dxx + dyy, np.sqrt(gradient), np.sqrt(anisotropy)
    return np.concatenate((planes[:, 1:-1, 1:-1], shapes))
