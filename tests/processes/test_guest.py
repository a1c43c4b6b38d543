"""Inside other programs: importing, threads, fork, exit and Ctrl-C."""

import os
import textwrap

import pytest

posix = pytest.mark.skipif(os.name != "posix", reason="fork and signals")

# Images large enough to be shared between threads.
SETUP = """
import hashlib
import numpy as np
import segmeans as sm

noise = np.random.default_rng(0).integers(0, 256, (1500, 2000, 3), np.uint8)
JOBS = [(noise[..., 0], "optimal"), (noise[..., 1], "eam"), (noise, "kmeans")]
JOBS.append((noise[:400, :500] // 3, "pillar"))

def work(index):
    image, method = JOBS[index % len(JOBS)]
    result = sm.segment(image, 3, method=method)
    return hashlib.sha256(result.labels.tobytes() + result.centers.tobytes()).hexdigest()
"""


def with_setup(script):
    return SETUP + textwrap.dedent(script)


def test_importing_changes_nothing_and_compiles_nothing(python):
    python("""
        import logging, os, signal, sys, threading, warnings
        import numba, numpy as np, scipy
        from numba.core import event

        def state():
            settings = {name: repr(value) for name, value in vars(numba.config).items() if name.isupper()}
            return (
                dict(os.environ), list(warnings.filters), np.geterr(), np.get_printoptions(), settings,
                repr(np.random.get_state()), signal.getsignal(signal.SIGINT), list(sys.path), sys.excepthook,
                logging.root.level, list(logging.root.handlers), threading.active_count(),
            )

        before = state()
        with event.install_recorder("numba:compile") as recorder:
            from segmeans import *
        assert not recorder.buffer
        assert state() == before
        assert not {"PIL", "dask", "sklearn", "skimage", "cv2", "tifffile", "av"} & set(sys.modules)
        segment(np.arange(9, dtype=np.uint8))
        assert state()[2:] == before[2:]
    """)


def test_eight_threads_at_once_from_the_first_call(python):
    script = """
        import threading
        from concurrent.futures import ThreadPoolExecutor

        barrier = threading.Barrier(8)

        def several(index):
            barrier.wait()
            getattr(sm, sm.__all__[::-2][index])  # Each imports the package from another end.
            found = []
            for step in range(4):
                sm.set_threads(1 + (index + step) % 3)
                found.append(work(index + step))
            return found

        with ThreadPoolExecutor(8) as pool:
            found = list(pool.map(several, range(8)))
        sm.set_threads(1)
        expected = [work(index) for index in range(4)]
        assert found == [[expected[(index + step) % 4] for step in range(4)] for index in range(8)]
        print(*expected)
    """
    assert python(with_setup(script)) == python(with_setup("print(*map(work, range(4)))"))


@posix
def test_a_fork_pool_after_use_in_the_parent(python):
    script = """
        import multiprocessing, threading, warnings

        def in_child(index):
            return work(index), threading.active_count()

        def busy():
            while not done.is_set():
                work(2)

        warnings.filterwarnings("ignore", "This process .* is multi-threaded")
        sm.set_threads(3)
        expected, done = [work(index) for index in range(4)], threading.Event()
        threading.Thread(target=busy).start()
        try:
            with multiprocessing.get_context("fork").Pool(3, maxtasksperchild=1) as pool:
                found, threads = zip(*pool.map_async(in_child, range(8), 1).get(500))
        finally:
            done.set()
        assert list(found) == expected * 2 and work(0) == expected[0]
        assert max(threads) > 1  # A child has threads of its own.
    """
    python(with_setup(script))


@pytest.mark.parametrize("daemon", [True, False])
def test_exit_during_work(python, daemon):
    script = f"""
        import atexit, itertools, threading

        def busy():
            for turn in itertools.count():
                started.set()
                assert work(2) == expected
                if not ({daemon} or threading.main_thread().is_alive()):
                    return print(work(2) == expected)

        sm.set_threads(3)
        expected, started = work(2), threading.Event()
        atexit.register(lambda: print(work(2) == expected))
        threading.Thread(target=busy, daemon={daemon}).start()
        started.wait()
    """
    assert python(with_setup(script)).split() == ["True"] * (2 - daemon)


def test_a_call_while_the_interpreter_shuts_down(python):
    script = """
        import os

        class Late:
            def __del__(self, segment=sm.segment, image=noise[..., 0].copy(), write=os.write):
                write(1, b"%d" % segment(image, 3).k)

        sm.set_threads(3)
        sm.segment(noise[..., 0].copy(), 3).k
        sm.set_threads(2)  # No thread of this pool has started.
        late = Late()
    """
    assert python(with_setup(script)) == "3"


@posix
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_long_call_within_a_second(python, threads):
    """A timer ticks, and Python runs its handler where it would run Ctrl-C's.

    Gaps are in the calling thread's processor time, which a loaded machine does not stretch.
    """
    script = f"""
        import signal, time
        import numpy as np
        import segmeans as sm

        def tick(*_):
            times.append(time.thread_time())
            if times[-1] - times[0] > 0.4:
                signal.setitimer(signal.ITIMER_REAL, 0)
                signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGALRM, tick)
        sm.set_threads({threads})
        rng = np.random.default_rng(0)
        row, bands = rng.integers(0, 256, (40_000, 3), np.uint8), rng.random((20_000, 64))
        calls = [
            lambda n: sm.fit(np.broadcast_to(row[:, 0].copy(), (n**6, 40_000))),
            lambda n: sm.segment(np.broadcast_to(row, (n**4, 40_000, 3)), 20),
            lambda n: sm.segment(np.broadcast_to(row[:2000], (n**4 * 2, 2000, 3)), 20, method="pillar"),
            lambda n: sm.segment(np.tile(bands.ravel()[: 30_000 * n], 2), n**3 + 1),
            lambda n: sm.segment(bands[: 2000 * n], n**3 + 1, channel_axis=-1),
            lambda n: sm.kmeans(bands[: 2000 * n], n**3 + 1, tol=0),
        ]
        for index, call in enumerate(calls):
            call(1), call(2)  # Compiled, and usable after the last interruption.
            times = [time.thread_time()]
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
                while True:
                    call(10)
            except KeyboardInterrupt:
                longest = np.diff([*times, time.thread_time()]).max()
            assert longest < 1, (index, longest)
    """
    python(script)


@pytest.mark.parametrize(("setting", "expected"), [("3", 3), ("12,2", 12), ("0", None), ("many", None)])
def test_the_default_number_of_threads(python, setting, expected):
    python.environment["OMP_NUM_THREADS"] = setting
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    script = "import segmeans as sm; print(sm.set_threads(5), sm.set_threads(None), sm.set_threads(1))"
    default = expected or min(cores, 8)
    assert python(script) == f"{default} 5 {default}"
