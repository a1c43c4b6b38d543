"""What the suites share."""

import math
from collections.abc import Callable
from typing import Any

import segmeans as sm
from benchmarks.commits import skipping_what_is_missing
from benchmarks.measure import threads
from benchmarks.rows import FASTER, Row


def tracker(name: str, measure: Callable[..., float], **attributes: Any) -> Callable[..., float]:
    """An asv benchmark that runs on one thread, and is blank if the commit or the data lack something."""

    def track(*params: Any) -> float:
        try:
            with skipping_what_is_missing(), threads(1):
                return float(measure(*params))
        except NotImplementedError:
            return math.nan

    track.__name__ = f"track_{name}"
    # By default asv would forget every result whenever this function's text changed.
    vars(track).update(attributes, version=attributes["unit"], pretty_source=attributes["pretty_name"])
    return track


def lower_is_better(row: Row) -> tuple[str, Callable[[float], float]]:
    """A unit, and how a row's figure is turned into it. asv takes any rise for a regression."""
    if row.unit == FASTER:
        return "× the time", lambda figure: 1 / figure
    if row.rises:
        return f"1 − {row.unit.strip()}", lambda figure: 1 - figure
    return row.unit.strip(), float


class Timed:
    """A suite that times the call that `job` makes of its parameters."""

    rounds, repeat, warmup_time = 1, (3, 50, 0.4), 0.02

    def job(self, *params: Any) -> Callable[[], Any]:
        raise NotImplementedError

    def setup(self, *params: Any) -> None:
        """Make the call once, so that loading or compiling its kernels is not timed."""
        sm.set_threads(dict(zip(self.param_names, params, strict=True)).get("threads", 1))
        with skipping_what_is_missing():
            self.call = self.job(*params)
            self.call()
