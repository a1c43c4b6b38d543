import numpy as np
from scipy import ndimage


def convolve(maps, weights, bias):
    """`weights` is (outputs, inputs, side, side)."""
    each = [
        sum(ndimage.correlate(a, b, mode="constant") for a, b in zip(maps, one, strict=True))
        for one in weights
    ]
    return np.array(each) + bias[:, None, None]


def pool(maps, combine):
    padded = np.pad(maps, ((0, 0), (0, maps.shape[1] % 2), (0, maps.shape[2] % 2)))
    return combine(padded.reshape(len(maps), padded.shape[1] // 2, 2, -1, 2), axis=(2, 4))


def enlarge(maps, factor):
    return ndimage.zoom(maps, (1, factor, factor), order=1, mode="grid-constant", grid_mode=True)
