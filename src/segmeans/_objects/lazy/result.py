"""The result of `objects` for a Dask array."""

import copy
import functools
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from ... import _drawing
from ..inputs import check_flag
from ..measures import Intensities, Positions, on_edge
from ..options import Options
from ..result import Objects
from ..table import Measure
from .columns import FIRST, INTENSITIES, VALUE, Columns
from .job import Found

_NOT_SHAPES = {FIRST, VALUE, *Positions._fields, *INTENSITIES}


class LazyObjects(Objects):
    """Objects whose measures are all in memory, and whose labels are a Dask array. They have no runs."""

    def __init__(
        self, found: Found, mask: Any, options: Options, measure: Callable[[Any, Any], "LazyObjects"]
    ) -> None:
        """`measure(image, channel_axis)` finds the same objects again. The parts of `found` are used up."""
        self._shape, self._dtype, self._spacing, self._layout = mask.shape, mask.dtype, options.spacing, None
        self._chunks, self._paint, self._measure = mask.chunks, found.paint, measure
        self._contacts = found.contacts
        firsts, areas = (np.concatenate([part[name] for part in found.parts]) for name in (FIRST, "areas"))
        order = firsts.argsort()
        self._rows = order[areas[order] >= options.min_area]  # The row in `found` of each object.
        self._row_count = order.size
        columns = {}
        for name in list(found.parts[0]):  # One at a time, so that the table is not held twice.
            columns[name] = np.concatenate([part.pop(name) for part in found.parts])[self._rows]
        self._hold(columns)

    def _hold(self, columns: Columns) -> None:
        self._columns, self._labels = columns, None
        self._positions = Positions(*(columns[name] for name in Positions._fields))
        measured = INTENSITIES[0] in columns
        self._intensities = Intensities(*(columns[name] for name in INTENSITIES)) if measured else None

    @property
    def n(self) -> int:
        return self._rows.size

    @property
    def labels(self) -> Any:
        if self._labels is None:
            ids = np.zeros(self._row_count + 1, np.int32)
            ids[self._rows] = self.ids
            self._labels = self._paint(ids).rechunk(self._chunks)
        return self._labels

    @property
    def values(self) -> np.ndarray:
        return self._columns[VALUE].view(self._dtype).astype(self._dtype.newbyteorder("="))

    @property
    def on_edge(self) -> np.ndarray:
        rows, holders = self._contacts.T
        beside_left_out = rows[~np.isin(holders, self._rows)]
        return on_edge(self._positions.boxes, self._shape) | np.isin(self._rows, beside_left_out)

    @property
    def rotated_boxes(self) -> NoReturn:
        _refuse("rotated_boxes")

    @property
    def _pieces(self) -> NoReturn:  # type: ignore[override]
        _refuse("this call")

    def outlines(self) -> NoReturn:
        _refuse("outlines")

    def grow(self, distance: float, mask: Any = None) -> NoReturn:
        _refuse("grow")

    def parents(self, others: Objects) -> NoReturn:
        _refuse("parents")

    def overlay(self, image: Any, **options: Any) -> NoReturn:
        _refuse("overlay")

    def measure(
        self, image: Any, median: bool = False, *, channel_axis: int | str | None = "auto"
    ) -> Objects:
        check_flag("median", median)
        if median:
            _refuse("intensity_median")
        if image is None:
            raise TypeError("image is None; pass an array of real numbers")
        measured = self._measure(image, channel_axis)
        return measured.select(np.isin(measured.ids, self.ids))

    def _selected(self, keep: np.ndarray) -> Objects:
        other = copy.copy(self)
        other._rows, other._ids = self._rows[keep], self.ids[keep]
        other._hold({name: column[keep] for name, column in self._columns.items()})
        return other

    def _shape_measures(self) -> dict[str, Measure]:
        shapes = {name: column for name, column in self._columns.items() if name not in _NOT_SHAPES}
        return {name: functools.partial(np.asarray, column) for name, column in shapes.items()}

    def _repr_html_(self) -> str:
        return _drawing.show_objects(self, self._shape, None)


def _refuse(name: str) -> NoReturn:
    raise TypeError(
        f"{name} would need the whole image, but these are the objects of a Dask array; "
        "use those of a part, such as Objects.from_labels(found.labels[:2000, :2000].compute())"
    )
