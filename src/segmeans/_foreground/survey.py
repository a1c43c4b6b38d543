"""What is settled once for the whole image: its polarity, how far it is shrunk, and its things' look."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from .._kernels.foreground.cutting import OFFSET, SHARP, SOFT
from .._kernels.foreground.layers import PAD
from .._kernels.foreground.tiles import COUNT, GRAIN, TILE, VALUES
from .network import USUAL_WIDTH, View, Votes, size_hint
from .strips import Planes
from .tiles import Level, Tiles, summarise

# Gives the rules for some rows of tiles, and the row at which they start.
RulesOfRows = Callable[[int, int], tuple[np.ndarray, int]]
# Gives the votes for bright and for dark things, of a copy that is shrunk so often, under a `size_hint`.
Vote = Callable[[int, np.ndarray], tuple[Votes, Votes]]

_WIDEST = 56  # The network does better on wider things than this if the image is shrunk first.
_DOUBTFUL = 32  # Things that seem wider than this may be the grain of far wider ones.
_SURE_ODDS = 3  # A polarity that has fewer times the other's votes is in doubt.
_SMALLEST = 48  # Pixels along the longer side of a shrunk copy, at least.
_NO_VOTES = 1e-12  # The weight of no votes, so that it can be divided by.
_SHARP_SHARE = 0.25  # The rules of a copy look at the pixel itself this much, which keeps corners.
_STEEPEST = 0.12  # The most that the image's noise may change a pixel's score by, under the rules of a copy.


class Verdict(NamedTuple):
    """What the network is told when it gives its rules, which are for the copy that is shrunk so often."""

    shrinks: int
    hint: np.ndarray
    bright: bool
    context: np.ndarray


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


def reach_verdict(vote: Vote, side: int, polarity: str, size: float | None) -> Verdict:
    """Look at an image with this longer side, and at ever smaller copies while its things are too wide.

    Where one size leaves doubt, the next smaller copy is asked too.
    """
    most, shrinks = _most_shrinks(side), 0
    while size and size > _WIDEST and shrinks < most:
        shrinks, size = shrinks + 1, size / TILE
    hint = size_hint(size)
    polls = {shrinks: vote(shrinks, hint)}

    def odds() -> float:
        """For bright things. Every size that has been looked at has a say."""
        if polarity != "auto":
            return math.inf if polarity == "bright" else 0.0
        return math.prod(for_bright.weight / for_dark.weight for for_bright, for_dark in polls.values())

    def winners(shrinks: int) -> Votes:
        return polls[shrinks][odds() < 1]

    while size is None and shrinks < most:
        if _width(winners(shrinks)) <= _DOUBTFUL and not 1 / _SURE_ODDS < odds() < _SURE_ODDS:
            break
        polls[shrinks + 1] = vote(shrinks + 1, hint)
        if not _too_wide(winners(shrinks), winners(shrinks + 1)):
            break
        shrinks += 1
    votes = winners(shrinks)
    return Verdict(shrinks, hint, odds() >= 1, votes.context / votes.weight)


def _most_shrinks(side: int) -> int:
    smaller = -(-side // TILE)
    return 0 if smaller < _SMALLEST else 1 + _most_shrinks(smaller)


def _width(votes: Votes) -> float:
    return USUAL_WIDTH * 2 ** (votes.width / votes.weight)


def _too_wide(votes: Votes, of_copy: Votes) -> bool:
    """Whether the things are too wide. The copy has a say if it sees as large an area of them."""
    width = _width(votes)
    if _DOUBTFUL < width <= _WIDEST and of_copy.weight * TILE**2 >= votes.weight:
        width = math.sqrt(width * _width(of_copy) * TILE)
    return width > _WIDEST


def total_votes(votes: Iterable[Votes]) -> Votes:
    weights, widths, contexts = zip(*votes, strict=True)
    return Votes(max(sum(weights), _NO_VOTES), sum(widths), np.sum(contexts, axis=0))
