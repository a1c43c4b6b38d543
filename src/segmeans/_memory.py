"""The extended associative memory, a classifier with one row a class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arguments import choice
from ._pixels.arrays import as_points, read_only
from ._pixels.labels import as_labels, encode

_BLOCK = 1 << 18  # Numbers converted or compared at a time.


@dataclass(frozen=True, eq=False)
class AssociativeMemory:
    """The general classifier of the EAM paper (eqs. 3–7). Make one with `train`.

    Attributes
    ----------
    matrix : (classes, components) float64
        The memory M: the mean ("prom") or median ("med") of each class's patterns.
    classes : (classes,) array
        The class of each row: sorted, or in order of appearance if they cannot be compared.
    operator : "prom" or "med"

    References
    ----------
    Guzmán Ramírez, Jiménez, Pérez and Pogrebnyak, "Grayscale Image Segmentation Based on Associative
    Memories", 2011.

    Examples
    --------
    >>> memory = AssociativeMemory.train([[0, 1], [2, 1], [9, 8]], ["low", "low", "high"])
    >>> memory.classify([[8, 8], [1, 2]]).tolist()
    ['high', 'low']
    """

    matrix: np.ndarray
    classes: np.ndarray
    operator: str = "prom"

    def __post_init__(self) -> None:
        choice("operator", self.operator, ("prom", "med"))
        matrix, classes = as_points("matrix", self.matrix), as_labels("classes", self.classes)
        _check_classes(classes, len(matrix), "row")
        object.__setattr__(self, "matrix", read_only(matrix.astype(np.float64, order="C")))
        object.__setattr__(self, "classes", read_only(classes))

    @classmethod
    def train(cls, patterns: Any, classes: Any, operator: str = "prom") -> "AssociativeMemory":
        """Store one row for each class.

        Parameters
        ----------
        patterns : (n, components) array of finite numbers, or (n,) for one component
        classes : (n,) array
            Each pattern's class: numbers, text or other hashable objects.
        operator : "prom" or "med"
            With "prom" a row is its class's mean, and a pattern goes to the row from which its largest
            difference in any component is least. With "med" a row is its class's median, and a pattern goes
            to the row whose median component is nearest to its own. "med" thus ignores the order of the
            components, and suits few problems.
        """
        choice("operator", operator, ("prom", "med"))
        rows, labels = as_points("patterns", patterns), as_labels("classes", classes)
        _check_classes(labels, len(rows), "pattern")
        if np.ma.is_masked(classes) or (labels != labels).any():
            raise ValueError("classes has masked or NaN entries; pass only the patterns whose class is known")
        names, codes = encode(labels)
        groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        average: Any = np.mean if operator == "prom" else np.median
        matrix = np.empty((len(names), rows.shape[1]))
        for row, members in zip(matrix, groups, strict=True):
            step = max(_BLOCK // len(members), 1)
            for at in range(0, len(row), step):
                row[at : at + step] = average(rows[members, at : at + step].astype(np.float64), axis=0)
        return cls(matrix, names, operator)

    def classify(self, patterns: Any) -> Any:
        """The class of each pattern, ties to the earlier row.

        Parameters
        ----------
        patterns : (n, components) array of finite numbers
            A 1-D array is n patterns if the memory has one component, and otherwise a single pattern,
            whose class is returned alone.
        """
        from scipy.spatial.distance import cdist  # Here, because importing it adds warning filters.

        rows, components = as_points("patterns", patterns), self.matrix.shape[1]
        single = components > 1 and rows.shape[1] == 1 and np.ndim(patterns) == 1
        if single:
            rows = rows.T
        if rows.shape[1] != components:
            raise ValueError(
                f"patterns has shape {np.shape(patterns)}; pass (n, {components}), as in training"
            )
        memory, nearest = self._compared(self.matrix), np.empty(len(rows), np.intp)
        step = max(_BLOCK // max(self.matrix.shape), 1)
        for at in range(0, len(rows), step):
            block = self._compared(rows[at : at + step].astype(np.float64))
            nearest[at : at + step] = cdist(block, memory, "chebyshev").argmin(axis=1)
        return self.classes[nearest[0] if single else nearest]

    def _compared(self, rows: np.ndarray) -> np.ndarray:
        """What the operator compares: every component (eq. 6), or their median (eq. 7)."""
        return rows if self.operator == "prom" else np.median(rows, axis=1, keepdims=True)


def _check_classes(classes: np.ndarray, count: int, item: str) -> None:
    if classes.shape != (count,):
        raise ValueError(f"classes has shape {classes.shape}; pass one class a {item}, shape {(count,)}")
