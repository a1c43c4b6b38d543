"""A mask held as runs."""

import functools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from .._kernels.objects.runs import find_runs, invert_runs
from .._pixels import read_only
from .._pixels.slices import flat_slice
from .._threads import over_slices, share_out

MOST = 2**31 - 1  # Runs, columns and labels are numbered in int32.
_PIXELS = 1 << 22  # Taken in one kernel call, so that Ctrl-C is soon noticed.
_COPIED_BYTES = 1 << 19  # A copy of this size stays in the second-level cache.

Rows = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # The arrays of `Runs`, for some rows.


class Runs(NamedTuple):
    """The runs of an image or a volume, as `_kernels.objects.runs` describes them. `values` are unsigned."""

    shape: tuple[int, ...]
    firsts: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    values: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return self.stops - self.starts

    @property
    def rows(self) -> np.ndarray:
        """The row of each run."""
        return np.arange(self.firsts.size - 1).repeat(np.diff(self.firsts))

    def flat_ranges(self) -> tuple[np.ndarray, np.ndarray]:
        """The starts and stops as indices into the flattened image."""
        row_starts = self.rows * self.shape[-1]
        return row_starts + self.starts, row_starts + self.stops

    def meet(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Whether each of these ranges of the flattened image shares a pixel with a run."""
        own_starts, own_stops = self.flat_ranges()
        return own_starts.searchsorted(stops) > own_stops.searchsorted(starts, "right")

    def shared_with(self, others: "Runs") -> tuple["Runs", np.ndarray]:
        """The parts of these runs that the others cover, and which of the others covers each."""
        (starts, stops), (other_starts, other_stops) = self.flat_ranges(), others.flat_ranges()
        theirs, own = spell_out(other_stops.searchsorted(starts, "right"), other_starts.searchsorted(stops))
        check_count(own.size)
        parts = self.take(own)
        np.maximum(parts.starts, others.starts[theirs], out=parts.starts)
        np.minimum(parts.stops, others.stops[theirs], out=parts.stops)
        return parts, theirs

    def bands(self, pixels: int = _PIXELS) -> Iterator[tuple[int, int]]:
        """The top and bottom of each band of rows with about so many pixels."""
        rows, step = self.firsts.size - 1, rows_in(pixels, self.shape[-1])
        return ((top, min(top + step, rows)) for top in range(0, rows, step))

    def take(self, chosen: np.ndarray) -> "Runs":
        """Only the runs at these rising indices."""
        firsts = chosen.searchsorted(self.firsts).astype(np.int32)
        return Runs(self.shape, firsts, self.starts[chosen], self.stops[chosen], self.values[chosen])

    def inverted(self) -> "Runs":
        """The background, as runs of value 1."""
        check_count(self.starts.size + self.firsts.size - 1)
        firsts, starts, stops = invert_runs(self.firsts, self.starts, self.stops, self.shape[-1])
        return Runs(self.shape, firsts, starts, stops, np.ones(starts.size, self.values.dtype))

    def with_gaps(self) -> "Runs":
        """With the background between the runs as runs of value 0."""
        places = 2 * np.arange(self.starts.size) + self.rows + 1  # A gap before each run, and one ends a row.
        firsts = 2 * self.firsts.astype(np.int64) + np.arange(self.firsts.size)
        starts, values = np.zeros(firsts[-1], np.int32), np.zeros(firsts[-1], self.values.dtype)
        stops = np.full(firsts[-1], self.shape[-1], np.int32)
        stops[places - 1] = starts[places] = self.starts
        starts[places + 1] = stops[places] = self.stops
        values[places] = self.values
        check_count(starts.size)
        return Runs(self.shape, firsts, starts, stops, values).take(np.flatnonzero(starts < stops))

    def without_gaps(self) -> "Runs":
        """Of runs that cover the image: none of value 0, and successive ones of equal value as one."""
        heads = self.starts == 0
        heads[1:] |= self.values[1:] != self.values[:-1]
        filled = self.values != 0
        tails = np.roll(heads, -1)
        return self.take(np.flatnonzero(heads & filled))._replace(stops=self.stops[tails & filled])


def spell_out(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number in these ranges, and which range it is from."""
    lengths = stops - starts
    ranges = np.arange(lengths.size).repeat(lengths)
    return np.arange(ranges.size) + (stops - lengths.cumsum())[ranges], ranges


def rows_in(pixels: int, width: int) -> int:
    """How many rows make about so many pixels. A narrow row costs as much as one of 64."""
    return max(pixels // max(width, 64), 1)


def check_count(runs: int) -> None:
    if runs > MOST:
        raise ValueError(
            f"mask has over {MOST:,} runs (stretches of one value within a row), which could make too many "
            "objects for int32 labels; pass a part of it at a time"
        )


def read_runs(mask: np.ndarray, binary: bool = False) -> Runs:
    """The runs of a 2-D or 3-D array of booleans or integers. With `binary`, every non-zero value is 1."""
    shape, width, binary = mask.shape, mask.shape[-1], binary or mask.dtype.kind == "b"
    mask = mask.view(f"u{mask.itemsize}")  # Only equality matters, so sign and byte order do not.
    if width > MOST:
        raise ValueError(f"mask has shape {shape}; pass rows of at most {MOST:,} pixels")
    if not mask.size:
        none = np.zeros(0, np.int32)
        return Runs(shape, np.zeros(1, np.int32), none, none, np.zeros(0, mask.dtype))

    def job(top: int, bottom: int, listed: bool = True) -> Rows:
        some = np.require(flat_slice(mask, len(shape), top * width, bottom * width), requirements="A")
        return find_runs(read_only(some), width, binary, listed)

    rows, cost = math.prod(shape[:-1]), 0.1 * width
    small = rows_in(_COPIED_BYTES // mask.itemsize, width)
    if mask.size > MOST:  # Count first, rather than fill the memory and then refuse.
        count = 0
        for firsts, *_ in over_slices(functools.partial(job, listed=False), rows, small, cost):
            check_count(count := count + int(firsts[-1]))
    most = rows_in(_PIXELS, width) if mask.flags.c_contiguous else small
    return gather_runs(shape, share_out(job, rows, cost, most))


def gather_runs(shape: tuple[int, ...], bands: Iterable[Rows]) -> Runs:
    """The runs of a whole image from those of successive bands, of which there is at least one."""
    parts = list(bands)
    if len(parts) == 1:
        return Runs(shape, *parts[0])
    firsts, count = [parts[0][0][:1]], 0
    for part in parts:
        check_count(count + part[1].size)
        firsts.append(part[0][1:] + count)
        count += part[1].size
    starts, stops, values = (np.concatenate(arrays) for arrays in list(zip(*parts, strict=True))[1:])
    return Runs(shape, np.concatenate(firsts), starts, stops, values)
