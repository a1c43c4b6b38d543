"""What is settled once for the whole image: its polarity, how far it is shrunk, and its things' look."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._kernels.foreground.cutting import OFFSET, SHARP, SOFT
from .._kernels.foreground.layers import PAD
from .._kernels.foreground.tiles import COUNT, GRAIN, TILE, VALUES
from .network import USUAL_WIDTH, View, Votes, size_hint
from .tiles import Level, Tiles, summarise

# Gives the rules for some rows of tiles, and the row at which they start.
RulesOfRows = Callable[[int, int], tuple[np.ndarray, int]]

_WIDEST = 56  # The network does better on wider things than this if the image is shrunk first.
_SMALLEST = 48  # Pixels along the longer side of a shrunk copy, at least.
_SHARP_SHARE = 0.25  # The rules of a copy look at the pixel itself this much, which keeps corners.
_STEEPEST = 0.12  # The most that the image's noise may change a pixel's score by, under the rules of a copy.


class Survey(NamedTuple):
    """`sizes` has the image's tiles, and then those of each copy that is `TILE` times smaller again."""

    sizes: list[Tiles]
    views: list[View]  # Of each plane of the smallest copy.
    bright: bool
    context: np.ndarray

    def rules(self, plane: int) -> RulesOfRows:
        """The rules of one plane, at the image's own size. Each plane can be asked for once."""
        last = self.views[plane].finish(self.bright, self.context)
        if len(self.sizes) == 1:
            return last.rules
        grid, _ = last.rules(0, self.sizes[-1].levels[0].rows)
        # A pixel of the copy is a mean of many, so it is more like the image's blur than like its pixels.
        grid[SOFT] += grid[SHARP]
        for tiles in self.sizes[-2::-1]:
            grid = _enlarged(grid, tiles.levels[0])
            _calm(grid, tiles, plane)
        grid[SHARP] = _SHARP_SHARE * grid[SOFT]
        grid[SOFT] -= grid[SHARP]
        return lambda top, bottom: (grid, 0)


def _calm(rules: np.ndarray, tiles: Tiles, plane: int) -> None:
    """Flatten the rules that would turn noise into specks, which a shrunk copy has less of.

    Each rule keeps its answer for the mean of its tile.
    """
    summary = tiles.levels[0].summary[plane, 0]
    if 2 * np.count_nonzero(summary[GRAIN]) <= np.count_nonzero(summary[COUNT]):
        return  # Most tiles are flat, so there is no noise.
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


def survey(tiles: Tiles, polarity: str, size: float | None) -> Survey:
    """Look at the image, and at ever smaller copies while its things are too wide."""
    sizes, odds = [tiles], 1.0
    while True:
        finest = sizes[-1].levels[0]
        last = max(finest.rows, finest.columns) < _SMALLEST
        if size is None or size <= _WIDEST or last:
            hint = size_hint(size)
            views = [View(sizes[-1], plane, hint) for plane in range(len(finest.summary))]
            for_bright, for_dark = (_total([view.votes(side) for view in views]) for side in (True, False))
            odds *= for_bright.weight / for_dark.weight  # Every size that is looked at has a say.
            bright = odds >= 1 if polarity == "auto" else polarity == "bright"
            votes = for_bright if bright else for_dark
            width = size or USUAL_WIDTH * 2 ** (votes.width / votes.weight)
            if width <= _WIDEST or last:
                return Survey(sizes, views, bright, votes.context / votes.weight)
        sizes.append(summarise(finest.means()))
        size = size and size / TILE


def _total(votes: list[Votes]) -> Votes:
    weights, widths, contexts = zip(*votes, strict=True)
    return Votes(sum(weights) + 1e-12, sum(widths), np.sum(contexts, axis=0))
