"""From regions of cells to regions of pixels, with borders that follow the pixels' own colours."""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel

MARGIN = 2  # Cells repeated round the grid, so that every pixel has 4 × 4 about it.
NOISE, REACH = 2.0, 0.02  # See `draw_borders`.
_FLOOR = 1e-9  # Lets nearness decide between two regions of just the pixel's colour.


@kernel
def first_pixel(gap: int, pixels: int, cells: int) -> int:
    """The first pixel whose centre is at or past that of cell ``gap - 1``, from 0 to `pixels`.

    Gap g is the stretch between the centres of cells g - 1 and g. Its pixels have the same cells about them.
    """
    return min(max(((2 * gap - 1) * pixels + cells - 1) // (2 * cells), 0), pixels)


@helper
def _binomial(offset: int) -> float:
    return np.float32(0.5 if offset == 1 else 0.25 if offset == 0 or offset == 2 else 0.0)


@helper
def _gather(sketch: tuple, row: int, column: int, rivals: np.ndarray, table: np.ndarray) -> tuple[int, float]:
    """List the regions in a window. Returns how many, and the noise.

    A region's row of `table` gets its presence at the four inner cells, its number of cells, and its tone.
    """
    basins, owners, tones = sketch
    count, noise, depth = 0, np.float32(0), tones.shape[1] - 1
    for dy in range(4):
        for dx in range(4):
            basin = np.uint64(basins[np.uint64(row + dy), np.uint64(column + dx)])
            rivals[np.uint64(count)] = owners[basin]
            at = np.uint64(0)
            while rivals[at] != owners[basin]:
                at += np.uint64(1)
            if at == np.uint64(count):
                count += 1
                for entry in range(5 + depth):
                    table[at, entry] = 0
            for corner in range(4):
                table[at, corner] += _binomial(dy - corner // 2) * _binomial(dx - corner % 2)
            table[at, 4] += np.float32(1)
            for band in range(depth):
                table[at, 5 + band] += tones[basin, band]
            noise += tones[basin, depth]
    for rival in range(count):
        for band in range(depth):
            table[rival, 5 + band] /= table[rival, 4]
    return count, noise * np.float32(NOISE / 16) + np.float32(_FLOOR)


@kernel
def draw_borders(
    values: np.ndarray, bands: np.ndarray, height: int, sketch: tuple, first: int, last: int, out: np.ndarray
) -> None:
    """Label stretched `values`: the rows of pixels from the `first_pixel` of `first` to that of `last`.

    `sketch` is the grid of basins with its `MARGIN`, each basin's region, and each one's tone: a colour and a
    variance. Of the regions in the 4 × 4 cells about it, a pixel takes the one with the least
    ``(distance² + NOISE * variance) / (presence + REACH)``: colour decides at a clean edge, and nearness
    where the colours are alike or noisy. The distance is to the mean tone of the region's cells there,
    and its presence is its share of the cells, blurred by (1, 2, 1) / 4 and interpolated.
    """
    basins, owners, _ = sketch
    rows, columns, width = basins.shape[0] - 2 * MARGIN, basins.shape[1] - 2 * MARGIN, out.shape[1]
    top, lefts = first_pixel(first, height, rows), empty(columns + 2, np.int64)
    for column in range(columns + 2):
        lefts[column] = first_pixel(column, width, columns)
    sole, pixel = empty(basins.shape[1], np.int16), empty(bands.size, np.float32)
    rivals, table = empty(17, np.int16), empty((16, 5 + bands.size), np.float32)
    for row in range(first, last):
        upper, lower = first_pixel(row, height, rows), first_pixel(row + 1, height, rows)
        for column in range(sole.size):  # The one region of its four cells, or -1 if they have several.
            owner = owners[np.uint64(basins[row, column])]
            for dy in range(1, 4):
                owner = owner if owners[np.uint64(basins[row + dy, column])] == owner else -1
            sole[column] = owner
        column = 0
        while column <= columns:
            owner, end = sole[column], column + 1
            while owner >= 0 and end < sole.size and sole[end] == owner:
                end += 1
            if end - column >= 4:  # Only one region is near these pixels.
                for y in range(upper - top, lower - top):
                    for at in range(np.uint64(lefts[column]), np.uint64(lefts[end - 3])):
                        out[y, at] = owner
                column = end - 3
                continue
            count, noise = _gather(sketch, row, column, rivals, table)
            for y in range(upper, lower):
                down = np.float32((y + 0.5) * (rows / height) + 0.5 - row)
                for x in range(lefts[column], lefts[column + 1]):
                    along = np.float32((x + 0.5) * (columns / width) + 0.5 - column)
                    for band in range(bands.size):
                        pixel[band] = values[np.uint64((y - top) * width + x), np.uint64(bands[band])]
                    least, winner = np.float32(np.inf), rivals[0]
                    for rival in range(count):
                        misfit = noise
                        for band in range(bands.size):
                            misfit += (pixel[band] - table[rival, 5 + band]) ** 2
                        left = table[rival, 0] + down * (table[rival, 2] - table[rival, 0])
                        right = table[rival, 1] + down * (table[rival, 3] - table[rival, 1])
                        misfit /= left + along * (right - left) + np.float32(REACH)
                        least, winner = min(misfit, least), rivals[rival] if misfit < least else winner
                    out[np.uint64(y - top), np.uint64(x)] = winner
            column += 1
