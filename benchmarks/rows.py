"""A row is one job, defined once for the table, the performance page, the dashboard and the check.

Make rows with `duel`, `duels`, `timing` and `figure`. Making a row loads and measures nothing.
"""

import functools
import operator
import re
import statistics
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from .measure import race

_TESTS = {"≥": operator.ge, "≤": operator.le, ">": operator.gt, "<": operator.lt}
FASTER = "× faster"  # The unit of their time divided by ours.
COST = "× the time"  # The unit of our time divided by theirs.
SECONDS = " seconds"
COPY = "a copy"

# The headings of the dashboard's front page, in order.
HEADINGS = KERNELS, PAPER, CALLS, QUALITY, RESOURCES = (
    "The four kernels",
    "Against the EAM paper, at 512×512",
    "Each main call, beside its fastest peer and a copy",
    "Error, and agreement with people",
    "Memory and the first call",
)

Function = Callable[[Any], Any]


class Goal(NamedTuple):
    """A bound that a row should meet."""

    test: str  # "≥", "≤", ">" or "<".
    bound: float
    aim: bool = False  # True for a hope that goes beyond what is required.
    on_error: bool = False  # The bound is on our error divided by the peer's, and not on the figure.


def aim(test: str, bound: float) -> Goal:
    return Goal(test, bound, aim=True)


NO_WORSE = Goal("≤", 1, on_error=True)


class Reading(NamedTuple):
    """What was measured. Pairs are ours, then the peer's."""

    figure: float
    theirs: float | None = None  # The peer's figure, in the same unit.
    seconds: tuple[float, ...] = ()
    errors: tuple[float, ...] = ()
    note: str = ""  # Follows the job's name, as in "median of 100".

    def meets(self, goal: Goal) -> bool:
        if goal.on_error:
            ours, theirs = self.errors
            return _TESTS[goal.test](ours, theirs * goal.bound)
        return _TESTS[goal.test](self.figure, goal.bound)


class Row(NamedTuple):
    """One figure and its goals. The fields from `against` to `higher` are keywords of `duel` and the rest."""

    job: str
    unit: str
    measure: Callable[[], Reading]
    goals: tuple[Goal, ...] = ()
    against: str = ""
    front: tuple[str, str] | None = None  # A heading of the dashboard's front page, and the chart's title.
    readme: str = ""  # The job in a newcomer's words, which puts a duel in the README's table.
    tolerance: float | None = None  # The share by which the check lets a front-page `figure` worsen.
    higher: bool = False  # Whether more is better, for a figure with no goal that says so.
    # A row that times one call keeps its input and its calls, so that each side can be timed by itself.
    load: Callable[[], Any] | None = None
    ours: Function | None = None
    theirs: Function | None = None
    printed: float | None = None  # The time that a paper gives.
    error: Callable[[Any, Any], float] | None = None

    @property
    def name(self) -> str:
        """A name that is unique among rows, and fit for a Python function."""
        return "_".join(re.findall("[a-z0-9]+", f"{self.job} {self.against}".lower().replace("×", "x")))

    @property
    def rises(self) -> bool:
        """Whether a higher figure is a better one."""
        bounded_below = any(goal.test in "≥>" for goal in self.goals if not goal.on_error)
        return self.higher or bounded_below or self.unit == FASTER


def figure(job: str, unit: str, measure: Callable[[], float | Reading], *goals: Goal, **options: Any) -> Row:
    """A score, a count or any other number. `unit` is written straight after it, as in " Dice" or "%"."""

    def read() -> Reading:
        found = measure()
        return found if isinstance(found, Reading) else Reading(float(found))

    return Row(job, unit, read, goals, **options)


def timing(
    job: str, load: Callable[[], Any], ours: Function, printed: float | None = None, **options: Any
) -> Row:
    """The time of `ours(load())`, beside the time that a paper `printed`, if any."""

    def read() -> Reading:
        call = functools.partial(ours, load())
        call()
        return Reading(race(call)[0], printed)

    return Row(job, SECONDS, read, load=load, ours=ours, printed=printed, **options)


def _take_turns(
    given: Any, sides: tuple[Function, Function], unit: str, error: Callable | None, **effort: Any
) -> Reading:
    calls = [functools.partial(side, given) for side in sides]
    first = [call() for call in calls]  # These warm both sides, and are what `error` scores.
    errors = tuple(float(error(given, result)) for result in first) if error else ()
    del first
    mine, other = race(*calls, **effort)
    return Reading(other / mine if unit == FASTER else mine / other, None, (mine, other), errors)


def duel(
    job: str,
    load: Callable[[], Any],
    ours: Function,
    against: str,
    theirs: Function,
    *goals: Goal,
    unit: str = FASTER,
    error: Callable[[Any, Any], float] | None = None,
    rounds: int = 3,
    **options: Any,
) -> Row:
    """`ours(given)` and `theirs(given)` timed in turns, where `given = load()`.

    The figure is their time over ours, or with `unit=COST` ours over theirs. `error(given, result)` scores
    each side's result.
    """

    def read() -> Reading:
        return _take_turns(load(), (ours, theirs), unit, error, rounds=rounds)

    return Row(job, unit, read, goals, against, load=load, ours=ours, theirs=theirs, error=error, **options)


def duels(
    job: str,
    load: Callable[[], Iterable[Any]],
    ours: Function,
    against: str,
    theirs: Function,
    *goals: Goal,
    worst: Iterable[Goal] = (),
    unit: str = FASTER,
    error: Callable[[Any, Any], float] | None = None,
) -> list[Row]:
    """A `duel` on each of many inputs. Gives a row for the median, with `goals`, and one for our worst."""

    @functools.cache
    def readings() -> list[Reading]:
        return [_take_turns(given, (ours, theirs), unit, error, budget=0.01) for given in load()]

    def median() -> Reading:
        figures, _, seconds, errors, _ = zip(*readings(), strict=True)
        pairs = (tuple(pair.tolist()) for pair in (np.median(seconds, axis=0), np.mean(errors, axis=0)))
        return Reading(statistics.median(figures), None, *pairs, f"of {len(figures)}")

    def least_good() -> Reading:
        pick = min if unit == FASTER else max
        return pick(readings(), key=lambda reading: reading.figure)._replace(note=f"of {len(readings())}")

    return [
        Row(f"{job}, median", unit, median, goals, against),
        Row(f"{job}, worst", unit, least_good, tuple(worst), against),
    ]
