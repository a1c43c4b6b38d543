"""The result of `objects`."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from .. import _drawing
from .._arguments import real_number, whole_number
from .._pixels import Pixels
from .._pixels.arrays import allowed_by, as_mask
from .._pixels.layout import RGB, Layout
from .inputs import check_flag, read_image, read_mask, read_spacing
from .measures import Intensities, Positions, beside, find_intensities, find_medians, find_positions, on_edge
from .pieces import Pieces, number_values
from .relations import grow_pieces, most_overlapped
from .runs import MOST, Runs, read_runs
from .shapes import Polygon, find_outlines, find_rectangles
from .table import Measure, Shapes, intensity_measures, make_table


class Objects:
    """Numbered objects and their measures. Get them from `objects` or `Objects.from_labels`.

    Row i of every measure describes the object labelled ``ids[i]``. There is no row for the background.
    """

    # Results that release 0.1.0 pickled lack these two.
    _left_out: Runs | None = None
    _ids: np.ndarray | None = None

    def __init__(
        self,
        pieces: Pieces,
        dtype: np.dtype,
        spacing: tuple[float, ...] | None,
        left_out: Runs | None,
        pixels: Pixels | None = None,
        ids: np.ndarray | None = None,
        out: np.ndarray | None = None,
    ) -> None:
        self._pieces, self._shape, self._dtype, self._spacing = pieces, pieces.runs.shape, dtype, spacing
        self._left_out = left_out  # The masked entries of the mask.
        self._ids = ids  # None for 1 to n.
        self._intensities = None if pixels is None else find_intensities(pieces, pixels)
        # How `overlay` reads an image.
        self._layout: Layout | None = None if pixels is None else RGB._replace(axis=pixels.layout.axis)
        self._labels = None if out is None else pieces.paint(out)

    @classmethod
    def from_labels(
        cls, labels: Any, image: Any = None, *, spacing: Any = None, channel_axis: int | str | None = "auto"
    ) -> "Objects":
        """The objects of a 2-D or 3-D label image, which keep its numbers as their `ids`, in rising order.

        0 is the background, and an id in several pieces is one object. The other arguments are those of
        `objects`.

        Examples
        --------
        >>> found = Objects.from_labels([[7, 0, 7, 3]])
        >>> found.ids.tolist(), found.areas.tolist()
        ([3, 7], [1, 2])
        """
        labels, left_out = read_mask("labels", labels, image, channel_axis)
        pixels = None if image is None else read_image(image, labels.shape, channel_axis, left_out)
        steps = read_spacing(spacing, labels.ndim)
        pieces, values = number_values(read_runs(labels), labels.dtype)
        ids = values.astype(np.int64)
        if (ids < 0).any():
            raise ValueError(
                f"labels holds {values[ids < 0][0]}; pass ids from 1 to 2**63 - 1, with 0 for the background"
            )
        return Objects(
            pieces, labels.dtype, steps, None if left_out is None else read_runs(left_out), pixels, ids
        )

    def __repr__(self) -> str:
        return f"<Objects: {self.n} in {self._shape}>"

    @property
    def n(self) -> int:
        """Objects found."""
        return self._pieces.total

    @property
    def ids(self) -> np.ndarray:
        """Each object's label. From `objects`, they are 1 to n in the reading order of the first pixels."""
        return np.arange(1, self.n + 1) if self._ids is None else self._ids.copy()

    @property
    def labels(self) -> np.ndarray:
        """The `ids` in the mask's shape, on a background of 0. They are painted when first asked for.

        The dtype is int32, or int64 if an id needs that.
        """
        if self._labels is None:
            if self.ids.max(initial=0) <= MOST:
                pieces = self._pieces if self._ids is None else self._pieces.renamed(self._ids - 1)
                self._labels = pieces.paint(np.empty(self._shape, np.int32))
            else:
                self._labels = np.append(0, self.ids)[self._pieces.paint(np.empty(self._shape, np.int32))]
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
            # Filling holes and closing can make some of those pixels part of an object.
            outside, _ = self._left_out.shared_with(self._pieces.runs.inverted())
            cut_off |= beside(self._pieces, outside)
        return cut_off

    @property
    def means(self) -> np.ndarray | None:
        """The mean of `image` in each object, as float64: (n,) or (n, channels). None without an image."""
        if self._intensities is None:
            return None
        means = self._intensities.means
        return (means[:, 0] if means.shape[1] == 1 else means).copy()

    @property
    def rotated_boxes(self) -> np.ndarray:
        """In 2-D, the (n, 4, 2) corners of the smallest rectangle around each object's whole pixels.

        They are in index order and in pixels, like `centroids`. The first two corners end a long side.
        """
        self._check_flat("rotated_boxes")
        return find_rectangles(self._pieces, self._steps).corners

    def outlines(self) -> list[list[Polygon]]:
        """In 2-D, a list of polygons for each object. A polygon is ``[outer, *holes]``, of (n, 2) rings.

        Rings are in index order and in pixels, like `centroids`, and end with their first corner. They follow
        the pixels' edges, so they enclose exactly the object.

        Examples
        --------
        >>> Objects.from_labels([[0, 1]]).outlines()[0][0][0].tolist()
        [[0.5, 0.5], [0.5, 1.5], [-0.5, 1.5], [-0.5, 0.5], [0.5, 0.5]]
        """
        self._check_flat("outlines")
        return find_outlines(self._pieces)

    def table(self, columns: Any = None) -> dict[str, np.ndarray]:
        """Measures as columns, for ``pandas.DataFrame``. Names are those of ``regionprops_table``.

        Areas, centroids and lengths are in the units of `spacing`. Boxes stay indices.

        Parameters
        ----------
        columns : list of str, optional
            The only ones to compute; by default, all. "centroid" stands for "centroid-0" and the rest, and
            likewise "bbox" and the intensities of several channels.
        """
        return make_table(self._measures(), columns)

    def select(self, keep: Any) -> "Objects":
        """The objects for which `keep`, a boolean for each, is true. They keep their ids and intensities."""
        keep = np.array(keep)
        if keep.dtype != bool and keep.size:
            raise TypeError(f"keep has dtype {keep.dtype}; pass booleans, such as np.isin(found.ids, wanted)")
        if keep.shape != (self.n,):
            raise ValueError(f"keep has shape {keep.shape}; pass a boolean for each of the {self.n} objects")
        return self._selected(keep.astype(bool))

    def grow(self, distance: float, mask: Any = None) -> "Objects":
        """The objects once each has taken the background that is nearest to it. They keep their ids.

        The result has no intensities until you `measure` it.

        Parameters
        ----------
        distance : float
            How far to grow, in a straight line and in the units of `spacing`.
        mask : array_like, optional
            Pixels that are zero or NaN here are not taken. An object keeps its own pixels in any case.
        """
        distance = real_number("distance", distance, 0)
        barriers = [] if self._left_out is None else [self._left_out]
        if mask is not None:
            mask = as_mask(mask)
            if mask.shape not in (self._shape, (*self._shape, 1)):
                raise ValueError(f"mask has shape {mask.shape}; pass one of the labels' shape, {self._shape}")
            barriers.append(read_runs(~allowed_by(mask.reshape(self._shape))))
        return self._with(grow_pieces(self._pieces, distance, self._steps, barriers), self._ids, None)

    def measure(
        self, image: Any, median: bool = False, *, channel_axis: int | str | None = "auto"
    ) -> "Objects":
        """The same objects with the intensities of another image, which is read as `objects` reads one.

        With `median`, the table also has "intensity_median". That takes a copy of the objects' pixels.
        """
        check_flag("median", median)
        left_out = None
        if (runs := self._left_out) is not None:
            as_one_piece = Pieces(runs, np.zeros_like(runs.starts), 1)
            left_out = as_one_piece.paint(np.empty(self._shape, np.int32)) != 0
        pixels = read_image(image, self._shape, channel_axis, left_out)
        intensities = find_intensities(self._pieces, pixels)
        if median:
            intensities = intensities._replace(medians=find_medians(self._pieces, pixels))
        measured = self._with(self._pieces, self._ids, intensities)
        if pixels.layout.axis is not None:
            measured._layout = (self._layout or RGB)._replace(axis=pixels.layout.axis)
        return measured

    def parents(self, others: "Objects") -> np.ndarray:
        """For each object, the id in `others` that it overlaps most, or 0. Ties go to the first."""
        if not isinstance(others, Objects):
            raise TypeError(
                f"others is a {type(others).__name__}; pass Objects, such as Objects.from_labels(labels)"
            )
        if others._shape != self._shape:
            raise ValueError(f"others is of an image of shape {others._shape}; pass objects of {self._shape}")
        return np.append(others.ids, 0)[most_overlapped(self._pieces, others._pieces)]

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

    @property
    def _steps(self) -> tuple[float, ...]:
        return self._spacing or (1.0,) * len(self._shape)

    def _measures(self) -> dict[str, Measure]:
        """All that `table` can hold for these objects."""
        places: dict[str, Measure] = {
            "label": lambda: self.ids,
            "value": lambda: self.values,
            "area": lambda: self.areas * math.prod(self._spacing or ()),
            "centroid": lambda: self.centroids * self._steps,
            "bbox": lambda: self.boxes,
            "on_edge": lambda: self.on_edge,
        }
        return places | self._shape_measures() | intensity_measures(self._intensities)

    def _shape_measures(self) -> dict[str, Measure]:
        return Shapes(self._pieces, self._positions, self._steps).measures()

    def _selected(self, keep: np.ndarray) -> "Objects":
        intensities = self._intensities and self._intensities.only(keep)
        return self._with(self._pieces.only(keep), self.ids[keep], intensities)

    def _with(self, pieces: Pieces, ids: np.ndarray | None, intensities: Intensities | None) -> "Objects":
        """Other objects of the same image."""
        other = Objects(pieces, self._dtype, self._spacing, self._left_out, ids=ids)
        other._intensities, other._layout = intensities, self._layout
        return other

    def _check_flat(self, name: str) -> None:
        if len(self._shape) != 2:
            raise ValueError(
                f"{name} is for 2-D objects, but these are in a volume of shape {self._shape}; "
                "for one plane, use Objects.from_labels(found.labels[plane])"
            )
