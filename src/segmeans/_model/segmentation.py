"""The result of segmenting one image."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._arguments import whole_number
from .._pixels import Layout, as_array, is_dask
from .._pixels.arrays import from_pillow, is_pillow
from .render import Canvas, render

if TYPE_CHECKING:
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

    __slots__ = ("_counts", "_dtype", "_layout", "_smoothed", "labels", "model")

    def __init__(
        self,
        labels: Any,
        counts: Any,
        model: "Model",
        layout: Layout,
        dtype: np.dtype,
        smoothed: bool = False,
    ) -> None:
        self.labels: np.ndarray = labels
        self.model = model
        self._counts, self._layout, self._dtype, self._smoothed = counts, layout, dtype, smoothed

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
        return self.model._centers_for(self._layout)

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
        return self._counts / np.maximum(self._counts.sum(), 1)

    def render(self, *, fill: Any = None, out: np.ndarray | None = None) -> np.ndarray:
        """Each pixel as its class's centre, in the image's shape and dtype (rounded).

        Pixels left out get `fill`: by default the no-data value, else NaN in floats, else 0. A fourth or
        alpha channel is opaque, and 0 where pixels are left out.
        """
        canvas, centers = Canvas(self._layout, self._dtype), self.model._centers
        palette = canvas.palette(
            centers[:, ::-1] if self._layout.reversed else centers, self.model._source.origin, fill
        )
        if is_dask(self.labels):
            from .lazy import render_lazily

            return render_lazily(self.labels, palette, canvas, out)
        return render(self.labels, palette, canvas, out)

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
            canvas = Canvas(Layout(None, None, 1, None), image.dtype)
        if fill is None and image.dtype.kind == "f" and image.size:
            fill = max(float(np.where(np.isfinite(image), image, 1).max()), 1)
        pixel = canvas.colour(canvas.white if fill is None else fill, canvas.white)
        axis, chosen = canvas.layout.axis, self.labels == label
        if axis is not None:
            chosen, pixel = np.expand_dims(chosen, axis), pixel.reshape(canvas.shape((1,) * self.labels.ndim))
        return np.where(chosen, image, pixel)

    def smooth(self, radius: int = 2) -> "Segmentation":
        """The same classes after a majority vote in a square of side ``2 * radius + 1``. 2-D only."""
        from .smoothing import majority_vote

        labels, counts = majority_vote(self.labels, self.k, radius)
        return Segmentation(labels, counts, self.model, self._layout, self._dtype, smoothed=True)
