"""Growth with size, masks, memory and the first call."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ..measure import working_bytes
from ..rows import RESOURCES, SECONDS, Goal, Row, figure
from ..settings import quick
from ..startup import first_call
from ..workloads import FRAME_SIZES, colour, grey
from ._common import growth, labelling, masked

TITLE = "Scaling, memory and start-up"

# For each job: a function from a size to the image, k, and the method.
JOBS = {
    "EAM, k=2": (grey, 2, "eam"),
    "Optimal, k=2": (grey, 2, "optimal"),
    "uint16, k=5": (partial(grey, dtype="uint16"), 5, "optimal"),
    "float32, k=2": (partial(grey, dtype="float32"), 2, "optimal"),
    "Colour, k=5": (colour, 5, "kmeans"),
    "Colour noise, k=5": (partial(colour, scene="noise"), 5, "kmeans"),
    "Colour float32, k=5": (partial(colour, dtype="float32"), 5, "kmeans"),
}
MAIN_JOBS = list(JOBS)[:5]


def call_of(job: str, size: str) -> Callable[[], np.ndarray]:
    image, k, method = JOBS[job]
    return partial(labelling(k, method), image(size))


def _megabytes(job: str, sizes: list[str]) -> float:
    return max(working_bytes(call_of(job, size)) for size in (sizes[:2] if quick() else sizes)) / 1e6


def _start(job: str, compiled: bool) -> float:
    image, k, _ = JOBS[job]
    return first_call(image("512×512"), k, compiled)


def _rows() -> Iterator[Row]:
    for job, (image, k, method) in JOBS.items():
        yield growth(job, image, labelling(k, method))
    for job in MAIN_JOBS:
        yield from (masked(job, *JOBS[job], shape) for shape in ("disc", "speckle"))
    for job in JOBS:
        measure = partial(_megabytes, job, FRAME_SIZES)
        yield figure(f"Memory: {job}, most from 512×512 to 8K", " MB", measure, Goal("<", 16))
    for job, name, limit in (("Optimal, k=2", "grey", 10), ("Colour, k=5", "colour", 25)):
        front = RESOURCES, f"Working memory, {name} 1080p"
        yield figure(
            f"Memory: {job}, 1080p", " MB", partial(_megabytes, job, ["1080p"]), front=front, tolerance=0.1
        )
        for state, bound, title in (("empty", limit, "compiling"), ("warm", 1.5, "already compiled")):
            front = (RESOURCES, f"First colour call, {title}") if name == "colour" else None
            measure = partial(_start, job, state == "warm")
            yield figure(
                f"First call: {name}, {state} cache", SECONDS, measure, Goal("<", bound), front=front
            )


ROWS = list(_rows())
