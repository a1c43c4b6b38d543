"""The time that a public call spends in each kernel, on one thread.

Kernels are timed where they run, so their arguments and the state of the caches are real, and a new kernel
appears here by itself. Each is charged to the first of `jobs` that calls it. A blank means that the job takes
another path at those parameters, or that only other kernels call this one.
"""

import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import segmeans as sm
from benchmarks import workloads
from benchmarks.measure import Call, threads
from benchmarks.spy import kernels, watching
from segmeans.compat import cv2, skimage

from ._common import unit

Setting = tuple[str, int, str]
Times = dict[Setting, dict[str, float]]


def jobs(size: str, k: int, dtype: str) -> Iterator[tuple[str, Call]]:
    """Named public calls that between them reach the kernels."""
    grey, colour = workloads.grey(size, dtype=dtype), workloads.colour(size, dtype=dtype)
    for method in workloads.METHODS:
        if method != "pillar" or k <= workloads.PILLAR_CLASSES:
            yield method, workloads.segmenting(method, size, k, dtype=dtype)
    yield "many classes", partial(sm.segment, grey, 16 * k, method="eam")
    yield "luma", partial(sm.segment, colour, k, method="optimal")
    yield "bands", partial(sm.segment, colour, k, method="eam", channels="bands")
    yield "masked", partial(sm.segment, colour, k, mask=workloads.mask(size))
    yield "masked pillar", partial(sm.segment, colour, 2, method="pillar", mask=workloads.mask(size))
    yield "nodata", partial(sm.segment, colour, k, nodata=0)
    yield "mirrored", partial(sm.segment, colour[:, ::-1], k)
    result = sm.segment(colour, k)
    yield "render", result.render
    yield "smooth", result.smooth
    yield "regions", partial(sm.regions, colour, k)
    yield "fit", partial(sm.fit, colour, k)
    yield "fit two", partial(sm.fit, [grey, grey], k)
    yield "wiener", partial(sm.features.wiener, grey, 5)
    points = colour[::8, ::8].reshape(-1, 3)
    yield "points", partial(sm.kmeans, points, k)
    yield "cv2.kmeans", partial(cv2.kmeans, points.astype("f4"), k, None, (3, 100, 0.2), 1, 2)
    yield "cv2.threshold", partial(cv2.threshold, grey, 0.5, 1, cv2.THRESH_BINARY)
    yield "threshold_otsu", partial(skimage.threshold_otsu, grey)


def kernel_seconds(call: Call) -> dict[str, float]:
    """The median time that a warm call spends in each kernel that it reaches."""
    laps: list[Counter[str]] = []
    end = time.perf_counter() + 0.1
    while len(laps) < 2 or time.perf_counter() < end:
        with watching() as visits:
            call()
        laps.append(Counter())
        for visit in visits:
            laps[-1][visit.kernel] += visit.seconds
    return {kernel: float(np.median([lap[kernel] for lap in laps[1:]])) for kernel in laps[-1]}


class Kernel:
    param_names = ("size", "k", "dtype")
    params = (["512×512", "1080p", "8K"], [5, 64], ["uint8", "uint16", "float32"])

    def setup_cache(self) -> Times:
        found: dict[str, Times] = {}
        with threads(1):
            for setting in itertools.product(*self.params):
                for job, call in jobs(*setting):
                    found.setdefault(job, {})[setting] = kernel_seconds(call)
        times: Times = {setting: {} for setting in itertools.product(*self.params)}
        charged: dict[str, str] = {}
        for job, by_setting in found.items():
            for setting, by_kernel in by_setting.items():
                for kernel, seconds in by_kernel.items():
                    if charged.setdefault(kernel, job) == job:
                        times[setting][kernel] = seconds
        return times


def _tracker(kernel: str) -> Callable[..., float]:
    @unit("seconds")
    def track(self: Kernel, times: Times, *setting: object) -> float:
        return times[setting].get(kernel, np.nan)

    track.__name__ = f"track_{kernel.replace('.', '_')}"
    track.pretty_name = kernel
    return track


for _track in map(_tracker, kernels()):
    setattr(Kernel, _track.__name__, _track)
