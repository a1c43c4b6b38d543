"""Compiling every kernel ahead of time, and saying so when a run has to wait for one."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from .._arguments import JOBS

_SCRIPT = """
import sys, segmeans
from segmeans._kernels.runtime.compile import all_cached, ignore_precompiled
ignore_precompiled()
segmeans.warm_up(sys.argv[1], jobs=sys.argv[2])
if not all_cached():
    sys.exit("segmeans: compiled code could not be stored; set NUMBA_CACHE_DIR to a writable folder")
"""


def warm_up(words: Sequence[str]) -> int:
    """Compile the jobs named, for the dtypes named and this very processor. Returns the exit status.

    Numba compiles on one core, so each job gets a process. They share their kernels through the cache.
    """
    from .._cores import usable_cores

    jobs = [job for job in JOBS if job in words] or JOBS
    dtypes = [word for word in dict.fromkeys(words) if word not in JOBS] or ["uint8"]
    waiting = [(dtype, job) for dtype in dtypes for job in jobs]
    running: dict[tuple[str, str], subprocess.Popen[bytes]] = {}
    cores = usable_cores()
    try:
        while waiting or running:
            while waiting and len(running) < cores:
                task = waiting.pop(0)
                # In a session of its own, a process prints nothing at Ctrl-C: it is ended from here.
                running[task] = subprocess.Popen(
                    [sys.executable, "-P", "-c", _SCRIPT, *task], start_new_session=True
                )
            time.sleep(0.05)
            for (dtype, job), process in list(running.items()):
                if process.poll():
                    print(f"segmeans: could not prepare {job} for {dtype}", file=sys.stderr)
                    return 1
                if process.returncode == 0:
                    print(f"{job} is ready for {dtype}", flush=True)
                    del running[dtype, job]
    finally:
        for process in running.values():
            process.kill()
            process.wait()
    return 0


def announced() -> AbstractContextManager[None]:
    """Say once, on a terminal, that a wait is for the compiler."""
    if not (sys.stderr and sys.stderr.isatty()):
        return nullcontext()
    from .._kernels.runtime.notice import before_compiling
    from .report import note

    return before_compiling(
        lambda: note("compiling for this kind of input, which later runs will not need to do")
    )
