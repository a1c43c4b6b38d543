"""Each asv suite runs once, at its smallest parameters. Counts and errors are checked, and never a time."""

import math

import pytest

import segmeans as sm
from benchmarks import jobs, spy
from benchmarks.dashboard.suites import eam_paper, headline, kernels, methods, rows
from benchmarks.dashboard.suites._common import Timed, lower_is_better, tracker
from benchmarks.rows import FASTER, Goal, figure
from benchmarks.workloads import grey

PIXELS = 512 * 512


@pytest.fixture(autouse=True)
def rough_and_without_data(settings_are_put_back, monkeypatch, tmp_path):
    monkeypatch.setenv("SEGMEANS_QUICK", "1")
    monkeypatch.setenv("SEGMEANS_DATA", str(tmp_path))


def chart(job):
    """The lines of the front page's one chart whose job matches."""
    (row,) = jobs.front(job)
    track = getattr(headline, f"track_{row.name}")
    return {line: track(line) for line in track.params[0]}


@pytest.mark.parametrize("suite", Timed.__subclasses__())
def test_a_timed_suite_runs(suite):
    assert suite.__module__ == methods.__name__
    timed, params = suite(), [values[0] for values in suite.params]
    timed.setup(*params)
    assert timed.call() is not None


@pytest.mark.parametrize("row", [row for row in jobs.front() if row.ours], ids=lambda row: row.name)
def test_every_time_on_the_front_page_is_measured(row):
    try:
        row.load()
    except NotImplementedError:
        pytest.skip("it needs the data sets")
    track = getattr(headline, f"track_{row.name}")
    assert track("segmeans") > 0
    assert "a copy" not in track.params[0] or track("a copy") > 0


def test_a_call_stands_beside_its_peer_and_a_copy():
    lines = chart("Grey: EAM, k=2, 1080p")
    assert list(lines) == ["segmeans", "OpenCV Otsu", "a copy"] and min(lines.values()) > 0


def test_the_papers_figures_are_on_the_same_charts():
    assert chart("EAM with means: time")["the paper"] == 0.619
    assert chart("EAM with means: comparisons") == {"segmeans": PIXELS, "the paper": 524_544}
    distances = chart("k-means of every pixel: distances")
    assert distances["the paper"] == 2_883_584 and distances["segmeans"] > 0


@pytest.mark.parametrize("method", ["Colour", "Pillar"])
def test_work_is_a_few_passes_over_the_pixels(method):
    assert 5 <= chart(f"{method}, k=5, 512×512: distances")["segmeans"] < 5 * 10
    assert 2 <= chart(f"{method}, k=5, 512×512: iterations")["segmeans"] < 1000


def test_error_is_that_of_the_classes():
    image = grey("512×512")
    labels = sm.segment(image, 5).labels
    error = sum(image[labels == label].var() * (labels == label).mean() for label in range(5))
    assert chart("Error, grey") == pytest.approx({"segmeans": error, "best composition": error})


def test_what_needs_data_or_a_later_commit_is_blank():
    assert math.isnan(rows.track_regions_bsds_median_felzenszwalb())
    assert math.isnan(tracker("later", lambda: sm.later(), unit="", pretty_name="")())


def test_a_rise_is_always_for_the_worse():
    for row, unit, value in (
        (figure("job", FASTER, None), "× the time", 1.25),
        (figure("job", " Dice", None, Goal("≥", 0.9)), "1 − Dice", 0.2),
        (figure("job", " MB", None, Goal("<", 16)), "MB", 0.8),
    ):
        name, turn = lower_is_better(row)
        assert (name, turn(0.8)) == (unit, pytest.approx(value))


@pytest.mark.slow
@pytest.mark.parametrize("cache", ["empty", "warm"])
def test_first_call(cache):
    assert chart(f"First call: colour, {cache}")["segmeans"] > 0


def test_every_kernel_can_be_profiled():
    assert kernels.kernel_names() == {kernel.__name__ for kernel in spy.kernels()}
    assert kernels.kernel_seconds(dict(kernels.jobs("512×512", 5, "uint8"))["optimal"])["count_bytes"] > 0


@pytest.mark.slow
def test_the_profile_reaches_the_main_kernels():
    suite, setting = kernels.Kernel(), ("512×512", 5, "uint8")
    suite.params = [[value] for value in setting]
    assert {"count_bytes", "mark_levels", "swap_search", "label_rgb"} <= set(suite.setup_cache()[setting])


def test_table_2():
    """The table method takes two distances for each of 256 levels."""
    suite = eam_paper.Counted()
    suite.params = (None, ["table"], None)
    counts = suite.setup_cache()
    assert suite.track_table_2(counts, "counted", "table", "absolutes") == 2 * 256
    assert suite.track_table_2(counts, "printed", "prom", "absolutes") == 2 * PIXELS
