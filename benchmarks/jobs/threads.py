"""What threads gain, and the serial share that limits what more of them could."""

import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any
from unittest import mock

import cv2
import numpy as np
from skimage import data

import segmeans as sm

from ..measure import Call, race, threads
from ..peers import PEERS
from ..rows import FASTER, Goal, Reading, Row, aim, figure
from ..settings import quick
from ..workloads import colour, grey, tiled
from . import learning, objects, resources, tracking

TITLE = "Threads"

# For each job, a function that gives its call at 4K.
CALLS: dict[str, Callable[[], Call]] = {
    **{job: partial(resources.call_of, job, "4K") for job in resources.MAIN_JOBS},
    "foreground": lambda: partial(sm.foreground, tiled(data.page(), "4K")),
    "a learned model": lambda: partial(sm.learn(*learning.marked()).segment, colour("4K")),
    "objects of a photograph": lambda: partial(objects.measured, objects.photograph_mask("4K")),
    "split of nuclei": lambda: partial(objects.parted, objects.nuclei_mask("4K")),
    "split of a photograph": lambda: partial(objects.parted, objects.photograph_mask("4K")),
    "one colour to boxes": lambda: partial(tracking.boxes, tracking.red_balls("4K")),
}
# For the jobs that OpenCV can do too.
OPENCV_CALLS: dict[str, Callable[[], Call]] = {
    "Optimal, k=2": lambda: partial(PEERS["OpenCV Otsu"].call, grey("4K"), 2),
    "Colour, k=5": lambda: partial(PEERS["OpenCV k-means"].call, colour("4K"), 5),
    "objects of a photograph": lambda: partial(objects.opencv_components, objects.photograph_mask("4K")),
    "one colour to boxes": lambda: partial(tracking.opencv_boxes, tracking.red_balls("4K")),
}
_TURNS = 7
_PATIENCE = 20  # Seconds after which no more turns start.
_WITH_TARGETS = "Colour, k=5", "foreground", "a learned model", "split of nuclei", "split of a photograph"


def serial_share(call: Call, clock: Callable[[], float] = time.thread_time) -> float:
    """The share of a call's CPU time that lies outside the slices that threads would share.

    The slices are run one by one, so this needs neither a second core nor an idle machine. A slice that
    outweighs all the others of its job keeps threads busy only with what it shares out itself.
    """
    shared: list[float] = []

    def one_by_one(job: Callable[[int, int], Any], slices: Iterator[tuple[int, int]]) -> list[Any]:
        results, times, inner = [], [], []
        for span in slices:
            before, start = len(shared), clock()
            results.append(job(*span))
            times.append(clock() - start)
            inner.append(sum(shared[before:]))
            del shared[before:]
        for whole, within in zip(times, inner, strict=True):
            shared.append(within if within and whole > sum(times) / 2 else whole)
        return results

    with threads(2), mock.patch("segmeans._threads._in_parallel", one_by_one):
        start = clock()
        call()
        return 1 - sum(shared) / (clock() - start)


def _serial_percent(job: str) -> float:
    call = CALLS[job]()
    call()
    return 100 * statistics.median(serial_share(call) for _ in range(1 if quick() else 9))


def times_on(counts: list[int], call: Call) -> list[float]:
    """The time on each number of threads. Changing it rebuilds the pool, so each turn is many calls.

    BLAS stays on one thread, since its new threads would spin on the other cores for a while.
    """
    laps, start = [], time.perf_counter()
    with threads(1):
        while len(laps) < (1 if quick() else _TURNS) and time.perf_counter() - start < _PATIENCE:
            laps.append([])
            for count in counts:
                sm.set_threads(count)
                cv2.setNumThreads(count)
                call()
                laps[-1] += race(call, budget=0.06)
    return np.median(laps, axis=0).tolist()


def _two_threads(job: str) -> Reading:
    two, one = times_on([2, 1], CALLS[job]())
    return Reading(one / two, seconds=(two, one))


def _two_thread_copy(load: Callable[[str], np.ndarray]) -> Reading:
    """What a second thread gains on a plain copy, which shows the limit that memory bandwidth sets."""
    image = load("4K")
    target, middle = image.copy(), len(image) // 2
    with ThreadPoolExecutor(1) as pool:

        def halves() -> None:
            other = pool.submit(np.copyto, target[:middle], image[:middle])
            np.copyto(target[middle:], image[middle:])
            other.result()

        halves()
        two, one = race(halves, partial(np.copyto, target, image))
    return Reading(one / two, seconds=(two, one))


def _rows() -> Iterator[Row]:
    for job in CALLS:
        goals = (Goal("≥", 1.6), aim("≥", 1.9)) if job in _WITH_TARGETS else (aim("≥", 1.7),)
        yield figure(
            f"Two threads at 4K: {job}", FASTER, partial(_two_threads, job), *goals, against="one thread"
        )
    for load in (grey, colour):
        job = f"Two threads at 4K: a plain copy ({load.__name__})"
        yield figure(job, FASTER, partial(_two_thread_copy, load), against="one thread")
    for job in CALLS:
        yield figure(f"Serial share at 4K: {job}", "%", partial(_serial_percent, job))


ROWS = list(_rows())
