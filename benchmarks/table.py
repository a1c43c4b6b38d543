"""Rows as text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .rows import SECONDS, Goal, Reading, Row

HEADINGS = ("Job", "Against", "Our time", "Their time", "Our error", "Their error", "Result", "Goal")
_WIDTHS = (62, 24, 9, 10, 9, 11, 18, 0)


class Result(NamedTuple):
    """A row and its reading, which is None if measuring it failed."""

    row: Row
    reading: Reading | None

    def meets(self, goal: Goal) -> bool:
        return self.reading is not None and self.reading.meets(goal)


def number(value: float, digits: int = 3) -> str:
    """A few significant digits, with no exponent."""
    if abs(value) >= 10**digits:
        return f"{value:,.0f}"
    return np.format_float_positional(round(value, 9), digits, fractional=False, trim="-")


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{number(seconds * scale)} {unit}"


def amount(value: float, unit: str, digits: int = 3) -> str:
    return duration(value) if unit == SECONDS else number(value, digits) + unit


def _verdict(result: Result, goal: Goal) -> str:
    bound = f"error {goal.test} theirs" if goal.on_error else f"{goal.test} {number(goal.bound)}"
    return f"{'aim' if goal.aim else 'target'} {bound}: {'met' if result.meets(goal) else 'MISSED'}"


def cells(result: Result) -> list[str]:
    """The text under each of `HEADINGS`."""
    row, reading = result
    goals = "; ".join(_verdict(result, goal) for goal in row.goals)
    if reading is None:
        return [row.job, row.against, "", "", "", "", "FAILED", goals]
    times = [*map(duration, reading.seconds), "", ""][:2]
    errors = [number(error, 5) for error in reading.errors] or ["", ""]
    found = amount(reading.figure, row.unit)
    if reading.theirs is not None:
        found += f"; theirs {duration(reading.theirs) if row.unit == SECONDS else number(reading.theirs)}"
    return [f"{row.job} {reading.note}".rstrip(), row.against, *times, *errors, found, goals]


def line(texts: Sequence[str]) -> str:
    """One line for a terminal."""
    return " ".join(text.ljust(width) for text, width in zip(texts, _WIDTHS, strict=True)).rstrip()


def markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table, without the columns that are empty."""
    columns = [column for column in zip(headings, *rows, strict=True) if any(column[1:])]
    head, *body = zip(*columns, strict=True)
    return "\n".join(f"| {' | '.join(texts)} |" for texts in (head, ["---"] * len(head), *body))


def tally(results: Sequence[Result]) -> str:
    """How many targets and aims were met, and how many rows failed."""
    targets = [result.meets(goal) for result in results for goal in result.row.goals if not goal.aim]
    aims = [result.meets(goal) for result in results for goal in result.row.goals if goal.aim]
    met = f"{sum(targets)} of {len(targets)} targets and {sum(aims)} of {len(aims)} aims met."
    failed = sum(result.reading is None for result in results)
    return f"{met} Rows that could not be measured: {failed}." if failed else met
