"""A new process, from its start to its exit after one call at 512×512."""

import statistics

from benchmarks.startup import first_calls
from benchmarks.workloads import colour, grey

from ._common import unit

Times = dict[str, list[float]]


class FirstCall:
    param_names = ("image",)
    params = (["grey", "colour"],)

    def setup_cache(self) -> Times:
        jobs = {"grey": (grey("512×512"), 2), "colour": (colour("512×512"), 5)}
        return {image: first_calls(*jobs[image], 4) for image in self.params[0]}

    @unit("seconds")
    def track_empty_cache(self, times: Times, image: str) -> float:
        return times[image][0]

    @unit("seconds")
    def track_warm_cache(self, times: Times, image: str) -> float:
        return statistics.median(times[image][1:])
