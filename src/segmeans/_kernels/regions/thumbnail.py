"""An image as a small grid of cells, each the average of exactly the area that it covers."""

import numpy as np

from ..runtime.arrays import empty, fill, flattened
from ..runtime.compile import helper, kernel
from ..runtime.vector import cast, fma, load, maximum, minimum, splat, store


@kernel
def stretch(values: np.ndarray, keep: np.ndarray, factor: float, low: float, gain: float) -> np.ndarray:
    """``(values * factor - low) * gain`` as float32, clipped to 0 to 1. NaN and pixels left out give 0."""
    out = empty(values.shape, np.float32)
    source, target = flattened(values), flattened(out)
    whole = source.size // 16 * 16
    zero, one = splat(0, np.float32, 16), splat(1, np.float32, 16)
    for at in range(0, whole, 16):
        shares = cast((cast(load(source, at, 16), np.float64) * factor - low) * gain, np.float32)
        store(target, at, minimum(maximum(shares, zero), one))
    for at in range(whole, source.size):
        share = np.float32((np.float64(source[at]) * factor - low) * gain)
        share = share if share > np.float32(0) else np.float32(0)
        target[at] = share if share < np.float32(1) else np.float32(1)
    for pixel in range(keep.size):
        if not keep[pixel]:
            for column in range(values.shape[1]):
                out[pixel, column] = 0
    return out


@helper
def _overlap(pixel: int, cell: int, pixels: int, cells: int) -> float:
    """What a pixel and a cell have in common, along a line of `pixels * cells` units that both divide."""
    return np.float32(min((pixel + 1) * cells, (cell + 1) * pixels) - max(pixel * cells, cell * pixels))


@kernel
def average_cells(
    values: np.ndarray, keep: np.ndarray, bands: np.ndarray, shape: tuple, first: int, last: int, grid: tuple
) -> None:
    """Fill rows `first` to `last` of the `grid`, from the rows of pixels that they touch, after `stretch`.

    Over its kept pixels, a cell gets in the grid's three arrays the mean of each band, their summed variance,
    and the share of its area that they cover. A cell with none gets zeros.
    """
    colours, variances, shares = grid
    (height, width), (rows, columns), count = shape, shares.shape, values.shape[1]
    flat, span, top = flattened(values), width * count, first * height // rows
    room = (count + 3) // 4 * 4
    sums, squares = empty(span + 4, np.float32), empty(span + 4, np.float32)
    kept, spare = empty(width, np.float32), empty(2 * room, np.float32)
    lefts, rights = empty(columns, np.int64), empty(columns, np.int64)
    for column in range(columns):
        lefts[column], rights[column] = column * width // columns, ((column + 1) * width - 1) // columns + 1
    for row in range(first, last):
        fill(sums, 0)
        fill(squares, 0)
        fill(kept, 0)
        for y in range(row * height // rows, ((row + 1) * height - 1) // rows + 1):
            weight, line = _overlap(y, row, height, rows), flat[(y - top) * span :]
            if keep.size:
                flags = keep[(y - top) * width :]
                for x in range(width):
                    kept[x] += weight if flags[x] else np.float32(0)
            else:
                for x in range(width):
                    kept[x] += weight
            for at in range(span):
                sums[at] += weight * line[at]
                squares[at] += weight * line[at] * line[at]
        for column in range(columns):
            for four in range(0, room, 4):
                mean = square = splat(0, np.float32, 4)
                area = np.float32(0)
                for x in range(lefts[column], rights[column]):
                    weight = _overlap(x, column, width, columns)
                    mean = fma(load(sums, x * count + four, 4), weight, mean)
                    square = fma(load(squares, x * count + four, 4), weight, square)
                    area += weight * kept[np.uint64(x)]
                inverse = np.float32(1) / max(area, np.float32(1))
                mean = mean * inverse
                store(spare, four, mean)
                store(spare, room + four, square * inverse - mean * mean)
            variance = np.float32(0)
            for band in range(bands.size):
                colours[row, column, band] = min(spare[np.uint64(bands[band])], np.float32(1))
                variance += spare[np.uint64(room + bands[band])]
            variances[row, column] = max(variance, np.float32(0))
            shares[row, column] = area * np.float32(1 / (height * width))
