"""The result of segmenting one image."""

import copy
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _drawing
from .._arguments import whole_number
from .._drawing.render import Canvas, render
from .._kernels.pixels.keep_bits import unpack_keep
from .._pixels import Layout, Pixels, as_array, check_out, is_dask, is_missing
from .._pixels.arrays import from_pillow, is_pillow
from .._pixels.dtypes import white
from .._pixels.layout import GREY
from .classifier import Labelled, label_dtype
from .smoothing import majority_vote

if TYPE_CHECKING:
    from .._objects import Objects
    from .model import Model


class Segmentation:
    """The classes of an image's pixels. For a Dask image, everything the size of the image stays lazy.

    Attributes
    ----------
    labels : array
        The image's shape without channels; uint8 when at most 255 classes were asked for, else uint16.
    model : Model
        Labels other images the same way.
    """

    # The first four are those of `Labelled`. Results that release 0.1.0 pickled lack them.
    _explained: Callable[[], float] | None = None
    _total: Any = None
    _means: Any = None
    _kept_bits: np.ndarray | None = None
    _smoothed = False

    def __init__(
        self, labels: Any, model: "Model", labelled: Labelled, layout: Layout, dtype: np.dtype
    ) -> None:
        self.labels: np.ndarray = labels
        self.model, self._layout, self._dtype = model, layout, dtype
        _, self._counts, self._explained, self._total, self._means, self._kept_bits = labelled

    def __repr__(self) -> str:
        return f"<Segmentation of {self.labels.shape} into {self.k} classes by {self.model.method!r}>"

    @property
    def ignored(self) -> int:
        """The label of pixels left out: the largest value of the labels' dtype."""
        return int(np.iinfo(self.labels.dtype).max)

    @property
    def k(self) -> int:
        """Classes found: as many as were asked for, or fewer when the image has fewer distinct values."""
        return self.model.k

    @property
    def centers(self) -> np.ndarray:
        """float64 in the image's units and channel order: (k,) for one channel, else (k, channels)."""
        return self.model._classifier.source.shown(self._centers, self._layout)

    @property
    def thresholds(self) -> np.ndarray | None:
        """When grey alone decides the label, ``labels == np.digitize(grey, thresholds, right=True)``."""
        return None if self._smoothed else self.model.thresholds

    @property
    def counts(self) -> np.ndarray:
        """Pixels in each class."""
        return self._counts.copy()

    @property
    def fractions(self) -> np.ndarray:
        """Each class's share of the pixels that are not left out."""
        return self._counts / np.maximum(compared_pixels(self), 1)

    @property
    def explained(self) -> float | None:
        """The share of the variance that lies between the classes, from 0 to 1.

        It is measured where the method measures distances. None where that would cost another pass.
        """
        return None if self._explained is None else self._explained()

    def render(self, *, fill: Any = None, out: np.ndarray | None = None) -> np.ndarray:
        """Each pixel as its class's centre, in the image's shape and dtype (rounded).

        Pixels left out get `fill`: by default the no-data value, else NaN in floats, else 0. A fourth or
        alpha channel is opaque, and 0 where pixels are left out.
        """
        canvas = Canvas(self._layout, self._dtype)
        return render(self.labels, self._mixer(fill)(self._centers), canvas, out)

    def isolate(self, image: Any, label: int, fill: Any = None) -> np.ndarray:
        """A copy of `image` with one class kept and the rest `fill` (the EAM paper's eq. 26).

        `image` has the segmented image's shape, or the labels'. By default `fill` is white: the largest value
        of an integer dtype, or 1 in floats (their own largest value, if they exceed 1).
        """
        label = whole_number("label", label, 0, self.k - 1)
        if not is_dask(image):
            image = from_pillow(image)[0] if is_pillow(image) else as_array("image", image)
        canvas = Canvas(self._layout, image.dtype)
        if image.shape != canvas.shape(self.labels.shape):
            if image.shape != self.labels.shape:
                wanted = canvas.shape(self.labels.shape)
                raise ValueError(
                    f"image has shape {image.shape}; pass the segmented image, of shape {wanted}"
                )
            canvas = Canvas(GREY, image.dtype)
        if fill is None and image.dtype.kind == "f" and image.size:
            missing = image.map_blocks(is_missing, dtype=bool) if is_dask(image) else is_missing(image)
            fill = max(float(np.where(missing, 1, image).max()), 1)
        pixel = canvas.colour(white(image.dtype) if fill is None else fill, white(image.dtype))
        axis, chosen = canvas.layout.axis, self.labels == label
        if axis is not None:
            chosen, pixel = np.expand_dims(chosen, axis), pixel.reshape(canvas.shape((1,) * self.labels.ndim))
        return np.where(chosen, image, pixel)

    def to_pil(self) -> Any:
        """A Pillow image of `render`, in 8 bits, with the pixels left out transparent.

        Up to 256 colours it is indexed (mode "P") by the labels, and otherwise RGB or RGBA. Measurements
        are stretched from the least centre to the greatest. Of bands, the first three stand for the colours.
        """
        labels = _drawing.in_memory(self.labels)
        return _drawing.to_pil(labels, _drawing.center_shades(self.centers, self._dtype, self._layout))

    def overlay(self, image: Any, *, channels: str | None = None) -> np.ndarray:
        """`image` as uint8 RGB, with each class mixed with a tint of its own. Pixels left out get none.

        `image` has the labels' shape, with or without channels. Those are read as the segmented image's were,
        unless `channels` says otherwise. Measurements are stretched so that they can be seen.
        """
        labels = _drawing.in_memory(self.labels)
        picture = _drawing.shown_image(image, labels.shape, self._layout, channels)
        return _drawing.tint_classes(picture, labels, self.k)

    def _repr_html_(self) -> str:
        return _drawing.show_classes(self, self._dtype, self._layout, self.labels)

    def objects(self, label: int, image: Any = None, **options: Any) -> "Objects":
        """The connected objects of one class. `image` and the keywords are those of `segmeans.objects`.

        A class that was asked for but not found, as in a blank frame, has no objects. Pixels that were
        left out are never measured, and an object beside them is `on_edge`.
        """
        from .._objects import objects  # Its kernels would slow the start of every first call.

        label = whole_number("label", label, 0, max(self.model._classifier.asked, self.k) - 1)
        if not is_pillow(image):
            axis = -1 if self._layout.axis is None else self._layout.axis
            options.setdefault("channel_axis", axis if np.ndim(image) > self.labels.ndim else None)
        found = objects(self._class_mask(label), image, **options)
        if self._layout.axis is not None:
            found._layout = self._layout
        return found

    def smooth(self, radius: int = 2) -> "Segmentation":
        """The same classes after a majority vote in a square, or a cube, of side ``2 * radius + 1``."""
        smoothed = copy.copy(self)
        smoothed.labels, smoothed._counts = majority_vote(self.labels, self.k, radius)
        smoothed._smoothed, smoothed._explained = True, None
        return smoothed

    def _class_mask(self, label: int) -> np.ndarray:
        """Where the labels have this one. Pixels that were left out are masked."""
        mask, left_out = self.labels == label, left_out_pixels(self)
        return mask if left_out is None else np.ma.array(mask, mask=left_out)

    @property
    def _centers(self) -> np.ndarray:
        """The centres in a `Classifier`'s form: RGB order, with the source's origin subtracted."""
        return self.model._classifier.centers if self._means is None else self._means

    def _mixer(self, fill: Any) -> Callable[[np.ndarray], np.ndarray]:
        """A function that turns `_centers` into the palette that renders them."""
        canvas, origin = Canvas(self._layout, self._dtype), self.model._classifier.source.origin
        return functools.partial(_palette, canvas, origin, fill)


