"""Runs a job over slices of a range, on a private pool of threads."""

import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ._arguments import whole_number
from ._cores import usable_cores
from ._pool import Pool

Result = TypeVar("Result")

MOST_THREADS = 1024
# Handing a slice to another thread costs 20-300 µs, so a shorter slice than this is not worth it.
_LEAST_SLICE_NS = 125_000
_ROUND = 8  # Slices for each thread in a round. That bounds the memory that their results take.


def _default_threads() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(asked) if asked.isdecimal() and int(asked) > 0 else min(usable_cores(), 8)


_threads = _default_threads()
_pool = Pool(_threads - 1)


def _forget_pool() -> None:
    """A forked child has none of its parent's threads."""
    global _pool
    _pool = Pool(_threads - 1)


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
    previous = _threads
    if n != previous:
        new = Pool(n - 1)
        old, _pool, _threads = _pool, new, n
        old.close()
    return previous


def worth_sharing(size: int, cost: float) -> bool:
    """Whether other threads would help with `size` items of `cost` nanoseconds each."""
    return _threads > 1 and size * cost >= 2 * _LEAST_SLICE_NS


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
    worthwhile = int(size * cost / _LEAST_SLICE_NS)
    threads = min(_threads, worthwhile)
    turns = min(worthwhile // threads, turns)
    shares = threads * max(-(-size // (threads * most)), turns)
    return -(-size // shares)


def share_out(
    job: Callable[[int, int], Result], size: int, cost: float, most: int = 1 << 24, turns: int = 4
) -> list[Result]:
    """The results of `over_slices` with an `even_step`."""
    step = even_step(size, cost, most, turns)
    return [job(0, size)] if size <= step else list(over_slices(job, size, step, cost))


def _in_parallel(job: Callable[[int, int], Result], slices: Iterator[tuple[int, int]]) -> Iterator[Result]:
    """Give the slices' results in order, a round at a time.

    No slice runs while the caller has a result, so none writes to its arrays after it has met an error.
    """
    while spans := list(itertools.islice(slices, _ROUND * _threads)):
        yield from _pool.run([functools.partial(job, *span) for span in spans])
