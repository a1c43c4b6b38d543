"""The connected pieces of runs: the package's one labeller."""

from typing import Any, NamedTuple

import numpy as np

from .._kernels.objects.runs import connect, overlaps, paint_runs
from .._kernels.objects.union_find import number_sets
from .._pixels.slices import write_flat
from .._threads import share_out
from .runs import Runs, rows_in

FACES = np.array([[0, 0, 1], [0, 1, 0], [1, 0, 0]])
_CONNECT_NS, _PAINT_NS = 6.0, 2.0  # About the times for one run.


class Pieces(NamedTuple):
    """Runs, each of which is in one of `total` pieces. int32 `names` says which, from 0."""

    runs: Runs
    names: np.ndarray
    total: int

    @property
    def arguments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]:
        """What kernels take as `pieces`."""
        runs = self.runs
        return runs.firsts, runs.starts, runs.stops, self.names, runs.shape[-2]

    def sizes(self) -> np.ndarray:
        """Pixels in each piece."""
        return np.bincount(self.names, self.runs.lengths, self.total).astype(np.int64)

    def values(self) -> np.ndarray:
        """The value of each piece's runs."""
        values = np.empty(self.total, self.runs.values.dtype)
        values[self.names] = self.runs.values
        return values

    def names_at(self, pixels: np.ndarray) -> np.ndarray:
        """The piece at each index into the flattened image, or -1. There must be at least one piece."""
        starts, stops = self.runs.flat_ranges()
        runs = starts.searchsorted(pixels, "right") - 1
        return np.where((runs >= 0) & (pixels < stops[runs]), self.names[runs], -1)

    def overlaps(self, shifts: np.ndarray, same: bool) -> np.ndarray:
        """The rows of the kernel `overlaps` for the whole image."""
        parts = [overlaps(self.arguments, shifts, same, *band) for band in self.runs.bands()]
        return parts[0] if len(parts) == 1 else np.concatenate([np.empty((0, 3), np.int64), *parts])

    def touching(self) -> np.ndarray:
        """A row (piece, other piece, pixels) wherever two pieces lie face to face."""
        return self.overlaps(FACES[: len(self.runs.shape)], False)

    def renamed(self, names: np.ndarray) -> "Pieces":
        """With piece i as `names[i]`. Pieces given the same name become one."""
        return Pieces(self.runs, names.astype(np.int32).take(self.names), int(names.max(initial=-1)) + 1)

    def only(self, kept: np.ndarray) -> "Pieces":
        """The pieces where `kept` is true, numbered in the same order."""
        if kept.all():
            return self
        chosen = np.flatnonzero(kept[self.names])
        return Pieces(self.runs.take(chosen), self.names[chosen], self.total).renamed(kept.cumsum() - 1)

    def sample(self, plane: tuple[int, ...], rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """What `paint` would write at these rows and columns of one plane, without painting the rest."""
        runs, labels = self.runs, np.zeros((rows.size, columns.size), np.int32)
        for line, row in zip(labels, rows + (plane[0] * runs.shape[-2] if plane else 0), strict=True):
            first, last = runs.firsts[row : row + 2]
            found = first + runs.stops[first:last].searchsorted(columns, "right")
            inside = np.flatnonzero(found < last)
            inside = inside[runs.starts[found[inside]] <= columns[inside]]
            line[inside] = self.names[found[inside]] + 1
        return labels

    def paint(self, out: Any, background: int = 0) -> np.ndarray:
        """Fill an integer array with `background`, and number the pieces from one more than that."""
        array, shape, rows = np.asarray(out), self.runs.shape, self.runs.firsts.size - 1
        width, direct = shape[-1], array.flags.c_contiguous and array.flags.aligned

        def job(top: int, bottom: int) -> None:
            start, stop = top * width, bottom * width
            flat = array.reshape(-1)[start:stop] if direct else np.empty(stop - start, array.dtype)
            paint_runs(self.arguments, top, bottom, width, background, flat)
            if not direct:
                write_flat(array, len(shape), start, stop, flat)

        cost = 0.05 * array.itemsize * width + _PAINT_NS * self.names.size / max(rows, 1)
        share_out(job, rows, cost, rows_in(1 << 22 if direct else 1 << 17, width))
        return out


def find_pieces(runs: Runs, connectivity: int) -> Pieces:
    """Neighbouring runs of equal value as pieces, numbered in the reading order of their first pixels."""
    names = np.empty(runs.starts.size, np.int32)
    *_, height, width = runs.shape
    rows = runs.firsts.size - 1

    def job(top: int, bottom: int) -> tuple[int, int]:
        connect(runs[1:], height, connectivity, top, bottom, False, names)
        return top, bottom

    bands = share_out(job, rows, _CONNECT_NS * names.size / max(rows, 1), rows_in(1 << 22, width), turns=1)
    for band in bands[1:]:
        connect(runs[1:], height, connectivity, *band, True, names)
    return Pieces(runs, names, number_sets(names))


def number_values(runs: Runs, dtype: np.dtype) -> tuple[Pieces, np.ndarray]:
    """All the runs of each value as one piece, and those values, rising, as the mask of `dtype` held them."""
    values, names = np.unique(runs.values.view(dtype), return_inverse=True)
    return Pieces(runs, names.astype(np.int32), values.size), values
