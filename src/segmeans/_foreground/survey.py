"""Looking at an image and at its shrunk copies, and bringing the rules of a copy to the image's size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._kernels.foreground.cutting import OFFSET, SHARP, SOFT
from .._kernels.foreground.layers import PAD
from .._kernels.foreground.tiles import COUNT, GRAIN, TILE, VALUES
from .network import View, Votes
from .strips import Planes
from .tiles import Level, Tiles, summarise
from .verdict import Verdict, reach_verdict, total_votes

# Gives the rules for some rows of tiles, and the row at which they start.
RulesOfRows = Callable[[int, int], tuple[np.ndarray, int]]

_SHARP_SHARE = 0.25  # The rules of a copy look at the pixel itself this much, which keeps corners.
_STEEPEST = 0.12  # The most that the image's noise may change a pixel's score by, under the rules of a copy.


class Survey(NamedTuple):
    """`sizes` has the image's tiles, and then those of each copy that is `TILE` times smaller again."""

    sizes: list[Tiles]
    views: list[View]  # Of each plane of the last of those.
    verdict: Verdict

    def rules(self, plane: int) -> RulesOfRows:
        """The rules of one plane, at the image's own size. Each plane can be asked for once."""
        rules = self.views[plane].finish(self.verdict.bright, self.verdict.context).rules
        if len(self.sizes) == 1:
            return rules
        grid = rules_of_copy(rules, self.sizes[-1])
        for tiles in self.sizes[-2::-1]:
            grid = finer_rules(grid, tiles, plane, count_grain(tiles.levels[0].summary[plane, 0]))
        return rules_of_pixels(grid)


def rules_of_copy(rules: RulesOfRows, tiles: Tiles) -> np.ndarray:
    """The whole grid of the network's rules for a shrunk copy."""
    grid, _ = rules(0, tiles.levels[0].rows)
    # A pixel of the copy is a mean of many, so it is more like the image's blur than like its pixels.
    grid[SOFT] += grid[SHARP]
    return grid


def finer_rules(grid: np.ndarray, tiles: Tiles, plane: int, grain: np.ndarray) -> np.ndarray:
    """From the rules of a copy, those of the next larger size. `grain` is the whole plane's `count_grain`."""
    grid, (grainy, filled) = _enlarged(grid, tiles.levels[0]), grain
    if 2 * grainy > filled:  # Otherwise most tiles are flat, so there is no noise.
        _calm(grid, tiles, plane)
    return grid


def rules_of_pixels(grid: np.ndarray) -> RulesOfRows:
    """From the `finer_rules` of the image's own size."""
    grid[SHARP] = _SHARP_SHARE * grid[SOFT]
    grid[SOFT] -= grid[SHARP]
    return lambda top, bottom: (grid, 0)


def count_grain(summary: np.ndarray) -> np.ndarray:
    """How many tiles of one layer's summary are not flat, and how many are not empty."""
    return np.array([np.count_nonzero(summary[GRAIN]), np.count_nonzero(summary[COUNT])])


def _calm(rules: np.ndarray, tiles: Tiles, plane: int) -> None:
    """Flatten the rules that would turn noise into specks, which a shrunk copy has less of.

    Each rule keeps its answer for the mean of its tile.
    """
    summary = tiles.levels[0].summary[plane, 0]
    steepest = _STEEPEST / tiles.noise
    flatter = rules[SOFT].clip(-steepest, steepest)
    rules[OFFSET] += (rules[SOFT] - flatter) * summary[VALUES] / summary[COUNT].clip(1)
    rules[SOFT] = flatter


def _enlarged(rules: np.ndarray, level: Level) -> np.ndarray:
    """The rules of a shrunk copy, enlarged bilinearly to the tiles whose means are its pixels."""
    for axis, count in (1, level.rows), (2, level.columns):
        places = ((np.arange(count, dtype=np.float32) + 0.5) / TILE - 0.5).clip(0, (count - 1) // TILE)
        before = places.astype(np.intp) + (PAD if axis == 1 else 0)
        shares = np.expand_dims(places % 1, (0, 3 - axis))
        rules = rules.take(before, axis) * (1 - shares) + rules.take(before + 1, axis) * shares
    grid = np.zeros((len(rules), *level.summary.shape[-2:]), np.float32)
    level.inside(grid)[...] = rules
    return grid


def survey(planes: Planes, polarity: str, size: float | None) -> Survey:
    """Of an image in memory."""
    sizes, views = [summarise(planes)], dict[int, list[View]]()

    def vote(shrinks: int, hint: np.ndarray) -> tuple[Votes, Votes]:
        while len(sizes) <= shrinks:
            sizes.append(summarise(sizes[-1].levels[0].means()))
        seen = views[shrinks] = [View(sizes[shrinks], plane, hint) for plane in range(planes.count)]
        for_bright, for_dark = (total_votes(view.votes(side) for view in seen) for side in (True, False))
        return for_bright, for_dark

    verdict = reach_verdict(vote, max(planes.height, planes.width), polarity, size)
    return Survey(sizes[: verdict.shrinks + 1], views[verdict.shrinks], verdict)
