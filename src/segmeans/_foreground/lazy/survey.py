"""The survey of a lazy image: its noise and votes at each size, and the rules that copies hand down."""

from typing import Any, NamedTuple

import numpy as np

from ..._dask import Place, Tiling
from ..._dask.sums import computed
from ..._kernels.foreground.layers import PAD
from ..._kernels.foreground.tiles import TILE
from ..network import View, Votes
from ..noise import Histogram, count_ranges, find_noise
from ..strips import Planes
from ..survey import RulesOfRows, count_grain, finer_rules, rules_of_copy, rules_of_pixels
from ..tiles import Level, Tiles, find_levels
from ..verdict import Verdict, reach_verdict, total_votes
from .sizes import GRID, NETWORK, TILES, Size, own_planes, own_tiles, shrunk_chunks

_MAPS = 4  # Of a grid of rules.


class Rules(NamedTuple):
    """All that a block needs to find its rules, but for its part of any that a shrunk copy hands down."""

    verdict: Verdict
    noise: float
    grain: np.ndarray | None  # If the rules are handed down, `count_grain` of each whole plane.

    @property
    def halo(self) -> tuple[int, ...]:
        return NETWORK if self.grain is None else TILES

    def of_pixels(self, place: Place, tiles: Tiles, plane: int, above: np.ndarray | None) -> RulesOfRows:
        if above is None:
            return (
                View(tiles, plane, self.verdict.hint).finish(self.verdict.bright, self.verdict.context).rules
            )
        return rules_of_pixels(self.of_copy(place, tiles, plane, above))

    def of_copy(self, place: Place, tiles: Tiles, plane: int, above: np.ndarray | None) -> np.ndarray:
        if above is None or self.grain is None:
            return rules_of_copy(self.of_pixels(place, tiles, plane, None), tiles)
        grid = np.pad(np.moveaxis(above[plane], -1, 0), ((0, 0), (PAD, PAD), (0, 1)))
        return finer_rules(grid, tiles, plane, self.grain[place.box[0].start + plane])


def survey_sizes(image: Size, polarity: str, size: float | None) -> tuple[Verdict, list[Size], list[float]]:
    """The verdict, the image and its shrunk copies, and the noise of each."""
    sizes, noises = [image], [_noise(image)]

    def vote(shrinks: int, hint: np.ndarray) -> tuple[Votes, Votes]:
        while len(sizes) <= shrinks:
            sizes.append(sizes[-1].shrunk())
            noises.append(_noise(sizes[-1]))
        return sizes[-1].sum(NETWORK, _vote, _add_votes, noises[-1], hint)

    verdict = reach_verdict(vote, max(image.shape[1:]), polarity, size)
    return verdict, sizes[: verdict.shrinks + 1], noises[: verdict.shrinks + 1]


def hand_down(verdict: Verdict, sizes: list[Size], noises: list[float]) -> tuple[Rules, Any]:
    """The image's rules, and those of its shrunk copy, if any, cut to go with the image's blocks."""
    rules, above = Rules(verdict, noises[-1], None), None
    for copy, finer, noise in zip(sizes[:0:-1], sizes[-2::-1], noises[-2::-1], strict=True):
        # Were these lazy, each block of the image would wait in memory for all within the copy's reach.
        grid = computed(copy.map_tiles(rules.halo, _rules_of_copy, _MAPS, rules, above))
        chunks = shrunk_chunks(finer.chunks, TILE**2)
        above = Tiling(chunks, tuple(depth // TILE**2 for depth in finer.tiling(TILES).halo)).cut(grid)
        rules = Rules(verdict, noise, finer.sum(TILES, _grain, np.add, finer.shape[0]))
    return rules, above


def _rules_of_copy(place: Place, planes: Planes, rules: Rules, above: np.ndarray | None) -> np.ndarray:
    tiles = Tiles(find_levels(planes), rules.noise)
    grids = (tiles.levels[0].inside(rules.of_copy(place, tiles, plane, above)) for plane in own_planes(place))
    return np.moveaxis(np.stack([grid[:, *own_tiles(place)] for grid in grids]), 1, -1)


def _grain(place: Place, planes: Planes, count: int) -> np.ndarray:
    grain = np.zeros((count, 2), np.int64)
    grain[place.box[0]] = [count_grain(plane[0]) for plane in _own_summary(place, planes)]
    return grain


def _own_summary(place: Place, planes: Planes) -> np.ndarray:
    finest: Level = find_levels(planes)[0]
    return finest.inside(finest.summary)[:, :, :, *own_tiles(place)]


def _vote(place: Place, planes: Planes, noise: float, hint: np.ndarray) -> tuple[Votes, Votes]:
    tiles, own = Tiles(find_levels(planes), noise), own_tiles(place, GRID // 2)
    views = (View(tiles, plane, hint) for plane in own_planes(place))
    return _add_votes(*((view.votes(True, own), view.votes(False, own)) for view in views))


def _add_votes(*pairs: tuple[Votes, Votes]) -> tuple[Votes, Votes]:
    for_bright, for_dark = map(total_votes, zip(*pairs, strict=True))
    return for_bright, for_dark


def _noise(size: Size) -> float:
    count, rows, columns = map(sum, shrunk_chunks(size.chunks, TILE))
    spans = [place.box[1] for place in size.tiling(TILES).places()]

    def ranges_of(step: int) -> Histogram:
        only = [at for at, span in enumerate(spans) if _first_row(span, step) * TILE < span.stop - span.start]
        looked_at = count * -(-rows // step) * columns
        return size.sum(TILES, _count_ranges, _add_histograms, step, looked_at, only=only)

    return find_noise(count * columns, rows, ranges_of)


def _first_row(span: slice, step: int) -> int:
    """A block's first row of tiles whose number in the image is a multiple of `step`."""
    return -(span.start // TILE) % step


def _count_ranges(place: Place, planes: Planes, step: int, looked_at: int) -> Histogram:
    some = _own_summary(place, planes)[..., _first_row(place.box[1], step) :: step, :]
    return count_ranges(some, looked_at)


def _add_histograms(a: Histogram, b: Histogram) -> Histogram:
    values, bins = np.unique(np.concatenate([a[0], b[0]]), return_inverse=True)
    return values, np.bincount(bins, np.concatenate([a[1], b[1]]), values.size).astype(np.int64)
