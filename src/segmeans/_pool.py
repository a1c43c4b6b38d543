"""Threads that help a caller with its tasks.

A caller runs any of its tasks that no thread has taken, so no result depends on a thread being free.

`concurrent.futures` would hold Python's lock ten times as long for each task, and wakes its threads one after
another. With many threads, that takes longer than a frame's work.
"""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Iterable
from queue import SimpleQueue
from typing import Any

_MOST_OFFERS = 1 << 12  # Older ones are forgotten, as they would pile up if no thread can be started.


class Task:
    """A call that is made once, by the first thread that comes to it."""

    def __init__(self, call: Callable[[], Any]) -> None:
        self._call: Callable[[], Any] | None = call
        self._running = threading.Lock()
        self._result: Any = None
        self._error: BaseException | None = None
        self.done = False

    def run_if_free(self) -> None:
        if self._call:
            self._run()

    def result(self) -> Any:
        """Run the call or wait for it, and hand over what it gave. The task then holds none of that."""
        self._run()
        result, self._result = self._result, None
        if self._error:
            raise self._error
        return result

    def cancel(self) -> None:
        """Keep the call from starting."""
        self._call = None

    def wait(self) -> None:
        """Until the call is not running."""
        with self._running:
            pass

    def _run(self) -> None:
        with self._running:
            call, self._call = self._call, None
            if call is None:
                return
            try:
                self._result = call()
            except BaseException as error:
                self._error = error
                raise
            finally:
                self.done = True


class Pool:
    """At most `size` threads, which start when they are first needed."""

    def __init__(self, size: int) -> None:
        self._offers: deque[Task] = deque(maxlen=_MOST_OFFERS)
        self._sleepers: dict[SimpleQueue[None], None] = {}  # Each idle thread's alarm, the latest last.
        self._unstarted = iter(range(1, size + 1))
        self._closed = False

    def offer(self, tasks: Iterable[Task]) -> None:
        """Let the threads take these tasks."""
        for task in tasks:
            self._offers.append(task)
            if not self._wake_one():
                self._start_one()

    def close(self) -> None:
        """Have each thread end once its task is done."""
        self._closed = True
        while self._wake_one():
            pass

    def _wake_one(self) -> bool:
        """Wake the thread that worked last, as its caches are warm. Returns whether any was asleep."""
        try:
            alarm, _ = self._sleepers.popitem()
        except KeyError:
            return False
        alarm.put(None)
        return True

    def _start_one(self) -> None:
        if number := next(self._unstarted, 0):
            # This raises if the interpreter is shutting down, or the system allows no more threads.
            with contextlib.suppress(RuntimeError):
                threading.Thread(target=self._work, name=f"segmeans_{number}", daemon=True).start()

    def _work(self) -> None:
        alarm: SimpleQueue[None] = SimpleQueue()
        while not self._closed:
            while self._offers:
                # Another thread may have taken the last offer. An error in a task reaches its caller.
                with contextlib.suppress(BaseException):
                    self._offers.popleft().run_if_free()
            self._sleepers[alarm] = None
            if not (self._offers or self._closed):  # Whoever changes these from now on will see the alarm.
                alarm.get()
            self._sleepers.pop(alarm, None)
