"""Rows as text."""

from collections.abc import Iterable, Sequence

import numpy as np

from .rows import Goal, Row

HEADINGS = ("Job", "Against", "Our time", "Their time", "Our error", "Their error", "Result", "Goal")
_WIDTHS = (62, 24, 9, 10, 9, 11, 18, 0)


def number(value: float, digits: int = 3) -> str:
    """A few significant digits, with no exponent."""
    if abs(value) >= 10**digits:
        return f"{value:,.0f}"
    return np.format_float_positional(round(value, 9), digits, fractional=False, trim="-")


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{number(seconds * scale)} {unit}"


def _verdict(row: Row, goal: Goal) -> str:
    bound = f"error {goal.test} theirs" if goal.on_error else f"{goal.test} {number(goal.bound)}"
    return f"{'aim' if goal.aim else 'target'} {bound}: {'met' if row.meets(goal) else 'MISSED'}"


def cells(row: Row) -> list[str]:
    """The text under each of `HEADINGS`."""
    times = [*map(duration, row.seconds), "", ""][:2]
    errors = [number(error, 5) for error in row.errors] or ["", ""]
    goals = "; ".join(_verdict(row, goal) for goal in row.goals)
    return [row.job, row.against, *times, *errors, number(row.figure) + row.unit, goals]


def line(texts: Sequence[str]) -> str:
    """One line for a terminal."""
    return " ".join(text.ljust(width) for text, width in zip(texts, _WIDTHS, strict=True)).rstrip()


def markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table, without the columns that are empty."""
    columns = [column for column in zip(headings, *rows, strict=True) if any(column[1:])]
    head, *body = zip(*columns, strict=True)
    return "\n".join(f"| {' | '.join(texts)} |" for texts in (head, ["---"] * len(head), *body))


def tally(rows: Sequence[Row]) -> str:
    """How many targets and aims were met."""
    targets, aims = ([r.meets(g) for r in rows for g in r.goals if g.aim == aim] for aim in (False, True))
    return f"{sum(targets)} of {len(targets)} targets and {sum(aims)} of {len(aims)} aims met."
