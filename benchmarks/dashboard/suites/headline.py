"""The front page: a chart for each row that has `front`, with lines for us, the peer and a copy."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks import jobs
from benchmarks.measure import copy, race
from benchmarks.rows import CALLS, COPY, HEADINGS, Row

from ._common import lower_is_better, tracker

US = "segmeans"


def _copy_image(given: Any) -> None:
    """A row that is given several things has its image first."""
    copy(given[0] if isinstance(given, tuple) else given)


def _time(row: Row, line: str) -> float:
    if line == row.against and row.printed:
        return row.printed
    call = partial({US: row.ours, COPY: _copy_image, row.against: row.theirs}[line], row.load())
    call()
    return race(call, budget=0.25 if line == US else 0.1)[0]


def _figure(row: Row, line: str) -> float:
    reading = row.measure()
    found = reading.figure if line == US else reading.theirs
    return math.nan if found is None else lower_is_better(row)[1](found)


def _chart(place: int, row: Row) -> Callable[..., float]:
    heading, title = row.front
    lines = dict.fromkeys(filter(None, (US, row.against, heading == CALLS and COPY)))
    return tracker(
        row.name,
        partial(_time if row.ours else _figure, row),
        unit="seconds" if row.ours else lower_is_better(row)[0],
        pretty_name=title,
        params=[list(lines)],
        param_names=["line"],
        heading=heading,
        place=[HEADINGS.index(heading), place],
    )


for _place, _row in enumerate(jobs.front()):
    globals()[f"track_{_row.name}"] = _chart(_place, _row)
