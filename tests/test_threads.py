"""The pool that runs slices."""

import threading
import time

import pytest

import segmeans as sm
from segmeans._threads import over_slices

COSTLY = 1e9


@pytest.fixture(autouse=True)
def three_threads():
    before = sm.set_threads(1)  # A change of setting starts a new pool.
    sm.set_threads(3)
    yield
    sm.set_threads(before)


@pytest.mark.parametrize("size", [1, 7, 8, 999])
def test_results_come_in_order(size):
    spans = [(start, min(start + 7, size)) for start in range(0, size, 7)]
    assert list(over_slices(lambda *span: span, size, 7, COSTLY)) == spans


def test_slices_run_at_the_same_time():
    barrier = threading.Barrier(3, timeout=60)
    assert sorted(over_slices(lambda *_: barrier.wait(), 3, 1, COSTLY)) == [0, 1, 2]


def test_one_thread_means_the_caller():
    sm.set_threads(1)
    assert set(over_slices(lambda *_: threading.current_thread(), 99, 1, COSTLY)) == {
        threading.current_thread()
    }


def test_a_job_may_share_work_of_its_own():
    def job(*_):
        return sum(over_slices(lambda start, _: start, 10, 1, COSTLY))

    assert list(over_slices(job, 20, 1, COSTLY)) == [45] * 20


@pytest.mark.parametrize("failing", [0, 1, 2])
def test_nothing_still_runs_when_an_error_arrives(failing):
    barrier, ended = threading.Barrier(3, timeout=60), []

    def job(start, _):
        barrier.wait()
        if start == failing:
            raise KeyboardInterrupt
        time.sleep(0.05)
        ended.append(start)

    with pytest.raises(KeyboardInterrupt):
        list(over_slices(job, 3, 1, COSTLY))
    assert len(ended) == 2


@pytest.mark.parametrize("allowed", [0, 1])
def test_each_slice_runs_once_when_threads_cannot_be_started(monkeypatch, allowed):
    """As in a container with a limit on processes."""
    start, started, ran = threading.Thread.start, [], []

    def limited(thread):
        if len(started) == allowed:
            raise RuntimeError("can't start new thread")
        started.append(start(thread))

    def job(first, _):
        time.sleep(0.002)
        ran.append(first)

    monkeypatch.setattr(threading.Thread, "start", limited)
    list(over_slices(job, 40, 1, COSTLY))
    assert sorted(ran) == list(range(40))
