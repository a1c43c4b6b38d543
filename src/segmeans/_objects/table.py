"""The columns of a table of objects. Each is computed only if it is asked for."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np

from .measures import Intensities, Positions, find_covariances, find_perimeters
from .pieces import Pieces
from .shapes import DrawnHulls, find_drawn_hulls, find_euler_numbers, find_rectangles

# Gives one value for each object, or a row of them for an axis or a channel each.
Measure = Callable[[], np.ndarray]

_NEARLY_SQUARE = 0.01  # A pixel whose sides differ by this share moves a perimeter by half of that at most.
_STATISTICS = ("mean", "min", "max", "sum", "std", "median")  # The fields of `Intensities`, in order.


class Shapes:
    """The measures of the pieces' shapes, in the units of `steps`, and the work that they share."""

    def __init__(self, pieces: Pieces, positions: Positions, steps: tuple[float, ...]) -> None:
        self._pieces, self._positions, self._steps = pieces, positions, steps

    def measures(self) -> dict[str, Measure]:
        """Those that these pieces have, by name."""
        pieces, areas, steps, axes = self._pieces, self._positions.areas, self._steps, len(self._steps)
        measures: dict[str, Measure] = {
            "axis_major_length": lambda: self._axes[:, -1],
            "axis_minor_length": lambda: self._axes[:, 0],
        }
        if axes == 3:
            measures["axis_middle_length"] = lambda: self._axes[:, 1]
        else:
            measures["orientation"] = lambda: _orientations(self._covariances)
        if axes == 2 and math.isclose(*steps, rel_tol=_NEARLY_SQUARE):
            measures["perimeter_crofton"] = lambda: self._perimeters * (sum(steps) / 2)
            measures["circularity"] = lambda: 4 * math.pi * areas / self._perimeters**2
        ball = math.pi / (2 * axes)  # The area of a disc, or the volume of a ball, of diameter 1.
        measures["equivalent_diameter_area"] = lambda: (areas * math.prod(steps) / ball) ** (1 / axes)
        measures["euler_number"] = lambda: find_euler_numbers(pieces)
        if axes == 2:
            measures["eccentricity"] = self._eccentricities
            measures["solidity"] = lambda: areas / self._hulls.areas
            measures["feret_diameter_max"] = lambda: self._hulls.greatest_widths
            measures["feret_diameter_min"] = lambda: find_rectangles(pieces, steps).least_widths
        return measures

    @cached_property
    def _covariances(self) -> np.ndarray:
        return find_covariances(self._pieces, self._positions.boxes) * np.outer(self._steps, self._steps)

    @cached_property
    def _axes(self) -> np.ndarray:
        """The lengths, rising, of the axes of the solid ellipse or ellipsoid that has the same covariance."""
        return 2 * np.sqrt((len(self._steps) + 2) * np.linalg.eigvalsh(self._covariances).clip(0))

    @cached_property
    def _perimeters(self) -> np.ndarray:
        return find_perimeters(self._pieces, self._positions.areas)

    @cached_property
    def _hulls(self) -> DrawnHulls:
        return find_drawn_hulls(self._pieces, self._steps)

    def _eccentricities(self) -> np.ndarray:
        minor, major = self._axes.T
        return np.sqrt(1 - np.divide(minor, major, out=np.ones_like(major), where=major > 0) ** 2)


def intensity_measures(intensities: Intensities | None) -> dict[str, Measure]:
    pairs = zip(_STATISTICS, intensities or (), strict=False)
    return {f"intensity_{name}": partial(np.asarray, values) for name, values in pairs if values is not None}


def make_table(measures: dict[str, Measure], columns: Any) -> dict[str, np.ndarray]:
    """The `columns` that a user asked for, or all. A measure's name stands for all its numbered columns."""
    if columns is None or isinstance(columns, str):
        columns = measures if columns is None else [columns]
    if not isinstance(columns, Iterable):
        raise TypeError(f"columns is {columns!r}; pass a list of names, such as ['label', 'area']")
    table: dict[str, np.ndarray] = {}
    for column in columns:
        name = column.partition("-")[0] if isinstance(column, str) else None
        found = _columns(name, measures[name]()) if name in measures else {}
        if not found or (column != name and column not in found):
            offered = ", ".join(found or measures)
            raise ValueError(f"columns has {column!r}, which these objects lack; pass any of {offered}")
        table |= found if column == name else {column: found[column]}
    return table


def _columns(name: str, values: np.ndarray) -> dict[str, np.ndarray]:
    """A copy of each column under a numbered name, or of a lone one under the name itself."""
    columns = np.atleast_2d(values.T)
    return {f"{name}-{at}" if len(columns) > 1 else name: each.copy() for at, each in enumerate(columns)}


def _orientations(covariances: np.ndarray) -> np.ndarray:
    """The angle from the first axis to the major one. With equal variances, scikit-image's choice."""
    excess, shared = covariances[:, 0, 0] - covariances[:, 1, 1], covariances[:, 0, 1]
    return np.where((excess == 0) & (shared == 0), -math.pi / 4, 0.5 * np.arctan2(2 * shared, excess))
