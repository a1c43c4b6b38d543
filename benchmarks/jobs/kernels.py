"""The four kernels that the package is built on, and the work that clustering takes.

Each kernel is timed through a public call that does little else, so that any commit can be measured.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

import segmeans as sm

from ..rows import KERNELS, Row, figure, timing
from ..work import count_work
from ..workloads import colour, grey, segment

TITLE = "Kernels and their work"

_grey, _colour = partial(grey, "1080p"), partial(colour, "1080p")


def _applying(load: Callable[[], np.ndarray], method: str) -> Callable[[np.ndarray], object]:
    """Labelling alone, by five centres that were fitted beforehand."""
    model = cache(lambda: segment(load(), 5, method=method).model)
    return lambda image: model().segment(image)


def _points() -> np.ndarray:
    return colour("512×512").reshape(-1, 3).astype(np.float32)


def _work(method: str, what: str) -> float:
    image = colour("512×512")
    count = count_work(lambda: segment(image, 5, method=method), what)
    return count / image[..., 0].size if what == "distances" else count


def _rows() -> Iterator[Row]:
    for job, load, call in (
        ("Histogram, grey 1080p", _grey, lambda image: sm.histogram(image)),
        ("Least-distance table (EAM), k=5, 1080p", _grey, _applying(_grey, "eam")),
        ("Pillar selection, 5 of 512×512 colours", _points, lambda points: sm.pillar(points, 5)),
        ("k-means assignment, k=5, 1080p", _colour, _applying(_colour, "kmeans")),
    ):
        yield timing(job, load, call, front=(KERNELS, job))
    for method, name in (("kmeans", "Colour"), ("pillar", "Pillar")):
        for what, unit in (
            ("iterations", " iterations"),
            ("distances", " distances a pixel"),
            ("rejected", " pillars"),
        ):
            job = f"{name}, k=5, 512×512: {what}"
            front = None if what == "rejected" else (KERNELS, job)
            yield figure(job, unit, partial(_work, method, what), front=front, tolerance=0)


ROWS = list(_rows())
