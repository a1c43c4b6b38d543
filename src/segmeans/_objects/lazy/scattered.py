"""Runs that have left their block, and so are placed in the whole image."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..._dask import Box, Tiling
from ..pieces import Pieces
from ..runs import Runs, check_count, spell_out


class Scattered(NamedTuple):
    """Runs in any order. Unlike `Runs`, they take no room for the rows that they skip."""

    shape: tuple[int, ...]  # Of the whole image.
    starts: np.ndarray  # As indices into the flattened image.
    lengths: np.ndarray
    values: np.ndarray
    names: np.ndarray

    @classmethod
    def of(cls, pieces: Pieces, box: Box, shape: tuple[int, ...]) -> "Scattered":
        """The runs of pieces that were found in one box of an image of this shape."""
        runs = pieces.runs
        starts = in_whole(runs.flat_ranges()[0], box, shape)
        return cls(shape, starts, runs.lengths, runs.values, pieces.names)

    @classmethod
    def joined(cls, several: Iterable["Scattered"]) -> "Scattered":
        shapes, *arrays = zip(*several, strict=True)
        return cls(shapes[0], *map(np.concatenate, arrays))

    def take(self, chosen: np.ndarray) -> "Scattered":
        return Scattered(self.shape, *(array[chosen] for array in self[1:]))

    def named(self, names: np.ndarray | int) -> "Scattered":
        """With a new name for each run, or one for all."""
        return self._replace(names=np.broadcast_to(names, self.starts.shape).astype(np.int32))

    def numbered_from(self, first: int) -> "Scattered":
        """With the names in the same order, but counted from `first` without gaps."""
        return self.named(first + np.unique(self.names, return_inverse=True)[1])

    def frame(self) -> Box:
        """The least box that holds the runs and every pixel beside them. There must be a run."""
        places = np.unravel_index(self.starts, self.shape)
        lasts = *places[:-1], places[-1] + self.lengths - 1
        return tuple(
            slice(max(int(first.min()) - 1, 0), min(int(last.max()) + 2, side))
            for first, last, side in zip(places, lasts, self.shape, strict=True)
        )

    def placed(self, box: Box | None = None) -> Pieces:
        """As pieces in a box that holds them all; by default, the whole image.

        Runs of one name and value that a seam has cut become one again.
        """
        box = box or whole_box(self.shape)
        shape = box_shape(box)
        _, starts, lengths, values, names = self.take(self.starts.argsort(kind="stable"))
        places = [at - span.start for at, span in zip(np.unravel_index(starts, self.shape), box, strict=True)]
        rows, lefts = np.ravel_multi_index(places[:-1], shape[:-1]), places[-1]
        heads = lefts == 0
        heads[:1] = True
        heads[1:] |= (np.diff(starts) != lengths[:-1]) | (values[1:] != values[:-1]) | (np.diff(names) != 0)
        check_count(int(heads.sum()))
        firsts = rows[heads].searchsorted(np.arange(math.prod(shape[:-1]) + 1))
        ends = firsts, lefts[heads], (lefts + lengths)[np.roll(heads, -1)]
        firsts, lefts, rights = (each.astype(np.int32) for each in ends)
        runs = Runs(shape, firsts, lefts, rights, values[heads])
        return Pieces(runs, names[heads], int(names.max(initial=-1)) + 1)

    def by_block(self, tiling: Tiling) -> list["Scattered"]:
        """The part of the runs that lies in each block."""
        edges = [np.cumsum((0, *sizes)) for sizes in tiling.chunks]
        *places, lefts = np.unravel_index(self.starts, self.shape)
        rights = lefts + self.lengths
        columns, runs = spell_out(edges[-1].searchsorted(lefts, "right") - 1, edges[-1].searchsorted(rights))
        skipped = (edges[-1][columns] - lefts[runs]).clip(0)
        lengths = np.minimum(rights[runs], edges[-1][columns + 1]) - lefts[runs] - skipped
        cut = self.take(runs)._replace(starts=self.starts[runs] + skipped, lengths=lengths.astype(np.int32))
        index = [each.searchsorted(at[runs], "right") - 1 for each, at in zip(edges, places, strict=False)]
        return cut.grouped(np.ravel_multi_index((*index, columns), tiling.counts), math.prod(tiling.counts))

    def grouped(self, groups: np.ndarray, count: int) -> list["Scattered"]:
        """The runs of each of `count` groups, given each run's group."""
        ends = np.bincount(groups, minlength=count).cumsum()
        return [self.take(chosen) for chosen in np.split(groups.argsort(kind="stable"), ends)[:count]]


def whole_box(shape: tuple[int, ...]) -> Box:
    return tuple(slice(0, side) for side in shape)


def box_shape(box: Box) -> tuple[int, ...]:
    return tuple(span.stop - span.start for span in box)


def in_whole(indices: np.ndarray, box: Box, shape: tuple[int, ...]) -> np.ndarray:
    """Indices into a flattened box, as indices into the flattened image."""
    places = np.unravel_index(indices, box_shape(box))
    return np.ravel_multi_index([at + span.start for at, span in zip(places, box, strict=True)], shape)


def as_one_piece(runs: Runs) -> Pieces:
    return Pieces(runs, np.zeros_like(runs.starts), 1)


def first_pixels(pieces: Pieces) -> np.ndarray:
    """Of each piece, as an index into the flattened image."""
    firsts = np.full(pieces.total, np.iinfo(np.int64).max)
    np.minimum.at(firsts, pieces.names, pieces.runs.flat_ranges()[0])
    return firsts
