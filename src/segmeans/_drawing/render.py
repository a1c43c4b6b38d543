"""Pictures from labels, in the shape and dtype of the image that they came from."""

import math
from typing import Any, NamedTuple

import numpy as np

from .._kernels.label.paint import paint
from .._pixels import Layout, as_array, check_out, read_only
from .._pixels.dtypes import white, whole_range
from .._pixels.slices import write_flat
from .._threads import share_out


class Canvas(NamedTuple):
    """The layout and dtype of a segmented image."""

    layout: Layout
    dtype: np.dtype

    def shape(self, labels: tuple[int, ...]) -> tuple[int, ...]:
        """The shape of the image whose labels have this shape."""
        if self.layout.axis is None:
            return labels
        axis = self.layout.axis % (len(labels) + 1)
        return (*labels[:axis], self.layout.count, *labels[axis:])

    def colour(self, fill: Any, alpha: float) -> np.ndarray:
        """A pixel from a user's `fill`: a number, one for each channel, or those and an alpha."""
        depth, count = self.layout.depth, self.layout.count
        given = as_array("fill", fill)
        if given.shape not in ((), (depth,), (count,)):
            raise ValueError(f"fill is {fill!r}; pass a number, or one for each of the {depth} channels")
        if not self.holds(given):
            raise ValueError(f"fill is {fill!r}; pass a value that {self.dtype.name} can hold")
        pixel = np.full(count, alpha, self.dtype)
        pixel[: count if given.shape == (count,) else depth] = given
        return pixel

    def holds(self, values: Any) -> bool:
        """Whether the dtype can hold these values, floats after rounding."""
        values = np.ravel(values).tolist()
        if self.dtype.kind == "f":
            return all(
                not math.isfinite(v) or abs(v) <= float(np.finfo(self.dtype).max) * (1 + 1e-7) for v in values
            )
        low, high = whole_range(self.dtype)
        return all(low <= value <= high and value == int(value) for value in values)

    def palette(self, centers: np.ndarray, origin: int, fill: Any) -> np.ndarray:
        """A pixel for each of (k, 1 or depth) centres in the image's channel order, then one for `fill`."""
        fill = self._default_fill() if fill is None else fill
        palette = np.full((len(centers) + 1, self.layout.count), white(self.dtype), self.dtype)
        palette[-1] = self.colour(fill, 0)
        if self.dtype.kind == "f":
            top = float(np.finfo(np.float64 if self.dtype.itemsize > 8 else self.dtype).max)
            colours = np.clip(centers + float(origin), -top, top)
        elif self.dtype.itemsize < 8:
            colours = np.clip(np.rint(centers + float(origin)), *whole_range(self.dtype))
        else:  # Python's integers lose none of the 64 bits.
            colours = np.clip(np.frompyfunc(int, 1, 1)(np.rint(centers)) + origin, *whole_range(self.dtype))
        palette[:-1, : self.layout.depth] = colours
        return palette

    def _default_fill(self) -> Any:
        """The no-data value, else NaN in floats, else 0."""
        nodata = self.layout.nodata
        if nodata is None and self.layout.declared:
            nodata = self.layout.declared[0]
        if nodata is not None and self.holds(nodata):
            return nodata
        return np.nan if self.dtype.kind == "f" else 0


def render(labels: np.ndarray, palette: np.ndarray, canvas: Canvas, out: np.ndarray | None) -> np.ndarray:
    """Paint `labels` with a `Canvas.palette`. Labels past its classes get the fill."""
    shape, axis = canvas.shape(labels.shape), canvas.layout.axis
    if out is None:
        out = np.empty(shape, canvas.dtype)
    else:
        check_out(out, shape, canvas.dtype, labels)
    target = np.asarray(out)[..., None] if axis is None else np.moveaxis(np.asarray(out), axis, -1)
    flat = read_only(np.require(labels, None, ("C", "A")).reshape(-1))
    if target.flags.c_contiguous or not target[..., 0].flags.c_contiguous:
        _paint(flat, palette, target)
    else:  # Channels first: each is a picture of its own.
        for channel in range(palette.shape[1]):
            _paint(flat, palette[:, channel : channel + 1].copy(), target[..., channel : channel + 1])
    return out


def _paint(labels: np.ndarray, palette: np.ndarray, target: np.ndarray) -> None:
    """Paint flat `labels` into a `target` of any strides whose last axis holds the channels."""
    count = palette.shape[1]
    word = f"u{math.gcd(palette.itemsize, 8)}"  # Painting only copies bits, so one kernel serves each size.
    direct = target.flags.c_contiguous and target.flags.aligned

    def job(start: int, stop: int) -> None:
        if direct:
            paint(labels[start:stop], palette.view(word), target.reshape(-1, count)[start:stop].view(word))
            return
        rows = np.empty((stop - start, count), palette.dtype)
        paint(labels[start:stop], palette.view(word), rows.view(word))
        write_flat(target, target.ndim - 1, start, stop, rows)

    share_out(job, labels.size, 0.7, (1 << (26 if direct else 19)) // palette[0].nbytes)