def compared_pixels(result: Segmentation) -> Any:
    """How many pixels were not left out. That includes those with no centre `within` reach."""
    return result._counts.sum() if result._total is None else result._total


def left_out_pixels(result: Segmentation) -> np.ndarray | None:
    """True where a pixel was left out, or None if none was. Being beyond `within` is not being left out."""
    labels = result.labels
    if compared_pixels(result) == labels.size:
        return None
    if result._kept_bits is None:
        return labels == result.ignored
    return unpack_keep(result._kept_bits, 0, labels.size).reshape(labels.shape) == 0


def _palette(canvas: Canvas, origin: int, fill: Any, centers: np.ndarray) -> np.ndarray:
    centers = np.nan_to_num(centers)  # An empty class's centre is NaN, and no pixel is painted with it.
    return canvas.palette(centers[:, ::-1] if canvas.layout.reversed else centers, origin, fill)


def new_labels(pixels: Pixels, asked: int, out: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The labels to return, and a flat array for kernels to fill: a view of them where that is possible."""
    dtype = label_dtype(asked)
    if out is None:
        flat = np.empty(pixels.size, dtype)
        return flat.reshape(pixels.shape), flat
    check_out(out, pixels.shape, dtype, *pixels.inputs)
    direct = out.flags.c_contiguous and out.flags.aligned
    return out, np.asarray(out).reshape(-1) if direct else np.empty(pixels.size, dtype)


def finish(
    model: "Model", labelled: Labelled, pixels: Pixels, labels: np.ndarray, flat: np.ndarray
) -> Segmentation:
    """The result, once the flat array of `new_labels` is filled."""
    if flat.base is None and labels.base is not flat:  # Neither is a view of the other.
        labels[...] = flat.reshape(labels.shape)
    return Segmentation(labels, model, labelled, pixels.layout, pixels.array.dtype)
