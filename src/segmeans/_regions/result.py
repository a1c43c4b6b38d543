"""The result of `regions`."""

from typing import Any

import numpy as np

from .. import _drawing
from .._drawing.render import Canvas, render
from .._objects.measures import find_positions
from .._objects.pieces import Pieces
from .._pixels import Pixels


class Regions:
    """Connected regions of an image, numbered from the largest. Get them from `regions`.

    Attributes
    ----------
    labels : array
        (height, width) of uint8, or uint16 when more than 255 regions were asked for or found (uint32 if
        a mask leaves more than 65,535 pieces). Each region is 4-connected.
    """

    __slots__ = ("_boxes", "_canvas", "_centers", "_counts", "_origin", "labels")

    def __init__(self, pixels: Pixels, pieces: Pieces, centers: np.ndarray, asked: int) -> None:
        dtype, positions = np.min_scalar_type(max(asked, pieces.total)), find_positions(pieces)
        self.labels = pieces.paint(np.empty(pixels.shape, dtype), -1)
        self._counts, self._centers, self._boxes = positions.areas, centers, positions.boxes_of(2)
        self._canvas, self._origin = (pixels.layout, pixels.array.dtype), pixels.origin

    def __repr__(self) -> str:
        return f"<Regions: {self.n} in {self.labels.shape}>"

    @property
    def n(self) -> int:
        """Regions found."""
        return len(self._counts)

    @property
    def ignored(self) -> int:
        """The label of pixels left out: the largest value of the labels' dtype."""
        return int(np.iinfo(self.labels.dtype).max)

    @property
    def counts(self) -> np.ndarray:
        """Pixels in each region."""
        return self._counts.copy()

    @property
    def fractions(self) -> np.ndarray:
        """Each region's share of the pixels that are not left out."""
        return self._counts / max(self._counts.sum(), 1)

    @property
    def centers(self) -> np.ndarray:
        """Mean colours: float64 in the image's units and channel order, (n,) or (n, channels)."""
        centers = self._centers + float(self._origin)
        return centers[:, 0] if centers.shape[1] == 1 else centers

    @property
    def boxes(self) -> np.ndarray:
        """(n, 4) of top, left, bottom and right: a region lies within ``[top:bottom, left:right]``."""
        return self._boxes.copy()

    def render(self, *, fill: Any = None, out: np.ndarray | None = None) -> np.ndarray:
        """Each pixel as its region's mean colour. The details are those of `Segmentation.render`."""
        canvas = Canvas(*self._canvas)
        return render(self.labels, canvas.palette(self._centers, self._origin, fill), canvas, out)

    def to_pil(self) -> Any:
        """A Pillow image of `render`. The details are those of `Segmentation.to_pil`."""
        layout, dtype = self._canvas
        return _drawing.to_pil(self.labels, _drawing.center_shades(self.centers, dtype, layout))

    def overlay(self, image: Any, *, channels: str | None = None) -> np.ndarray:
        """`image` as uint8 RGB, with lines between the regions. See `Segmentation.overlay` for the rest."""
        picture = _drawing.shown_image(image, self.labels.shape, Canvas(*self._canvas).layout, channels)
        return _drawing.outline_regions(picture, self.labels)

    def _repr_html_(self) -> str:
        layout, dtype = self._canvas
        return _drawing.show_regions(self, dtype, layout)
