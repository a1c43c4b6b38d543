"""Facts about a whole image that labelling one block seldom needs, and so are found only when it does."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from typing import Any

import dask


def on_demand(lazy: Any) -> Any:
    """A lazy function, shared by all the tasks that take it, which computes `lazy` when it is first called.

    The question has a graph of its own. Were it part of the labels' graph, a crop would read every block, and
    the whole would hold every block in memory while it waited for the answer.
    """
    return dask.delayed(_Question(lazy).prepared)()


class _Question:
    def __init__(self, lazy: Any) -> None:
        self._lazy, self._lock = lazy, threading.Lock()
        self._answers: list[Any] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return _Question, (self._lazy,)

    def prepared(self) -> "_Question":
        """A copy for one computation, since the stored image may change before the next."""
        return _Question(self._lazy)

    def __call__(self) -> Any:
        if not self._answers:
            with _inner_scheduler() as scheduler, self._lock:
                if not self._answers:
                    self._answers.append(self._lazy.compute(scheduler=scheduler))
        return self._answers[0]


@contextlib.contextmanager
def _inner_scheduler() -> Iterator[Any]:
    """A scheduler that a task can wait for, even if every thread of the task's own pool is waiting too."""
    distributed = sys.modules.get("distributed")
    try:
        worker = distributed and distributed.get_worker()
    except ValueError:  # Not in a cluster's task.
        worker = None
    if distributed and worker:
        with distributed.worker_client() as client:
            yield client
    else:
        yield "sync"
