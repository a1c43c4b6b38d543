"""An image as a flat run of pixels, served in blocks that kernels can take."""

import copy
import functools
import math
from collections.abc import Callable, Iterable

import numpy as np

from .._kernels.pixels.keep_bits import pack_keep, unpack_keep
from .._kernels.pixels.sampling import gather_rows, locate_ranks, spread_ranks
from .._kernels.pixels.to_grey import band_mean, luma, luma_of_bytes
from .._kernels.pixels.value_range import value_range
from .._threads import Result, share_out, worth_sharing
from .arrays import allowed_by, read_only
from .dtypes import FLOAT64, KERNEL_DTYPES, UINT8, convert
from .layout import GREY, RGB, Layout
from .left_out import Test, any_flag, greatest_alpha, missing_floats, opaque_for, plainly_8_bit, value_tests
from .slices import flat_slice

EVERY_PIXEL = read_only(np.empty(0, np.uint8))  # The `keep` that leaves no pixel out.
_BLOCK_BYTES = 1 << 19  # Copies stay in the second-level cache.
_IN_PLACE_STEP = 1 << 18  # Pixels in a block whose values are not copied, so that only `keep` is made.
_MOST_AT_ONCE = 1 << 24  # Pixels in any block, so that Ctrl-C is prompt.
# A value below this is not near a float's limit. If it is a pixel's grey, no channel of that pixel is either.
ORDINARY = 1e35

Block = tuple[np.ndarray, np.ndarray]


