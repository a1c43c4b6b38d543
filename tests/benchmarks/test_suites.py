"""Each asv suite runs once, at its smallest parameters. Counts and errors are checked, and never a time."""

import importlib
import math
import pkgutil

import numpy as np
import pytest

import segmeans as sm
from benchmarks import spy, suites
from benchmarks.suites import eam_paper, error, kernels, memory, methods, ratios, regions, startup, work
from benchmarks.workloads import METHODS, blobs, grey, segmenting

PIXELS = 512 * 512
TIMED = [
    methods.Size,
    methods.Classes,
    methods.Dtype,
    methods.Scene,
    methods.Video,
    methods.Regions,
    methods.Points,
]
TIMED += [ratios.Peers, ratios.Copy, eam_paper.Compiled]
CHECKED = [eam_paper.Counted, error.Astronaut, error.AboveBestOfTen, kernels.Kernel, memory.Working]
CHECKED += [regions.Scores, startup.FirstCall, work.Clustering]


@pytest.fixture(autouse=True)
def keep_threads():
    before = sm.set_threads(None)
    yield
    sm.set_threads(before)


def benchmarks_of(suite):
    return [name for name in dir(suite) if name.startswith(("time_", "track_"))]


def run(suite_class, *values, **attributes):
    """As asv would, but at one value of each parameter: those given, then the first. Gives each result."""
    suite = suite_class()
    values = (*values, *(choices[0] for choices in suite.params[len(values) :]))
    vars(suite).update(attributes, params=[[value] for value in values])
    cache = [suite.setup_cache()] if hasattr(suite, "setup_cache") else []
    if hasattr(suite, "setup"):
        suite.setup(*cache, *values)
    calls = {name.partition("_")[2]: getattr(suite, name) for name in benchmarks_of(suite)}
    return {
        name: call(*cache, *values[: len(getattr(call, "params", values))]) for name, call in calls.items()
    }


def test_no_suite_is_left_out():
    modules = [
        importlib.import_module(m.name) for m in pkgutil.iter_modules(suites.__path__, f"{suites.__name__}.")
    ]
    classes = {value for module in modules for value in vars(module).values() if isinstance(value, type)}
    assert set(filter(benchmarks_of, classes)) == {*TIMED, *CHECKED}


@pytest.mark.parametrize("suite", TIMED)
def test_a_timed_suite_runs(suite):
    results = run(suite)
    assert results and all(value is None or math.isfinite(value) for value in results.values())


def test_first_call_reports_the_first_process_as_cold(monkeypatch):
    """Real processes are left to the slow test, as each compiles from nothing."""
    monkeypatch.setattr(startup, "first_calls", lambda image, k, count: [9.0, 3.0, 1.0, 2.0][:count])
    assert run(startup.FirstCall) == {"empty_cache": 9.0, "warm_cache": 2.0}


@pytest.mark.slow
def test_first_call():
    assert all(map(math.isfinite, run(startup.FirstCall).values()))


def test_kernels_are_found_and_reached():
    reached = {name for name, seconds in run(kernels.Kernel).items() if not math.isnan(seconds)}
    assert {"histogram_count_bytes", "presence_mark_levels", "swaps_swap_search", "rgb_label_rgb"} <= reached
    assert len(benchmarks_of(kernels.Kernel)) == len(spy.kernels())


def test_table_2():
    """The table method takes two distances for each of 256 levels, and holds the image and the labels."""
    results = run(eam_paper.Counted, "table", "absolutes")
    assert results["operations"] == 2 * 256
    assert 2 * PIXELS < results["memory"] < 2 * PIXELS + 2048


@pytest.mark.parametrize("method", METHODS)
def test_memory(method):
    limit = 31 * PIXELS if method == "pillar" else 16e6
    assert 0 < run(memory.Working, "512×512", method)["peak"] < limit


def test_error_is_the_least_of_any_threshold():
    image = grey("512×512")
    parts = ((image[image <= level], image[image > level]) for level in range(80, 140))
    least = min(sum(part.var() * part.size for part in pair) for pair in parts)
    assert run(error.Astronaut)["squared_error"] == pytest.approx(least / PIXELS)


def test_error_above_the_best_of_ten(data, monkeypatch):
    monkeypatch.setenv("SEGMEANS_DATA", str(data))
    results = run(error.AboveBestOfTen, every=50)
    assert -0.1 < results["mean"] <= results["worst"] < 3


@pytest.mark.parametrize("suite", [error.AboveBestOfTen, regions.Scores])
def test_suites_that_need_data_are_skipped_without_it(suite, monkeypatch):
    monkeypatch.delenv("SEGMEANS_DATA", raising=False)
    with pytest.raises(NotImplementedError):
        run(suite)


def test_region_scores(data, monkeypatch):
    monkeypatch.setenv("SEGMEANS_DATA", str(data))
    results = run(regions.Scores, every=25)
    assert results["covering_shortfall"] < 0.6 and results["variation_of_information"] < 2.5


@pytest.mark.parametrize("method", ["kmeans", "pillar"])
def test_work_is_a_few_passes_over_the_pixels(method):
    results = run(work.Clustering, 5, method)
    assert 5 <= results["distance_evaluations"] < 5 * 10
    assert 2 <= results["iterations"] < 1000


def test_work_is_counted_exactly():
    """Lloyd's iterations, and one more pass for the labels."""
    points, found = blobs(1000, 3, 4), []
    counted = work.count_work(lambda: found.append(sm.kmeans(points, 4, init=points[:4])))
    assert counted["iterations"] == found[0].n_iter
    assert counted["distances"] == (found[0].n_iter + 1) * 1000 * 4


@pytest.mark.parametrize("method", ["kmeans", "pillar"])
def test_outliers_are_counted_as_rejected(method):
    image = np.random.default_rng(0).integers(0, 40, (64, 64, 3), np.uint8)
    image[:3, :3] = 255
    assert work.count_work(lambda: sm.segment(image, 3, method=method))["rejected"] > 0
    assert work.count_work(segmenting(method, "64×64", 3, scene="flat"))["rejected"] == 0
