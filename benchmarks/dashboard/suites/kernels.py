"""For profiling: the time that a public call spends in each kernel, on one thread.

Kernels are timed where they run, so their arguments and the state of the caches are real, and a new kernel
appears here by itself. A kernel's time is taken from the first of `jobs` that calls it. A blank means that
the job takes another path at those parameters, or that only other kernels call this one.
"""

import contextlib
import itertools
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import segmeans as sm
from benchmarks import workloads
from benchmarks.commits import skipping_what_is_missing
from benchmarks.measure import Call, threads
from benchmarks.settings import ROOT
from benchmarks.spy import watching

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
    yield "masked pillar", partial(workloads.segment, colour, 2, "pillar", mask=workloads.mask(size))
    yield "nodata", partial(sm.segment, colour, k, nodata=0)
    yield "mirrored", partial(sm.segment, colour[:, ::-1], k)
    result = sm.segment(colour, k)
    yield "render", result.render
    yield "smooth", lambda: result.smooth()
    yield "regions", lambda: sm.regions(colour, k)
    yield "foreground", lambda: sm.foreground(grey)
    yield "objects", lambda: sm.objects(result.labels == 0, grey, fill_holes=True, split=True).table()
    yield "fit", partial(sm.fit, colour, k)
    yield "fit two", partial(sm.fit, [grey, grey], k)
    yield "wiener", lambda: sm.features.wiener(grey, 5)
    points = colour[::8, ::8].reshape(-1, 3)
    yield "points", partial(sm.kmeans, points, k)
    yield "cv2.kmeans", lambda: sm.compat.cv2.kmeans(points.astype("f4"), k, None, (3, 100, 0.2), 1, 2)
    yield "cv2.threshold", lambda: sm.compat.cv2.threshold(grey, 0.5, 1, 0)
    yield "threshold_otsu", lambda: sm.compat.skimage.threshold_otsu(grey)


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
    params = (["512×512", "1080p"], [5, 64], ["uint8", "uint16", "float32"])
    unit, timeout = "seconds", 3600

    def setup_cache(self) -> Times:
        found: dict[str, Times] = {}
        with threads(1):
            for setting in itertools.product(*self.params):
                for job, call in jobs(*setting):
                    with contextlib.suppress(NotImplementedError), skipping_what_is_missing():
                        found.setdefault(job, {})[setting] = kernel_seconds(call)
        times: Times = {setting: {} for setting in itertools.product(*self.params)}
        charged: dict[str, str] = {}
        for job, by_setting in found.items():
            for setting, by_kernel in by_setting.items():
                for kernel, seconds in by_kernel.items():
                    if charged.setdefault(kernel, job) == job:
                        times[setting][kernel] = seconds
        return times


def kernel_names() -> set[str]:
    """The checkout's kernels. asv needs the same list from every commit, so it is read from the source."""
    sources = (path.read_text("utf-8") for path in (ROOT / "src/segmeans/_kernels").rglob("*.py"))
    return {
        name for source in sources for name in re.findall(r"^@kernel\b.*\ndef (\w+)", source, re.MULTILINE)
    }


def _tracker(kernel: str) -> Callable[..., float]:
    def track(self: Kernel, times: Times, *setting: object) -> float:
        return times[setting].get(kernel, np.nan)

    track.__name__, track.pretty_name = f"track_{kernel}", kernel
    return track


for _track in map(_tracker, kernel_names()):
    setattr(Kernel, _track.__name__, _track)
