"""The pool that runs slices."""

import threading
import time
import weakref

import numpy as np
import pytest

import segmeans as sm
from segmeans._threads import over_slices, share_out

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


def test_few_results_wait_to_be_taken_and_nothing_runs_meanwhile():
    started, ended = [], []

    def job(start, _):
        started.append(start)
        time.sleep(0.002)
        ended.append(start)

    results = iter(over_slices(job, 1000, 1, COSTLY))
    next(results)
    count = len(ended)
    time.sleep(0.05)
    assert len(started) == count < 50


def test_idle_threads_hold_no_job_and_no_result():
    image, results = np.zeros(3), []

    def job(start, _, image=image):
        results.append(weakref.ref(part := image[start:]))
        return part

    list(over_slices(job, 30, 1, COSTLY))
    time.sleep(0.05)  # Until the threads are idle.
    held = weakref.ref(image)
    del image, job
    assert held() is None
    assert not any(result() is not None for result in results)


def test_threads_end_when_the_setting_changes():
    barrier = threading.Barrier(3, timeout=60)
    used = set(over_slices(lambda *_: (barrier.wait(), threading.current_thread())[1], 3, 1, COSTLY))
    helpers = used - {threading.current_thread()}
    sm.set_threads(2)
    for thread in helpers:
        thread.join(60)
    assert [thread.is_alive() for thread in helpers] == [False, False]


def test_sleeping_threads_always_wake():
    barrier = threading.Barrier(3, timeout=60)
    for _ in range(2000):
        assert sorted(over_slices(lambda *_: barrier.wait(), 3, 1, COSTLY)) == [0, 1, 2]


def test_many_threads_do_not_cut_a_short_job_into_crumbs():
    sm.set_threads(64)
    assert 2 <= len(share_out(lambda *span: span, 1000, 1000.0)) <= 8
