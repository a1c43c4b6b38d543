"""The instruments read true."""

from functools import partial

import numpy as np
import pytest

import segmeans as sm
from benchmarks import measure, references, spy, work, workloads
from benchmarks.jobs.streams import _swaps
from benchmarks.jobs.threads import serial_share
from segmeans._threads import over_slices


def test_squared_error_about_means_and_about_given_centres():
    values, labels = np.uint8([[0, 0], [2, 4], [250, 250]]), np.uint8([0, 0, 255])
    assert measure.squared_error(values, labels) == pytest.approx(10 / 3)
    assert measure.squared_error(values, labels // 255, np.array([[0.0, 0], [250, 253]])) == pytest.approx(
        29 / 3
    )


def test_a_race_takes_turns_and_gives_medians(monkeypatch):
    order, times = [], iter([1, 10, 9, 30, 2, 20])
    monkeypatch.setattr(measure, "seconds", lambda call: call() or next(times))
    assert measure.race(lambda: order.append("a"), lambda: order.append("b"), budget=0) == [2, 20]
    assert "".join(order) == "ababab"


def test_the_serial_share_is_the_time_outside_the_slices():
    ticks = []

    def work(time, slices=0):
        ticks.append(time)
        if slices:
            list(over_slices(lambda *_: work(10), slices, 1, 1e9))

    def call():
        work(5, 2)
        list(over_slices(lambda at, _: work(15, 3) if at else work(30), 2, 1, 1e9))
        list(over_slices(lambda *_: work(5, 2), 4, 1, 1e9))

    assert serial_share(call, lambda: sum(ticks)) == pytest.approx((5 + 15) / 200)


def test_memory_counts_what_compiled_code_allocates():
    import numba

    scratch, result = numba.njit(lambda size: np.ones(size, np.uint8)[-1]), sm.segment(np.uint8([1, 2]))
    assert measure.working_bytes(lambda: scratch(5_000_000) and result) == pytest.approx(5e6, rel=0.02)


def test_threads_are_limited_and_restored():
    import cv2

    before = sm.set_threads(3)
    with measure.threads(1):
        assert (sm.set_threads(1), cv2.getNumThreads()) == (1, 1)
    assert sm.set_threads(before) == 3


def test_a_reference_is_computed_once(monkeypatch, tmp_path):
    monkeypatch.setattr(references, "BUILD", tmp_path)
    assert references.remembered("x.json", "photo", "5", lambda: 1.5) == 1.5
    assert references.remembered("x.json", "photo", "8", lambda: 2.5) == 2.5
    assert references.remembered("x.json", "photo", "5", pytest.fail) == 1.5


def test_the_spy_sees_kernels_and_then_leaves():
    image = workloads.grey("64×64")
    with spy.watching() as visits:
        watched = sm.segment(image, 3).labels
    seen = len(visits)
    np.testing.assert_array_equal(sm.segment(image, 3).labels, watched)
    assert seen == len(visits)
    assert {"count_bytes", "classify"} <= {visit.kernel for visit in visits}


def test_workloads_are_what_the_page_says():
    deep = workloads.grey("512×512", dtype="uint16")
    assert deep.max() < 4096 and len(np.unique(deep)) > 4000
    assert len(np.unique(workloads.every_level("512×512"))) == 65536
    assert np.prod(workloads.SIZES["4K"]) / np.prod(workloads.SIZES["tenth"]) == pytest.approx(10, rel=1e-3)


def test_a_swap_is_two_classes_that_take_each_others_pixels():
    before = np.uint8([0, 0, 0, 1, 1, 1, 2])
    assert _swaps(before, np.uint8([1, 1, 0, 0, 0, 0, 2]), 3) == 1
    assert _swaps(before, np.uint8([1, 1, 1, 1, 1, 0, 2]), 3) == 0


def test_work_is_counted_exactly():
    """Lloyd's iterations, and one more pass for the labels."""
    points = workloads.blobs(1000, 3, 4)
    call = partial(sm.kmeans, points, 4, init=points[:4])
    assert work.count_work(call, "iterations") == call().n_iter
    assert work.count_work(call, "distances") == (call().n_iter + 1) * 1000 * 4


def test_work_that_is_not_seen_is_an_error_and_not_zero():
    with pytest.raises(LookupError, match="iterations"):
        work.count_work(workloads.segmenting("eam", "64×64", 2), "iterations")


@pytest.mark.parametrize("method", ["kmeans", "pillar"])
def test_outliers_are_counted_as_rejected(method):
    image = np.random.default_rng(0).integers(0, 40, (64, 64, 3), np.uint8)
    image[:3, :3] = 255
    assert work.count_work(lambda: sm.segment(image, 3, method=method), "rejected") > 0


@pytest.mark.parametrize("setting", ["SEGMEANS_QUICK", "ASV"])
def test_a_rough_pass_and_asv_never_wait_for_a_best_of_ten(setting, monkeypatch, tmp_path):
    monkeypatch.setattr(references, "BUILD", tmp_path)
    monkeypatch.setenv(setting, "1")
    photographs = [("photo", workloads.colour("64×64"))]
    with pytest.raises(NotImplementedError, match="best of ten"):
        references.bsds_errors(photographs, 5)
    references.remembered("best10.json", "photo", "5", lambda: 4096.0)
    assert references.bsds_errors(photographs, 5)[0, 1] == 1
