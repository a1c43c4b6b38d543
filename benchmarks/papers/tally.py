"""Numbers that count the operations done on them."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

OPERATIONS = ("comparisons", "additions", "multiplications", "absolutes", "shifts", "divisions", "lookups")


class Tally:
    """Makes counting numbers and arrays, and holds what they have cost.

    Subtractions count as additions, as in the EAM paper. Using a number as an index is a lookup.
    """

    def __init__(self) -> None:
        self.operations = dict.fromkeys(OPERATIONS, 0)
        self.memory = 0

    def number(self, value: float) -> "Number":
        return Number(value, self.operations)

    def array(self, values: Any, dtype: Any) -> list["Number"]:
        """A list of numbers, charged the bytes that it would take as an array of `dtype`."""
        stored = np.asarray(values, dtype).ravel()
        self.memory += stored.nbytes
        return [self.number(value) for value in stored.tolist()]


def _counted(kind: str, function: Callable[[Any, Any], Any]) -> Callable[["Number", Any], Any]:
    compares = kind == "comparisons"

    def method(self: "Number", other: Any) -> Any:
        self.operations[kind] += 1
        result = function(self.value, other.value if type(other) is Number else other)
        return result if compares else Number(result, self.operations)

    return method


class Number:
    """An operation that is not defined here raises, so none goes uncounted."""

    __slots__ = ("operations", "value")

    def __init__(self, value: Any, operations: dict[str, int]) -> None:
        self.value, self.operations = value, operations

    __add__ = _counted("additions", operator.add)
    __sub__ = _counted("additions", operator.sub)
    __mul__ = _counted("multiplications", operator.mul)
    __truediv__ = _counted("divisions", operator.truediv)
    __floordiv__ = _counted("divisions", operator.floordiv)
    __rshift__ = _counted("shifts", operator.rshift)
    __lt__ = _counted("comparisons", operator.lt)
    __gt__ = _counted("comparisons", operator.gt)
    __eq__ = _counted("comparisons", operator.eq)

    def __bool__(self) -> bool:
        return not self == 0  # noqa: SIM201

    def __abs__(self) -> "Number":
        self.operations["absolutes"] += 1
        return Number(abs(self.value), self.operations)

    def __index__(self) -> int:
        self.operations["lookups"] += 1
        return self.value
