"""Cases, the rows that they measure, and the goals that a row is held to."""

import operator
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import workloads
from ..measure import Call, race

_TESTS = {"≥": operator.ge, "≤": operator.le, ">": operator.gt, "<": operator.lt}
FASTER, COST = "× faster", "× the time"


class Goal(NamedTuple):
    """A bound on a row's figure, or on its error over the peer's. An aim goes beyond what is required."""

    test: str
    bound: float
    aim: bool = False
    on_error: bool = False


def aim(test: str, bound: float) -> Goal:
    return Goal(test, bound, aim=True)


NO_WORSE = Goal("≤", 1, on_error=True)


class Row(NamedTuple):
    """One figure. `job` is added to the case's name; pairs are ours, then the peer's."""

    figure: float
    unit: str
    goals: tuple[Goal, ...] = ()
    against: str = ""
    seconds: tuple[float, ...] = ()
    errors: tuple[float, ...] = ()
    job: str = ""

    def meets(self, goal: Goal) -> bool:
        if goal.on_error:
            ours, theirs = self.errors
            return _TESTS[goal.test](ours, theirs * goal.bound)
        return _TESTS[goal.test](self.figure, goal.bound)


class Session(NamedTuple):
    """The data folder, if any. A quick session makes few calls on few photographs: its figures are rough."""

    data: Path | None = None
    quick: bool = False

    def race(self, *calls: Call, **effort: Any) -> list[float]:
        return race(*calls, **({"rounds": 1, "budget": 0} if self.quick else effort))

    def photographs(self, folder: str = "bsds", every: int = 1) -> Iterator[tuple[str, np.ndarray]]:
        assert self.data
        return workloads.photographs(self.data / folder, 50 if self.quick else every)

    def duel(
        self,
        ours: Call,
        against: str,
        theirs: Call,
        goals: Iterable[Goal] = (),
        *,
        unit: str = FASTER,
        error: Callable[[np.ndarray], float] | None = None,
        **effort: Any,
    ) -> Row:
        """Time two calls in turns. Their first, untimed results are what `error` scores."""
        first = ours(), theirs()
        errors = tuple(map(error, first)) if error else ()
        del first
        mine, other = self.race(ours, theirs, **effort)
        figure = other / mine if unit == FASTER else mine / other
        return Row(figure, unit, tuple(goals), against, (mine, other), errors)


class Case(NamedTuple):
    """A named measurement; `data` says that it needs the data folder."""

    name: str
    measure: Callable[[Session], Iterable[Row]]
    data: bool = False
