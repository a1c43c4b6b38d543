"""What the suites share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import segmeans as sm

Function = TypeVar("Function", bound=Callable[..., Any])


def unit(name: str) -> Callable[[Function], Function]:
    """Say what a `track_` benchmark's number counts."""

    def mark(function: Function) -> Function:
        function.unit = name
        return function

    return mark


def data_folder(name: str) -> Path:
    """A folder of the test data that `SEGMEANS_DATA` points to. Without it, the benchmark is skipped."""
    root = os.environ.get("SEGMEANS_DATA")
    if not root or not Path(root, name).is_dir():
        raise NotImplementedError  # asv's signal to skip.
    return Path(root, name)


class Timed:
    """A suite that times `self.call`."""

    rounds, repeat, warmup_time = 1, (3, 50, 0.4), 0.02

    def prepare(self, call: Callable[[], Any], threads: int = 1) -> None:
        """Make the call once, so that loading or compiling its kernels is not timed."""
        sm.set_threads(threads)
        self.call = call
        call()
