"""What a model remembers about the images it was fitted on."""

from typing import NamedTuple

import numpy as np

from .._pixels import Layout, Pixels


class Source(NamedTuple):
    """The layout and dtype of the (first) image, and the `Pixels.origin` that centres are measured from."""

    layout: Layout
    dtype: np.dtype
    origin: int

    @classmethod
    def of(cls, pixels: Pixels) -> "Source":
        dtype = pixels.array.dtype
        return cls(pixels.layout, dtype, pixels.find_origin() if dtype.itemsize == 8 else 0)

    def grey(self, pixels: Pixels, labels: np.ndarray | None = None) -> Pixels:
        """The one channel that a grey method sees. It is rounded if the fitted image held integers.

        If flat `labels` are given, the grey may be stored in them until they are filled. Fitting and
        labelling then share one conversion.
        """
        if pixels.depth == 1:
            return pixels
        grey = pixels.as_grey(self.dtype.kind != "f")
        return grey if labels is None else grey.stored_in(labels)

    def shown(self, centers: np.ndarray, layout: Layout) -> np.ndarray:
        """A classifier's centres as a user sees them, in the units and channel order of an image."""
        centers = centers + float(self.origin)
        if centers.shape[1] == 1:
            return centers[:, 0]
        return centers[:, ::-1].copy() if layout.reversed else centers

    def check_kind(self, dtype: np.dtype) -> None:
        """Refuse to fit integers and floats together, which are seldom on one scale."""
        if (dtype.kind == "f") != (self.dtype.kind == "f"):
            raise ValueError(
                f"an image has dtype {dtype.name}, but the first had {self.dtype.name}; "
                "pass images that are all integers or all floats, on one scale"
            )
