"""Cutting the blocks of a lazy image. A piece is kept or dropped whole, so fragments are joined."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..._dask import PerBlock, Place, check_unchanged
from ..._dask.sums import one_each
from ..._objects.lazy.scattered import Scattered
from ..._objects.lazy.seams import all_rims, join_fragments, on_seams, some_runs, with_any
from ..contrast import count_strong, is_strong, sum_background
from ..pieces import CONNECTIVITY, PIXELS, cut_plane, is_sure, mean_confidence
from ..strips import ImagePlanes
from ..tiles import Tiles, find_levels
from .cuts import Cut, pack_cuts, unpack_cuts
from .sizes import Size, own_planes
from .survey import Rules

_STRONG = 2  # A table of sums over pieces has `count_strong` as a third column.


class _Cutter(NamedTuple):
    """What every block is told."""

    rules: Rules
    shape: tuple[int, ...]  # Of a whole plane.
    least: float  # `min_contrast`.
    backgrounds: np.ndarray | None = None  # With that, the mean of each whole plane's background.

    def cut(self, place: Place, planes: ImagePlanes, above: Any) -> Iterator[Cut]:
        """For each of a block's own planes, its pieces and the table of their sums."""
        tiles = Tiles(find_levels(planes), self.rules.noise)
        for own, plane in enumerate(own_planes(place)):
            rules = self.rules.of_pixels(place, tiles, plane, above)
            pieces, sums = cut_plane(planes, plane, rules, *place.inside[1:])
            strong = np.zeros(pieces.total)
            if self.backgrounds is not None:
                background = self.backgrounds[place.box[0].start + own]
                strong = count_strong(pieces, planes.part(place.inside), own, self.least, background)
            yield pieces, np.column_stack([sums, strong])

    def keeps(self, sums: np.ndarray, usual: float) -> np.ndarray:
        kept = is_sure(sums, usual)
        return kept & is_strong(sums[:, _STRONG], sums[:, PIXELS]) if self.least else kept


class _Seen(NamedTuple):
    """One plane of one block."""

    total: np.ndarray  # The sums of all its pieces together,
    fragments: np.ndarray  # and of each that reaches a seam.
    rim: Scattered


def cut_lazily(image: Size, rules: Rules, above: Any, least: float) -> Any:
    """The lazy mask of (planes, rows, columns)."""
    cutter, tiling = _Cutter(rules, image.shape[1:], least), image.tiling(rules.halo)
    if least:
        sums = image.sum(rules.halo, _sum_backgrounds, np.add, cutter, above, image.shape[0])
        cutter = cutter._replace(backgrounds=sums[:, 1:] / sums[:, :1].clip(1))
    cuts = image.map(rules.halo, _cut, np.uint8, cutter, above, chunks=one_each(tiling.counts)).persist()
    blocks: list[list[_Seen]] = tiling.gather(_look, cutter, cuts)
    verdicts: list[list[tuple[float, np.ndarray]]] = [[] for _ in blocks]
    in_a_plane = math.prod(tiling.counts[1:])
    for first in range(0, len(blocks), in_a_plane):
        slab = slice(first, first + in_a_plane)
        for plane in zip(*blocks[slab], strict=True):
            usual, kept = _judge(cutter, plane)
            for verdict, some in zip(verdicts[slab], kept, strict=True):
                verdict.append((usual, some))
    return tiling.map(_paint, bool, cutter, cuts, PerBlock(verdicts))


def _sum_backgrounds(
    place: Place, planes: ImagePlanes, cutter: _Cutter, above: Any, count: int
) -> np.ndarray:
    sums, part = np.zeros((count, 1 + planes.layers)), planes.part(place.inside)
    for own, (pieces, _) in enumerate(cutter.cut(place, planes, above)):
        sums[place.box[0].start + own] = sum_background(pieces, part, own, cutter.least)
    return sums


def _cut(place: Place, planes: ImagePlanes, cutter: _Cutter, above: Any) -> np.ndarray:
    return pack_cuts(cutter.cut(place, planes, above))


def _look(place: Place, cutter: _Cutter, cuts: np.ndarray) -> list[_Seen]:
    seen = []
    for pieces, sums in unpack_cuts(cuts):
        in_rim = on_seams(pieces.runs, place.box[1:], cutter.shape)
        is_fragment = with_any(pieces, in_rim)
        rim = Scattered.of(some_runs(pieces, in_rim).only(is_fragment), place.box[1:], cutter.shape)
        seen.append(_Seen(sums.sum(axis=0), sums[is_fragment], rim))
    return seen


def _judge(cutter: _Cutter, plane: tuple[_Seen, ...]) -> tuple[float, list[np.ndarray]]:
    """A plane's mean confidence, and which fragments each of its blocks keeps."""
    totals = np.array([seen.total for seen in plane])
    usual = mean_confidence(totals)
    owners = join_fragments(all_rims([seen.rim for seen in plane]), CONNECTIVITY)
    sums = np.zeros((owners.max(initial=-1) + 1, totals.shape[1]))
    np.add.at(sums, owners, np.concatenate([seen.fragments for seen in plane]))
    ends = np.cumsum([len(seen.fragments) for seen in plane])
    return usual, np.split(cutter.keeps(sums, usual)[owners], ends[:-1])


def _paint(
    place: Place, cutter: _Cutter, cuts: np.ndarray, verdicts: list[tuple[float, np.ndarray]]
) -> np.ndarray:
    masks = np.empty([span.stop - span.start for span in place.box], np.uint8)
    for mask, (pieces, sums), verdict in zip(masks, unpack_cuts(cuts), verdicts, strict=True):
        usual, kept_fragments = verdict
        is_fragment = with_any(pieces, on_seams(pieces.runs, place.box[1:], cutter.shape))
        check_unchanged("image", is_fragment.sum() == kept_fragments.size)
        kept = cutter.keeps(sums, usual)
        kept[is_fragment] = kept_fragments
        pieces.renamed(kept - 1).paint(mask)
    return masks.view(bool)
