"""The watershed of a grid of cells: many small basins that seldom cross an edge, and what each holds."""

import numpy as np

from ..objects.union_find import join, number_sets
from ..runtime.arrays import empty, fill, flattened, zeros
from ..runtime.compile import helper, kernel

FLAT = 0.01  # Slopes under this are rounding.


@helper
def _blur(source: np.ndarray, step: int, out: np.ndarray) -> None:
    middle, last = source[step:], source[2 * step :]
    for at in range(last.size):
        out[at] = np.float32(0.5) * middle[at] + np.float32(0.25) * (source[at] + last[at])


@kernel
def slopes(planes: np.ndarray, out: np.ndarray) -> None:
    """The length of the gradient, by central differences after a blur by (1, 2, 1) / 4 along each axis.

    A row of `planes` is one coordinate of a grid shaped like `out`, whose edge cells are first repeated.
    """
    rows, columns = out.shape
    width = columns + 4
    padded, half = zeros((rows + 4) * width, np.float32), zeros((rows + 4) * width, np.float32)
    fill(out, 0)
    for plane in range(planes.shape[0]):
        for y in range(rows + 4):
            source, target = planes[plane, min(max(y - 2, 0), rows - 1) * columns :], padded[y * width :]
            for x in range(columns):
                target[x + 2] = source[x]
            for x in range(2):
                target[x], target[columns + 2 + x] = source[0], source[columns - 1]
        _blur(padded, 1, half)
        _blur(half, width, padded)
        for y in range(rows):
            up, level, down = padded[y * width :], padded[(y + 1) * width :], padded[(y + 2) * width :]
            for x in range(columns):
                across, along = level[x + 2] - level[x], down[x + 1] - up[x + 1]
                out[y, x] += across * across + along * along
    for y in range(rows):
        for x in range(columns):
            out[y, x] = np.float32(0.5) * np.sqrt(out[y, x])


@kernel
def watershed(heights: np.ndarray, basins: np.ndarray) -> int:
    """Number the basins of `heights`, which has a margin of one infinite cell that int32 `basins` lacks.

    Each cell joins its lowest 4-neighbour if that is lower (ties: up, left, right, down). Neighbours both
    under `FLAT` join too. Infinite cells get -1. Returns the number of basins.
    """
    rows, columns = basins.shape
    parents, steps = flattened(basins), empty(columns, np.int32)
    for cell in range(parents.size):
        parents[cell] = cell
    for y in range(rows):
        up, level, down = heights[y], heights[y + 1], heights[y + 2]
        for x in range(columns):
            lowest, step = level[x + 1], 0
            lowest, step = min(up[x + 1], lowest), -columns if up[x + 1] < lowest else step
            lowest, step = min(level[x], lowest), -1 if level[x] < lowest else step
            lowest, step = min(level[x + 2], lowest), 1 if level[x + 2] < lowest else step
            steps[x] = columns if down[x + 1] < lowest else step
        for x in range(columns):
            cell = y * columns + x
            if level[x + 1] == np.inf:
                parents[cell] = -1
                continue
            join(parents, cell, cell + steps[x])
            if level[x + 1] < FLAT:
                if up[x + 1] < FLAT:
                    join(parents, cell, cell - columns)
                if level[x] < FLAT:
                    join(parents, cell, cell - 1)
    return number_sets(parents)


@kernel
def count_classes(
    basins: np.ndarray, classes: np.ndarray, shares: np.ndarray, histograms: np.ndarray
) -> None:
    """``histograms[basins[i], classes[i]] += shares[i]`` for each cell that has a basin."""
    for cell in range(basins.size):
        if basins[cell] >= 0:
            histograms[np.uint64(basins[cell]), np.uint64(classes[cell])] += shares[cell]


@kernel
def basin_tones(
    basins: np.ndarray, slope: np.ndarray, colours: np.ndarray, variances: np.ndarray, tones: np.ndarray
) -> None:
    """Write a row of `tones` for each basin: its mean colour, then its cells' mean variance.

    The other arrays have a row for each cell. A cell weighs ``1 / (slope + FLAT)²``, so that those which
    straddle an edge hardly count.
    """
    depth, totals = colours.shape[1], zeros(tones.shape, np.float64)
    weights = zeros(tones.shape[0], np.float64)
    for cell in range(basins.size):
        if basins[cell] >= 0:
            basin, weight = np.uint64(basins[cell]), 1 / (slope[cell] + FLAT) ** 2
            for band in range(depth):
                totals[basin, band] += weight * colours[cell, band]
            totals[basin, depth] += weight * variances[cell]
            weights[basin] += weight
    for basin in range(tones.shape[0]):
        for band in range(depth + 1):
            tones[basin, band] = totals[basin, band] / weights[basin]


@kernel
def basin_contacts(basins: np.ndarray, slope: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `ends` and `borders` (see `merging`) of each pair of cells in different basins.

    Each border has length 1, and its strength is the steeper of the two cells' slopes.
    """
    ends, borders = empty((2 * basins.size, 2), np.int32), empty((2 * basins.size, 2), np.float32)
    count = np.uint64(0)
    for down in range(2):
        for y in range(basins.shape[0] - down):
            here, there = basins[y], basins[y + down, 1 - down :]
            ours, theirs = slope[y], slope[y + down, 1 - down :]
            for x in range(there.size):  # Write every pair, and keep some: a branch would often mispredict.
                ends[count, 0], ends[count, 1] = here[x], there[x]
                borders[count, 0], borders[count, 1] = 1, max(ours[x], theirs[x])
                count += np.uint64((here[x] != there[x]) & (min(here[x], there[x]) >= 0))
    return ends[:count], borders[:count]
