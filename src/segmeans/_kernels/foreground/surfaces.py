"""Smooth surfaces on the grid of cells. Every array is float32."""

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel, routine

_QUARTER, _EIGHTH, _THREE = np.float32(1 / 4), np.float32(1 / 8), np.float32(3)


@routine
def _halve(grid: np.ndarray, line: np.ndarray, out: np.ndarray) -> None:
    """Blur by (1, 3, 3, 1) both ways and keep every other value. The border is repeated."""
    rows, columns = grid.shape
    for y in range(out.shape[0]):
        a, b, c, d = max(2 * y - 1, 0), 2 * y, min(2 * y + 1, rows - 1), min(2 * y + 2, rows - 1)
        for x in range(columns):
            line[x + 1] = (grid[a, x] + grid[d, x] + _THREE * (grid[b, x] + grid[c, x])) * _EIGHTH
        line[0], line[columns + 1], line[columns + 2] = line[1], line[columns], line[columns]
        for x in range(out.shape[1]):
            out[y, x] = (
                line[2 * x] + line[2 * x + 3] + _THREE * (line[2 * x + 1] + line[2 * x + 2])
            ) * _EIGHTH


@routine
def _blend(
    coarse: np.ndarray,
    weights: np.ndarray,
    doubt: float,
    line: np.ndarray,
    wide: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Turn `sums` into means, to which the `coarse` grid, enlarged bilinearly, adds with weight `doubt`."""
    rows, columns = coarse.shape
    for y in range(sums.shape[0]):
        near, far = y // 2, min(max(y // 2 + 2 * (y & 1) - 1, 0), rows - 1)
        for x in range(columns):
            line[x + 1] = (_THREE * coarse[near, x] + coarse[far, x]) * _QUARTER
        line[0], line[columns + 1] = line[1], line[columns]
        for x in range(columns):
            wide[2 * x] = (_THREE * line[x + 1] + line[x]) * _QUARTER
            wide[2 * x + 1] = (_THREE * line[x + 1] + line[x + 2]) * _QUARTER
        for x in range(sums.shape[1]):
            sums[y, x] = (sums[y, x] + doubt * wide[x]) / (weights[y, x] + doubt)


@kernel
def spread(sums: np.ndarray, weights: np.ndarray, doubt: float) -> None:
    """Turn `sums` of weighted values into local means, which reach as far as they must to find weight.

    Each cell takes the same mean on a grid of half the size as one more value, of weight `doubt` > 0.
    """
    line, wide = empty(sums.shape[1] + 3, np.float32), empty(sums.shape[1] + 1, np.float32)
    all_sums, all_weights = [sums], [weights]
    while all_sums[-1].size > 1:
        rows, columns = all_sums[-1].shape
        for grids in (all_sums, all_weights):
            grids.append(empty(((rows + 1) // 2, (columns + 1) // 2), np.float32))
            _halve(grids[-2], line, grids[-1])
    all_sums[-1][0, 0] /= max(all_weights[-1][0, 0], np.float32(1e-30))
    for level in range(len(all_sums) - 1, 0, -1):
        _blend(all_sums[level], all_weights[level - 1], np.float32(doubt), line, wide, all_sums[level - 1])


@kernel
def enlarge(grid: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """The grid at twice the size, bilinearly, cropped to so many rows and columns."""
    out = zeros((rows, columns), np.float32)
    line, wide = empty(grid.shape[1] + 2, np.float32), empty(2 * grid.shape[1], np.float32)
    _blend(grid, zeros(out.shape, out), np.float32(1), line, wide, out)
    return out


@kernel
def widen(grid: np.ndarray, sign: float) -> np.ndarray:
    """The greatest of each 3×3 cells when `sign` is 1, and the least when it is -1."""
    rows, columns = grid.shape
    out, line, sign = empty(grid.shape, grid), empty(columns + 2, np.float32), np.float32(sign)
    for y in range(rows):
        above, below = max(y - 1, 0), min(y + 1, rows - 1)
        for x in range(columns):
            line[x + 1] = max(sign * grid[above, x], sign * grid[y, x], sign * grid[below, x])
        line[0], line[columns + 1] = line[1], line[columns]
        for x in range(columns):
            out[y, x] = sign * max(line[x], line[x + 1], line[x + 2])
    return out


@helper
def _reached(level: float, floor: float, next_floor: float, step: float) -> float:
    """The level after a move to the next cell. A rise fades out as it nears `step`."""
    rise = next_floor - floor
    return level + max(min(rise, _THREE * (step - rise)), np.float32(0))


@kernel
def level_steps(floor: np.ndarray, step: float, out: np.ndarray) -> None:
    """Lower `out`, a copy of `floor`, to what is left of it without its sudden rises.

    A cell gets the least level that a path can reach it with. Paths run down and right, then up and left.
    """
    (rows, columns), step = floor.shape, np.float32(step)
    for y in range(rows):
        for x in range(columns if y else 0):
            out[y, x] = min(out[y, x], _reached(out[y - 1, x], floor[y - 1, x], floor[y, x], step))
        level = out[y, 0]
        for x in range(columns - 1):
            level = out[y, x + 1] = min(out[y, x + 1], _reached(level, floor[y, x], floor[y, x + 1], step))


@kernel
def flood(floor: np.ndarray, out: np.ndarray) -> None:
    """Carry the levels in `out` to the cells beyond them, as far as `floor` stays that high."""
    rows, columns = floor.shape
    for y in range(rows):
        for x in range(columns if y else 0):
            out[y, x] = max(out[y, x], min(out[y - 1, x], floor[y, x]))
        level = out[y, 0]
        for x in range(columns - 1):
            level = out[y, x + 1] = max(out[y, x + 1], min(level, floor[y, x + 1]))


@kernel
def weigh_edges(
    heights: np.ndarray,
    slopes: np.ndarray,
    gains: np.ndarray,
    limits: tuple[float, float],
    lean: float,
    compact: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's weighted height above the background, and that weight.

    A slope times its gain has no weight up to the first of `limits`, and full weight from the second. Between
    them it goes with the cube, so that strong edges decide, or as `compact` nears 1 with the square root.
    A height counts for at most `lean` times its slope: more is a pattern on top of a shape, not its outline.
    """
    sums, weights = empty(heights.shape, heights), empty(heights.shape, heights)
    faintest, inverse = np.float32(limits[0]), np.float32(1 / limits[1])
    lean, compact, one = np.float32(lean), np.float32(compact), np.float32(1)
    for y in range(heights.shape[0]):
        for x in range(heights.shape[1]):
            slope = slopes[y, x]
            height, steepness = max(heights[y, x], slope * np.float32(0.5)), slope * gains[y, x]
            part = min(steepness * inverse, one)
            gentle = np.sqrt(part) * height / (np.float32(1.5) * slope)
            weight = (one - compact) * part * part * part + compact * gentle
            weight = weight if steepness > faintest else np.float32(0)
            sums[y, x], weights[y, x] = weight * min(height, lean * slope), weight
    return sums, weights
