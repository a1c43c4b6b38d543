"""Growth with size, masks, threads, memory and the first call."""

import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

import segmeans as sm

from ..measure import Call, copier, working_bytes
from ..startup import first_calls
from ..workloads import FRAME_SIZES, colour, grey, mask, segmenting
from .rows import COST, Case, Goal, Row, Session, aim

# Each takes a size, and gives the call.
JOBS = {
    "EAM, k=2": partial(segmenting, "eam", k=2),
    "Optimal, k=2": partial(segmenting, "optimal", k=2),
    "uint16, k=5": partial(segmenting, "optimal", k=5, dtype="uint16"),
    "float32, k=2": partial(segmenting, "optimal", k=2, dtype="float32"),
    "Colour, k=5": partial(segmenting, "kmeans", k=5),
    "Colour noise, k=5": partial(segmenting, "kmeans", k=5, scene="noise"),
    "Colour float32, k=5": partial(segmenting, "kmeans", k=5, dtype="float32"),
}


def growth(make_call: Callable[[str], Call], session: Session) -> Iterator[Row]:
    """The cost of ten times the pixels."""
    yield session.duel(
        make_call("4K"), "a tenth of the pixels", make_call("tenth"), [Goal("≤", 12)], unit=COST
    )


def masks(make_call: Callable[[str], Call], session: Session) -> Iterator[Row]:
    for shape in ("disc", "speckle"):
        masked = partial(make_call("1080p"), mask=mask("1080p", shape))
        row = session.duel(masked, "no mask", make_call("1080p"), [Goal("≤", 2)], unit=COST, budget=0.3)
        yield row._replace(job=f" ({shape})")


def _two_threads(job: str, session: Session) -> Iterator[Row]:
    """The pool is built anew when the count changes, so the turns are blocks of calls."""
    call, laps = JOBS[job]("4K"), []
    for _ in range(1 if session.quick else 5):
        laps.append([])
        for count in (2, 1):
            sm.set_threads(count)
            call()
            laps[-1] += session.race(call, budget=0.06)
    two, one = np.median(laps, axis=0).tolist()
    yield Row(one / two, "× faster", (aim("≥", 1.7),), "one thread", (two, one))


def _two_thread_copy(session: Session) -> Iterator[Row]:
    """What the memory bus allows a second thread to gain."""
    for name, image in (("grey", grey("4K")), ("colour", colour("4K"))):
        top, bottom = map(copier, np.array_split(image, 2))
        with ThreadPoolExecutor(1) as pool:

            def halves(top: Call = top, bottom: Call = bottom) -> None:
                other = pool.submit(top)
                bottom()
                other.result()

            yield session.duel(halves, "one thread", copier(image))._replace(job=f" ({name})")


def _memory(job: str, session: Session) -> Iterator[Row]:
    sizes = FRAME_SIZES[:2] if session.quick else FRAME_SIZES
    most = max(working_bytes(JOBS[job](size)) for size in sizes)
    yield Row(most / 1e6, " MB", (Goal("<", 16),), job=f", most from {sizes[0]} to {sizes[-1]}")


def _start(load: Callable[[str], np.ndarray], k: int, limit: float, session: Session) -> Iterator[Row]:
    cold, *warm = first_calls(load("512×512"), k, 2 if session.quick else 4)
    yield Row(cold, " s", (Goal("<", limit),), job=", empty cache")
    yield Row(statistics.median(warm), " s", (Goal("<", 1.5),), job=", warm cache")


CASES = [
    *(Case(f"Growth to 4K: {job}", partial(growth, JOBS[job])) for job in JOBS),
    *(Case(f"Mask at 1080p: {job}", partial(masks, JOBS[job])) for job in list(JOBS)[:5]),
    *(Case(f"Two threads at 4K: {job}", partial(_two_threads, job)) for job in list(JOBS)[:5]),
    Case("Two threads at 4K: a plain copy", _two_thread_copy),
    *(Case(f"Memory: {job}", partial(_memory, job)) for job in JOBS),
    Case("First call: grey", partial(_start, grey, 2, 10)),
    Case("First call: colour", partial(_start, colour, 5, 25)),
]
