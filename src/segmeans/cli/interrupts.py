"""Stopping on Ctrl-C, `kill` or a closed terminal, by unwinding, so that unfinished files are removed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_asked = threading.Event()


@contextmanager
def interruptible() -> Iterator[None]:
    """Signals that are ignored, as under nohup, or that the calling program handles, are left alone."""

    def stop(*_: object) -> None:
        _asked.set()
        raise KeyboardInterrupt

    names = ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    usual = {
        number: signal.signal(number, stop)
        for number in numbers
        if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler)
    }
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
        _asked.clear()


def check_interrupt() -> None:
    """Raise again an interrupt that was swallowed, as it is in a callback from FFmpeg or LLVM."""
    if _asked.is_set():
        raise KeyboardInterrupt
