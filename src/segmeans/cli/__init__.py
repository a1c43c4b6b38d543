"""The ``segmeans`` command. Nothing heavy is imported until the arguments have been read."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec

from .arguments import parse

__all__ = ["main"]

_EXTRA = ("PIL", "tifffile", "imagecodecs", "tqdm")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status: 0, 1 if a file failed, or 130 if it was interrupted.

    Wrong arguments raise ``SystemExit(2)``.

    Examples
    --------
    >>> main(["photo.jpg", "-k", "5"])  # doctest: +SKIP
    """
    options = parse(sys.argv[1:] if argv is None else argv)
    if not all(map(find_spec, _EXTRA)):
        print("segmeans: the command needs more packages: pip install 'segmeans[cli]'", file=sys.stderr)
        return 1
    try:
        with _termination_as_interrupt():
            from .batch import run

            return run(options)
    except KeyboardInterrupt:
        print("segmeans: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more at exit.
        return 1


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """Let `kill`, or a closed terminal, unwind as Ctrl-C does, so that unfinished files are removed."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
