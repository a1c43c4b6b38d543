"""The time of whole public calls."""

import itertools
from functools import partial

import segmeans as sm
from benchmarks.workloads import (
    FRAME_SIZES,
    METHODS,
    PILLAR_CLASSES,
    SCENES,
    blobs,
    colour,
    mask,
    panning,
    segmenting,
)

from ._common import Timed


class Size(Timed):
    """k=5, uint8."""

    param_names = ("size", "method", "threads")
    params = (FRAME_SIZES, list(METHODS), [1, 2])

    def setup(self, size: str, method: str, threads: int) -> None:
        self.prepare(segmenting(method, size, 5), threads)

    def time_segment(self, *params: object) -> None:
        self.call()


class Classes(Timed):
    """1080p, uint8."""

    param_names = ("k", "method")
    params = ([2, 5, 16, 64, 256], list(METHODS))

    def setup(self, k: int, method: str) -> None:
        if method == "pillar" and k > PILLAR_CLASSES:
            raise NotImplementedError
        self.prepare(segmenting(method, "1080p", k))

    def time_segment(self, *params: object) -> None:
        self.call()


class Dtype(Timed):
    """1080p, k=5."""

    param_names = ("dtype", "method", "threads")
    params = (["uint8", "uint16", "float32", "float64"], list(METHODS), [1, 2])

    def setup(self, dtype: str, method: str, threads: int) -> None:
        self.prepare(segmenting(method, "1080p", 5, dtype=dtype), threads)

    def time_segment(self, *params: object) -> None:
        self.call()


class Scene(Timed):
    """1080p, k=5, uint8."""

    param_names = ("scene", "method")
    params = ([*SCENES, "masked"], list(METHODS))

    def setup(self, scene: str, method: str) -> None:
        if scene == "masked":
            self.prepare(partial(segmenting(method, "1080p", 5), mask=mask("1080p")))
        else:
            self.prepare(segmenting(method, "1080p", 5, scene=scene))

    def time_segment(self, *params: object) -> None:
        self.call()


class Video(Timed):
    """One colour frame through `Segmenter`, k=5."""

    param_names = ("size",)
    params = (FRAME_SIZES[:3],)

    def setup(self, size: str) -> None:
        segmenter, turns = sm.Segmenter(5), itertools.cycle(panning(size, 2))
        self.prepare(lambda: segmenter(next(turns)))

    def time_frame(self, size: str) -> None:
        self.call()


class Regions(Timed):
    """Eight regions of a colour photograph."""

    param_names = ("size", "threads")
    params = (FRAME_SIZES, [1, 2])

    def setup(self, size: str, threads: int) -> None:
        self.prepare(partial(sm.regions, colour(size)), threads)

    def time_regions(self, *params: object) -> None:
        self.call()


class Points(Timed):
    """100,000 float32 points in k groups."""

    param_names = ("k", "dimensions", "function")
    params = ([5, 32], [3, 16], ["pillar", "kmeans"])

    def setup(self, k: int, dims: int, function: str) -> None:
        self.prepare(partial(getattr(sm, function), blobs(100_000, dims, k), k))

    def time_cluster(self, *params: object) -> None:
        self.call()
