"""Runs a job over slices of a range, on a private pool of threads."""

import contextlib
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from ._arguments import whole_number
from ._cores import usable_cores

Result = TypeVar("Result")

MOST_THREADS = 1024
# Handing work to another thread costs 20-300 µs, so less than this is done by the caller alone.
_WORTH_SHARING_NS = 500_000


def _default_threads() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(asked) if asked.isdecimal() and int(asked) > 0 else min(usable_cores(), 8)


_threads = _default_threads()
_pool: ThreadPoolExecutor | None = None
_pool_lock = threading.Lock()


def _forget_pool() -> None:
    """A forked child has none of its parent's threads."""
    global _pool, _pool_lock
    _pool, _pool_lock = None, threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_pool)


def set_threads(n: int | None) -> int:
    """Set how many threads one call may use. Results never depend on it.

    Parameters
    ----------
    n : int or None
        None restores the default: ``OMP_NUM_THREADS`` if set, else the cores that this process may use,
        at most 8. A container's CPU quota counts as that many cores, rounded up.

    Returns
    -------
    int
        The previous setting.
    """
    global _threads, _pool
    n = _default_threads() if n is None else whole_number("n", n, 1, MOST_THREADS)
    with _pool_lock:
        previous, _threads = _threads, n
        if n != previous:
            _pool = None  # Its threads end once the calls that use it have returned.
    return previous


def worth_sharing(size: int, cost: float) -> bool:
    """Whether other threads would help with `size` items of `cost` nanoseconds each."""
    return _threads > 1 and size * cost >= _WORTH_SHARING_NS


def over_slices(job: Callable[[int, int], Result], size: int, step: int, cost: float) -> Iterable[Result]:
    """Give ``job(start, stop)`` for each slice of ``range(size)``, in order. Iterate to the end.

    The slices depend on `step` alone, so float sums repeat on any number of threads. `cost` is a rough
    time for one item, in nanoseconds. Keep a slice under a second: Ctrl-C is noticed between slices.
    """
    if size <= step:
        return (job(0, size),)
    slices = ((start, min(start + step, size)) for start in range(0, size, step))
    if not worth_sharing(size, cost):
        return (job(*span) for span in slices)
    return _in_parallel(job, slices)


def even_step(size: int, cost: float, most: int = 1 << 24, turns: int = 4) -> int:
    """A step that shares the work evenly, for jobs whose result no slicing can change.

    It is at most `most`. Each thread gets up to `turns` slices, so that a thread on a faster or idler core
    can take more of them.
    """
    if not worth_sharing(size, cost):
        return most
    turns = min(max(int(2 * size * cost / (_threads * _WORTH_SHARING_NS)), 1), turns)
    shares = _threads * max(-(-size // (_threads * most)), turns)
    return -(-size // shares)


def share_out(
    job: Callable[[int, int], Result], size: int, cost: float, most: int = 1 << 24, turns: int = 4
) -> list[Result]:
    """The results of `over_slices` with an `even_step`."""
    step = even_step(size, cost, most, turns)
    return [job(0, size)] if size <= step else list(over_slices(job, size, step, cost))


def _submit(future: Future[Result], job: Callable[[int, int], Result], start: int, stop: int) -> None:
    global _pool
    with _pool_lock:
        if _pool is None:
            _pool = ThreadPoolExecutor(max(_threads - 1, 1), "segmeans")
        pool = _pool
    # This raises if the interpreter is shutting down, or no thread can be started. The caller then runs the
    # slice itself. The pool may have queued the slice before raising, so we use a future of our own, which
    # the caller can still cancel.
    with contextlib.suppress(RuntimeError):
        pool.submit(_run, future, job, start, stop)


def _run(future: Future[Result], job: Callable[[int, int], Result], start: int, stop: int) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job(start, stop))
        except BaseException as error:
            future.set_exception(error)


def _in_parallel(job: Callable[[int, int], Result], slices: Iterator[tuple[int, int]]) -> Iterator[Result]:
    """Give the slices' results in order. Rather than wait, the caller runs any slice that has not started."""
    queue: deque[tuple[tuple[int, int], Future[Result]]] = deque()
    own: dict[tuple[int, int], Result] = {}
    first = next(slices)
    try:
        queue.append((first, Future()))
        while queue:
            while len(queue) < 4 * _threads and (span := next(slices, None)):
                queue.append((span, Future()))
                _submit(queue[-1][1], job, *span)
            span, head = queue[0]
            for other, future in queue:
                if head.done():
                    break
                if other not in own and future.cancel():
                    own[other] = job(*other)
            result = own.pop(span) if span in own else head.result()
            queue.popleft()
            yield result
    finally:  # Nothing may write to the caller's arrays once an error has reached it.
        if running := [future for _, future in queue if not future.cancel()]:
            wait(running)
