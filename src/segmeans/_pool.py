"""Threads that help a caller with its tasks.

A caller runs any of its tasks that no thread has taken, so no result depends on a thread being free.
`concurrent.futures` could do this too, but it holds Python's lock for far longer for each task.
"""

import contextlib
import sys
import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

_MOST_OFFERS = 1 << 12  # Older ones are forgotten, as they would pile up if no thread can be started.


class _Task:
    """A call that is made once, by the first thread that comes to it."""

    def __init__(self, call: Callable[[], Any]) -> None:
        self.call: Callable[[], Any] | None = call  # None once it has started, or must not start.
        self._running = threading.Lock()
        self._result: Any = None
        self._error: BaseException | None = None

    def run(self) -> None:
        """Make the call if it is still to be made, or wait for the thread that is making it."""
        with self._running:
            call, self.call = self.call, None
            try:
                if call:
                    self._result = call()
            except BaseException as error:
                self._error = error
                raise

    def run_if_free(self) -> None:
        if self.call:
            self.run()

    def result(self) -> Any:
        """What the call gave. The task lets go of it, since the pool may hold the task a while longer."""
        self.run()
        if self._error:
            raise self._error
        result, self._result = self._result, None
        return result


class Pool:
    """At most `size` threads, which start when they are first needed."""

    def __init__(self, size: int) -> None:
        self._offers: deque[_Task] = deque(maxlen=_MOST_OFFERS)
        self._sleepers: dict[SimpleQueue[None], None] = {}  # Each idle thread's alarm, the latest last.
        self._unstarted = iter(range(1, size + 1))
        self._closed = False

    def run(self, calls: list[Callable[[], Any]]) -> list[Any]:
        """The results of the calls. None is still running when this returns, or raises an error."""
        tasks = [_Task(call) for call in calls]
        try:
            if not sys.is_finalizing():  # By then, other threads never run again.
                self._offers.extend(tasks[1:])
                self._wake(len(tasks) - 1)
            for task in tasks:
                task.run_if_free()
            return [task.result() for task in tasks]
        except BaseException:
            for task in tasks:
                task.call = None
            for task in tasks:
                task.run()
            raise

    def close(self) -> None:
        """Have each thread end once its work is done."""
        self._closed = True
        for alarm in self._sleepers.copy():
            alarm.put(None)

    def _wake(self, count: int) -> None:
        """Wake or start so many threads. Those that worked last come first, as their caches are warm."""
        alarms = list(self._sleepers.copy())[::-1][:count]
        for alarm in alarms:
            alarm.put(None)
        for _, number in zip(range(count - len(alarms)), self._unstarted, strict=False):
            with contextlib.suppress(RuntimeError):  # The system may allow no more threads.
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
            del self._sleepers[alarm]
