"""The result of `objects`."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from .. import _drawing
from .._arguments import whole_number
from .._pixels.layout import RGB, Layout
from .measures import (
    Intensities,
    Positions,
    beside,
    find_covariances,
    find_perimeters,
    find_positions,
    on_edge,
)
from .pieces import Pieces
from .runs import Runs

_NEARLY_SQUARE = 0.01  # A pixel whose sides differ by this share moves a perimeter by half of that at most.


class Objects:
    """The objects of a mask, in the reading order of their first pixels. Get them from `objects`.

    Row i of every measure describes the object labelled i + 1. There is no row for the background.
    """

    _left_out: Runs | None = None  # Results that release 0.1.0 pickled lack it.

    def __init__(
        self,
        pieces: Pieces,
        dtype: np.dtype,
        spacing: tuple[float, ...] | None,
        intensities: Intensities | None,
        layout: Layout | None,
        out: np.ndarray | None,
        left_out: Runs | None,
    ) -> None:
        self._pieces, self._dtype, self._spacing, self._intensities = pieces, dtype, spacing, intensities
        self._shape, self._labels = pieces.runs.shape, out
        self._layout = layout  # How `overlay` reads an image.
        self._left_out = left_out  # The masked entries of the mask.

    def __repr__(self) -> str:
        return f"<Objects: {self.n} in {self._shape}>"

    @property
    def n(self) -> int:
        """Objects found."""
        return self._pieces.total

    @property
    def labels(self) -> np.ndarray:
        """int32 in the mask's shape: 0 for the background, then 1 to n. Painted when first asked for."""
        if self._labels is None:
            self._labels = self._pieces.paint(np.empty(self._shape, np.int32))
        return self._labels

    @property
    def areas(self) -> np.ndarray:
        """Pixels in each object."""
        return self._positions.areas.copy()

    @property
    def boxes(self) -> np.ndarray:
        """Starts, then exclusive stops: (n, 4) of top, left, bottom and right, or (n, 6) in a volume."""
        return self._positions.boxes_of(len(self._shape))

    @property
    def centroids(self) -> np.ndarray:
        """The mean index of each object's pixels along each axis."""
        return self._positions.centroids[:, -len(self._shape) :].copy()

    @property
    def values(self) -> np.ndarray:
        """The mask's value in each object."""
        return self._pieces.values().view(self._dtype).astype(self._dtype.newbyteorder("="))

    @property
    def on_edge(self) -> np.ndarray:
        """Whether each object touches the image's border or a pixel left out, and so may be cut off."""
        cut_off = on_edge(self._positions.boxes, self._shape)
        if self._left_out is not None:
            in_filled_hole = self._pieces.runs.meet(*self._left_out.flat_ranges())
            cut_off |= beside(self._pieces, self._left_out.take(np.flatnonzero(~in_filled_hole)))
        return cut_off

    @property
    def means(self) -> np.ndarray | None:
        """The mean of `image` in each object, as float64: (n,) or (n, channels). None without an image."""
        if self._intensities is None:
            return None
        means = self._intensities.means
        return (means[:, 0] if means.shape[1] == 1 else means).copy()

    def table(self) -> dict[str, np.ndarray]:
        """Every measure as a column, for ``pandas.DataFrame``. Names are those of ``regionprops_table``.

        Areas, centroids and lengths are in the units of `spacing`. Boxes stay indices.
        """
        axes, (areas, _, boxes) = len(self._shape), self._positions
        steps = np.array(self._spacing or (1.0,) * axes)
        table = {"label": np.arange(1, self.n + 1), "value": self.values}
        table["area"] = areas * steps.prod() if self._spacing else areas.copy()
        table |= _columns("centroid", self.centroids * steps) | _columns("bbox", self.boxes)
        table["on_edge"] = self.on_edge
        covariances = find_covariances(self._pieces, boxes) * np.outer(steps, steps)
        # The axes of the solid ellipse or ellipsoid that has the same covariance.
        lengths = 2 * np.sqrt((axes + 2) * np.linalg.eigvalsh(covariances).clip(0))
        table["axis_major_length"], table["axis_minor_length"] = lengths[:, -1].copy(), lengths[:, 0].copy()
        if axes == 3:
            table["axis_middle_length"] = lengths[:, 1].copy()
        else:
            table["orientation"] = _orientations(covariances)
        if axes == 2 and math.isclose(steps[0], steps[1], rel_tol=_NEARLY_SQUARE):
            perimeters = find_perimeters(self._pieces, areas)
            table["perimeter_crofton"] = perimeters * steps.mean()
            table["circularity"] = 4 * math.pi * areas / perimeters**2
        for name, values in zip(("mean", "min", "max"), self._intensities or (), strict=False):
            table |= _columns(f"intensity_{name}", values)
        return table

    def overlay(
        self, image: Any, *, channel_axis: int | str | None = "auto", channels: str | None = None
    ) -> np.ndarray:
        """`image` as uint8 RGB, with each object outlined in a tint; in a volume, slice by slice.

        `image` has the mask's shape, with or without channels. By default those are read as in the image that
        was segmented or measured, or else are last or first. Pass ``channels="bgr"`` for one from OpenCV.
        """
        layout, axes = self._layout, len(self._shape)
        if channel_axis not in ("auto", None):
            layout = (layout or RGB)._replace(
                axis=whole_number("channel_axis", channel_axis, -axes - 1, axes)
            )
        return _drawing.outline_objects(
            _drawing.shown_image(image, self._shape, layout, channels), self.labels
        )

    def _repr_html_(self) -> str:
        return _drawing.show_objects(self, self._shape, self._pieces.sample)

    @cached_property
    def _positions(self) -> Positions:
        return find_positions(self._pieces)


def _columns(name: str, values: np.ndarray) -> dict[str, np.ndarray]:
    """Each column under a numbered name, or a lone one under the name itself."""
    several = values.shape[1] > 1
    return {f"{name}-{at}" if several else name: column.copy() for at, column in enumerate(values.T)}


def _orientations(covariances: np.ndarray) -> np.ndarray:
    """The angle from the first axis to the major one. With equal variances, scikit-image's choice."""
    excess, shared = covariances[:, 0, 0] - covariances[:, 1, 1], covariances[:, 0, 1]
    return np.where((excess == 0) & (shared == 0), -math.pi / 4, 0.5 * np.arctan2(2 * shared, excess))
