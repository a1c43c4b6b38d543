import re

import numpy as np
import pytest
import scipy.io
import scipy.stats
import skimage.data
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import segmeans as sm
from benchmarks.papers import contenders, cutouts, eam_quality, page, pillar
from benchmarks.papers.__main__ import main
from benchmarks.papers.contenders import Outcome, Setting, Trial
from benchmarks.papers.verdicts import Lead, everywhere, overall

SAMPLES = [skimage.data.astronaut()[::16, ::16], skimage.data.coffee()[:384:12, :384:12]]


@pytest.fixture
def tiny_data(tmp_path):
    """Every folder of the real data, made of scikit-image's samples and a grid of regions."""
    regions = np.arange(1, 17).reshape(4, 4).repeat(8, axis=0).repeat(8, axis=1)
    humans = np.array([[{"Segmentation": regions + 2 * (human == 0)} for human in range(5)]])
    for folder, names in zip(page.FOLDERS, (eam_quality.PRINTED, ["1", "2"], ["0", "200"]), strict=True):
        (tmp_path / "data" / folder).mkdir(parents=True)
        for at, name in enumerate(names):
            Image.fromarray(SAMPLES[at % 2]).save(tmp_path / "data" / folder / f"{name}.jpg")
            scipy.io.savemat(tmp_path / "data" / folder / f"{name}.mat", {"groundTruth": humans})
    return tmp_path / "data"


def test_a_tiny_run_writes_the_page_and_keeps_the_data_out_of_the_docs(tiny_data, tmp_path):
    docs, build = tmp_path / "docs", tmp_path / "build"
    verdicts = page.write(tiny_data, docs, build, SAMPLES[0][..., 0])
    text = (docs / "papers.md").read_text("utf-8")
    assert verdicts in text
    assert not re.search(r"\b(nan|inf)\b", text)
    shown = {docs / link for link in re.findall(r"\]\((images/.+?)\)", text)}
    assert shown == set((docs / "images").iterdir())
    assert max(path.stat().st_size for path in shown) < 150_000
    assert {path.stem for path in build.iterdir()} == {"eam-figure-5", "eam-figure-7", "pillar-figure-6"}


def test_missing_data_is_refused_at_once(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main([str(tmp_path)])
    assert "no photographs in eam-paper/, bsds/, wang/" in capsys.readouterr().err


def test_the_inner_object_is_the_largest_region_off_the_frame():
    regions = np.ones((20, 20), np.uint16)
    regions[5:, 5:15], regions[2, 2:5] = 2, 3
    assert cutouts.inner_object(regions) is None  # Region 3 is under 1%.
    regions[8:11, 8:11] = 4
    assert_array_equal(cutouts.inner_object(regions), regions == 4)


def test_cut_outs_are_eq_26_and_no_class_beats_the_whole_photograph():
    grey = SAMPLES[0][..., 1]
    result = sm.segment(grey, method="eam")
    assert_array_equal(cutouts.cut_out(grey, result.labels == 0), result.isolate(grey, 0))
    assert eam_quality.object_scores(grey, result.labels, result.labels == 1)[1:] == (1, 1)
    mask = np.tri(32, dtype=bool)
    information = [eam_quality.object_scores(grey, f(grey, 2), mask)[0] for f in eam_quality.METHODS.values()]
    assert max(information[:-1]) < information[-1]


def test_the_named_objects_exist(data):
    for name in eam_quality.PRINTED:
        assert 0.03 < cutouts.named_object(data / "eam-paper", name).mean() < 0.5


@pytest.mark.parametrize(
    "setting", [Setting(), Setting(hue="linear"), Setting(4, "native", "zscore"), Setting(4, "hsv", "zscore")]
)
def test_the_rivals_get_the_points_that_pillar_clusters(setting):
    trial = Trial.of(SAMPLES[0], setting)
    labels = contenders.METHODS["Pillar"](trial, 0)
    means = np.array([trial.points[labels == label].mean(axis=0) for label in range(setting.k)])
    nearest = np.linalg.norm(trial.points[:, None] - means, axis=2).argmin(axis=1)
    assert_array_equal(nearest, labels)


def test_a_lead_has_the_t_interval():
    gains = np.array([1.0, 2, 4, -1, 3])
    lead = Lead.of(gains)
    interval = scipy.stats.ttest_1samp(gains, 0).confidence_interval()
    assert_allclose([lead.mean - lead.margin, lead.mean + lead.margin], interval)
    assert (Lead.of(gains, tie=1).wins, Lead.of(gains, tie=1).losses, lead.losses) == (3, 0, 1)
    ahead, behind = Lead.of(gains + 5), Lead.of(gains - 9)
    assert [x.verdict for x in (lead, ahead, behind)] == ["Not shown", "Holds", "Does not hold"]
    assert [overall(x) for x in ([lead, behind], [ahead, behind])] == ["Does not hold", "Not shown"]
    assert [everywhere(dict(enumerate(np.arange(4) < held))) for held in (4, 3, 2)] == [
        "Holds",
        "Holds in part",
        "Does not hold",
    ]


@pytest.mark.parametrize(("factor", "verdict"), [(2, "Holds"), (0.5, "Does not hold")])
def test_verdicts_follow_the_numbers(factor, verdict):
    base = np.linspace(1, 1.1, 7)
    scores = {m: np.outer(base * (factor if m == "prom" else 1), [1, 1, 1]) for m in eam_quality.METHODS}
    outcomes = {m: Outcome(base, base, base) for m in contenders.METHODS}
    outcomes["Pillar"] = outcomes["Pillar steps"] = Outcome(base / factor, base * factor, base / factor)
    results = {Setting(space=space): outcomes for space in pillar.SPACES}
    claims = eam_quality.report(scores, scores, scores).claims + pillar.report(*[results] * 3).claims
    assert {claim.verdict for claim in claims} == {verdict}


def test_the_mixture_survives_a_class_of_equal_pixels():
    points = np.random.default_rng(0).normal(size=(3000, 3)).astype("f4")
    points[:1500] = [31.7, 29.3, 33.1]
    labels = contenders.METHODS["Mixture"](Trial(None, points, Setting(k=2)), 0)
    assert sm.metrics.rand_index(labels, np.arange(3000) < 1500) == 1