class Pixels:
    """A checked image. Pixels are numbered in C order, however they are stored.

    Attributes
    ----------
    array : the user's data, not copied, with any channel axis last
    mask : None, or zero or NaN where the user leaves a pixel out
    hidden : None, or like `array`, and set where a value is masked, as by `numpy.ma`
    shape, size : of the image without its channels
    layout : how it was read
    dtype : of the values that `block` gives: uint8, uint16, int16, float32 or float64
    depth : channels to cluster; 1 after `as_grey`
    origin : a whole number subtracted from every value, so that 64-bit integers survive float64
    whole : True when no pixel can be left out
    """

    __slots__ = (
        "_bits",
        "_extent",
        "_finite",
        "_flat",
        "_flat_mask",
        "_grey",
        "_tests",
        "array",
        "depth",
        "dtype",
        "hidden",
        "layout",
        "mask",
        "origin",
        "shape",
        "size",
    )

    def __init__(
        self,
        array: np.ndarray,
        shape: tuple[int, ...],
        layout: Layout,
        mask: np.ndarray | None = None,
        hidden: np.ndarray | None = None,
    ) -> None:
        count, stored = layout.count, array.dtype
        self.array, self.shape, self.layout = array, shape, layout
        self.mask, self.hidden = mask, hidden
        self.size = array.size // count
        self.depth = 1 if count == 1 else layout.depth
        self.dtype = KERNEL_DTYPES.get(stored.char, FLOAT64)
        self.origin = 0
        self._grey: bool | None = None  # Set by `as_grey`: whether to round.
        self._finite = stored.kind != "f"  # Whether it is known that no value is one of `missing_floats`.
        self._extent: tuple[float, float] | None = None
        self._bits: np.ndarray | None = None  # Which pixels are kept, once `kept` has found out.
        self._flat: np.ndarray | None = None  # Every pixel, when kernels can read them in place.
        flags = array.flags
        if flags.c_contiguous and flags.aligned and stored == self.dtype:
            self._flat = array.reshape(-1, count)
            self._flat.setflags(write=False)
        self._flat_mask: np.ndarray | None = EVERY_PIXEL if mask is None else None  # The same for the mask.
        if mask is not None and mask.itemsize == 1 and mask.flags.c_contiguous:
            self._flat_mask = mask.reshape(-1).view(np.uint8)
            self._flat_mask.setflags(write=False)
        self._tests: list[Test] = []
        if layout is not GREY and layout is not RGB:  # The commonest layouts skip this, to save microseconds.
            if layout.alpha and layout.opaque is None:
                self.layout = layout = layout._replace(opaque=opaque_for(self.greatest_alpha(), stored))
            self._tests = value_tests(layout, stored)

    def __copy__(self) -> "Pixels":
        """A shallow copy, several times faster than the default one."""
        twin = object.__new__(type(self))
        twin.array, twin.shape, twin.size, twin.layout = self.array, self.shape, self.size, self.layout
        twin.mask, twin.hidden, twin._tests = self.mask, self.hidden, self._tests
        twin._flat, twin._flat_mask, twin._bits = self._flat, self._flat_mask, self._bits
        twin.depth, twin.dtype, twin.origin = self.depth, self.dtype, self.origin
        twin._grey, twin._finite, twin._extent = self._grey, self._finite, self._extent
        return twin

    @property
    def whole(self) -> bool:
        return self._finite and self.mask is self.hidden is None and not self._tests

    @property
    def bands(self) -> np.ndarray:
        """The columns of a block to cluster. Colour is always taken as red, green, blue."""
        bands = np.arange(self.depth)
        return bands[::-1].copy() if self.layout.reversed else bands

    @property
    def inputs(self) -> list[np.ndarray]:
        """The user's arrays, which nothing may write to."""
        return [array for array in (self.array, self.mask, self.hidden) if array is not None]

    def as_grey(self, rounded: bool) -> "Pixels":
        """One channel: Rec. 601 luma of colour, or the mean of other bands."""
        if self.depth == 1:
            return self
        grey = copy.copy(self)
        grey.depth, grey._grey, grey._extent = 1, rounded, None
        grey.dtype = self.dtype if rounded and self.dtype.kind != "f" else FLOAT64
        return grey

    def stored_in(self, room: np.ndarray) -> "Pixels":
        """Compute an `as_grey` image now, into the flat array `room`, and return pixels that read from there.

        Returns `self` unless both are uint8, and nothing but `mask` leaves pixels out.
        """
        if not (self.dtype == room.dtype == UINT8 and self.hidden is None and not self._tests):
            return self

        def job(start: int, stop: int) -> None:
            step = self.step if self._flat is None else stop - start
            for at in range(start, stop, max(step, 1)):
                end = min(at + step, stop)
                self._grey_of(self._stored(at, end)[1], room[at:end])

        share_out(job, self.size, 0.2)
        return Pixels(room.reshape(self.shape), self.shape, GREY, self.mask)

    def assumed_finite(self) -> "Pixels":
        """The same pixels, with no search for `missing_floats`, which the caller must notice for itself."""
        assumed = copy.copy(self)
        assumed._finite = True
        return assumed

    def shifted(self, origin: int) -> "Pixels":
        """The same pixels with `origin` subtracted, as float64."""
        if origin == self.origin:
            return self
        shifted = copy.copy(self)
        shifted.origin, shifted.dtype, shifted._flat, shifted._extent = origin, FLOAT64, None, None
        return shifted

    def cropped(self, box: tuple[slice, ...], mask: np.ndarray | None) -> "Pixels":
        """A part of the image in which only `mask` leaves pixels out, even if the values change later."""
        array = self.array[box]
        part = Pixels(array, array.shape[: len(box)], self.layout, mask)
        part._tests, part._finite = [], True
        return part.shifted(self.origin)

    def block(self, start: int, stop: int) -> Block:
        """Pixels `start` to `stop` as read-only C-contiguous (values, keep).

        `values` is (pixels, columns), and `bands` lists the columns to cluster. Grey has one column.
        `keep` has a byte for each pixel, zero where it is left out, or is empty when all are kept.
        It is never the user's own mask, so it cannot change. Values of pixels left out may be NaN.
        """
        exact, values = self._stored(start, stop)
        keep = EVERY_PIXEL if self.whole else self._keep(exact, start, stop)
        return self._grey_of(values), keep

    def kept_values(self, start: int, stop: int) -> np.ndarray:
        """The (pixels, depth) values of a range that may run past the end, without those left out."""
        values, keep = self.block(start, min(stop, self.size))
        return (values.compress(keep, axis=0) if keep.size else values)[:, : self.depth]

    def take(self, positions: np.ndarray) -> np.ndarray:
        """The rows of `block`'s values at these positions, without copying any others."""
        if self._flat is not None:
            return self._grey_of(read_only(self._flat.take(positions, axis=0)))
        stored = self.array[np.unravel_index(positions, self.shape)].reshape(-1, self.layout.count)
        return self._grey_of(convert(stored, self.origin)[1])

    def at(self, positions: np.ndarray) -> "Pixels":
        """Only the pixels at these positions. Those that were left out still are."""
        some, index = copy.copy(self), np.unravel_index(positions, self.shape)
        some.array, some.shape, some.size = self.array[index], positions.shape, positions.size
        some.mask, some.hidden = (None if each is None else each[index] for each in (self.mask, self.hidden))
        some._flat = some._flat_mask = some._extent = some._bits = None
        return some

    def in_place(self) -> Block | None:
        """The user's own values and mask as one block, if kernels can take them as they are."""
        flat, keep = self._flat, self._flat_mask
        plain = self._finite and self._grey is self.hidden is None and not self._tests
        return (flat, keep) if plain and flat is not None and keep is not None else None

    def blocks(self, start: int, stop: int) -> Iterable[tuple[int, int, np.ndarray, np.ndarray]]:
        """(start, stop, values, keep) over a range: at once if nothing is copied, else in small blocks.

        Unlike in `block`, `keep` may be the user's own mask, which may change.
        """
        if stop - start <= _MOST_AT_ONCE and (block := self.in_place()):
            values, keep = block
            return ((start, stop, values[start:stop], keep[start:stop]),)
        step, flat = self.step, self._flat
        if flat is not None and self._grey is None and (self._bits is not None or flat.strides[0] <= 4):
            step = _IN_PLACE_STEP
        spans = ((at, min(at + step, stop)) for at in range(start, stop, step))
        return ((*span, *self.block(*span)) for span in spans)

    def one_block(self, cost: float) -> Block | None:
        """The block that is `in_place`, unless work of `cost` nanoseconds a pixel should be sliced."""
        if self.array.size > _MOST_AT_ONCE or worth_sharing(self.size, cost):
            return None
        return self.in_place()

    def map_blocks(self, job: Callable[[np.ndarray, np.ndarray], Result], cost: float) -> list[Result]:
        """``job(values, keep)`` of all the `blocks`, shared among threads. `cost` is nanoseconds a pixel."""
        if block := self.one_block(cost):
            return [job(*block)]

        def of_slice(start: int, stop: int) -> list[Result]:
            return [job(values, keep) for _, _, values, keep in self.blocks(start, stop)]

        parts = share_out(of_slice, self.size, cost, _MOST_AT_ONCE // self.layout.count)
        return [each for part in parts for each in part]

    @property
    def step(self) -> int:
        """Pixels in a block that is cheap to copy."""
        return max(_BLOCK_BYTES // (self.layout.count * self.dtype.itemsize) // 64, 1) * 64

    def extent(self) -> tuple[float, float]:
        """The least and greatest value among the kept pixels; (inf, -inf) when there is none."""
        if self._extent is None:
            # First scan as if no float were missing. The scan shows whether that was so, and if it was, later
            # passes need not look for any. That does not work with alpha or with `_bits`, because the scan
            # skips the alpha channel and the pixels that `_bits` leaves out.
            assumed = self
            if not self._finite and not self.layout.alpha and self._bits is None:
                assumed = self.assumed_finite()
            low, high, finite = assumed._scan()
            if finite and max(-low, high) < ORDINARY:
                self._finite = assumed._finite
            elif assumed is not self:
                low, high, finite = self._scan()
            # `finite` is now False only if another thread is changing the pixels.
            self._extent = (low, high) if finite else (0.0, 0.0)
        return self._extent

    def like(self, values: np.ndarray) -> "Pixels":
        """Rows taken from this image's blocks, as an image of their own in which every pixel is kept."""
        layout = self.layout._replace(axis=-1, count=values.shape[1], nodata=None, declared=())
        if layout.alpha:
            layout = layout._replace(channels="bgr" if layout.reversed else "rgb" if layout.colour else None)
        rows = Pixels(values, values.shape[:1], layout)
        rows._finite = True
        return rows

    def kept(self) -> int:
        """How many pixels are not left out. Unless the image is huge, later passes reuse which those are."""
        if self.whole:
            return self.size
        words, kept = np.empty((min(self.size, _MOST_AT_ONCE) + 63) // 64, np.int64), 0
        fits = self.size <= _MOST_AT_ONCE
        for start, stop, _, keep in self.blocks(0, self.size):
            kept += pack_keep(keep, stop - start, words[start // 64 if fits else 0 :])
        self._bits = words if fits else None
        return kept

    def kept_bits(self) -> np.ndarray:
        """A bit for each pixel, set where it is kept, as `unpack_keep` reads them."""
        if self._bits is not None:
            return self._bits
        words = np.empty((self.size + 63) // 64, np.int64)
        for start, stop, _, keep in self.blocks(0, self.size):
            pack_keep(keep, stop - start, words[start // 64 :])
        return words

    def where_kept(self) -> np.ndarray | None:
        """In the image's shape, whether each pixel is kept. None if all are."""
        if self.kept() == self.size:
            return None
        return unpack_keep(self.kept_bits(), 0, self.size).reshape(self.shape) != 0

    def spread(self, count: int, kept: int) -> np.ndarray:
        """The positions of `count` of the `kept` pixels: evenly spread, but jittered to avoid aliasing."""
        ranks = spread_ranks(count, kept)
        if self.whole:
            return ranks
        if self._bits is not None:
            return locate_ranks(self._bits, ranks, 0)[0]
        parts, found, seen = [ranks[:0]], 0, 0
        for start, stop, _, keep in self.blocks(0, self.size):
            words = np.empty((stop - start + 63) // 64, np.int64)
            pack_keep(keep, stop - start, words)
            positions, here = locate_ranks(words, ranks[found:], seen)
            parts.append(start + positions)
            found, seen = found + positions.size, seen + here
        return np.concatenate(parts)

    def sample(self, count: int, kept: int) -> "Pixels":
        """The pixels that `spread` chooses, as an image of their own."""
        positions = self.spread(count, kept)
        if self._flat is None:
            return self.like(self.take(positions))
        rows = np.empty((positions.size, self.layout.count), self._flat.dtype)
        gather_rows(self._flat, positions, rows)  # Several times faster than NumPy's `take`.
        return self.like(self._grey_of(read_only(rows)))

    def greatest_alpha(self) -> float:
        """The greatest alpha of the pixels that nothing else leaves out. In uint8, any over 1 gives 255."""
        layout, dtype = self.layout._replace(opaque=0), self.array.dtype
        others = Pixels(self.array, self.shape, layout, self.mask, self.hidden)
        if others.whole and plainly_8_bit(self.array[..., -1]):
            return 255
        greatest: float = 0
        for start in range(0, self.size, self.step):
            stop = min(start + self.step, self.size)
            values = others._stored(start, stop)[0]
            keep, alpha = others._keep(values, start, stop), values[:, -1].astype(dtype, copy=False)
            greatest = max(greatest, greatest_alpha(np.where(keep, alpha, False) if keep.size else alpha))
            if dtype == UINT8 and greatest > 1:
                return 255
        return greatest

    def find_origin(self) -> int:
        """What to subtract from 64-bit integers that lie too far from zero for float64 to tell apart."""
        if self.array.dtype.kind == "f" or self.array.itemsize < 8:
            return 0
        low, high = self.extent()
        nearest = low if low > 0 else min(high, 0)
        return int(nearest) if 2**52 <= abs(nearest) < math.inf else 0

    def _grey_of(self, values: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """A column of grey if there is one channel to cluster, and otherwise `values` as they are."""
        layout = self.layout
        if self._grey is None:
            return read_only(values[:, :1].copy()) if layout.channels == "la" else values
        grey = np.empty(len(values), self.dtype) if out is None else out
        if layout.colour and self.dtype == UINT8:
            luma_of_bytes(values, layout.reversed, grey)
        elif layout.colour:
            luma(values, layout.reversed, self._grey, grey)
        else:
            band_mean(values, self._grey, grey)
        return read_only(grey[:, None])

    def _scan(self) -> tuple[float, float, bool]:
        cost = 0.1 * self.layout.count
        found = self.map_blocks(lambda values, keep: value_range(values, keep, self.depth), cost)
        if len(found) == 1:
            return found[0]
        lows, highs, finite = zip((math.inf, -math.inf, True), *found, strict=True)
        return min(lows), max(highs), all(finite)

    def _stored(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """A range of pixels in the two forms of `convert`."""
        if self._flat is None:
            stored = flat_slice(self.array, len(self.shape), start, stop)
            return convert(stored.reshape(-1, self.layout.count), self.origin)
        values = self._flat if stop - start == self.size else self._flat[start:stop]
        return values, values

    def _keep(self, values: np.ndarray, start: int, stop: int) -> np.ndarray:
        if self._bits is not None:
            return read_only(unpack_keep(self._bits, start, stop))
        layout, axes = self.layout, len(self.shape)
        passed = [test(values) for test in self._tests]
        if self.mask is not None:
            passed.append(allowed_by(flat_slice(self.mask, axes, start, stop)))
        if self.hidden is not None:
            hidden = flat_slice(self.hidden, axes, start, stop).reshape(-1, layout.count)
            passed.append(any_flag(hidden, layout.depth + layout.alpha, negate=True))
        if not self._finite and (missing := missing_floats(values)) is not None:
            passed.append(any_flag(missing, layout.depth + layout.alpha, negate=True))
        return read_only(functools.reduce(np.logical_and, passed).view(np.uint8)) if passed else EVERY_PIXEL
