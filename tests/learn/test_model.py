"""A learned model is an ordinary one."""

import pickle

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import segmeans as sm
from segmeans._learn.examples import features_at
from segmeans._model import storage
from segmeans._pixels import read_pixels
from tests.learn.scenes import rough_discs, stroked

IMAGE, TRUTH = rough_discs(channels=(3,))
# Noise on which the classes nearly tie, so that any change in the features shows. It takes several parts.
LARGE = np.random.default_rng(1).normal(120, 12, (421, 613, 3)).astype(np.uint8)


@pytest.fixture(scope="module")
def model():
    return sm.learn(IMAGE, stroked(TRUTH + 1))


@pytest.fixture(scope="module")
def labels(model):
    result = model.segment(LARGE)
    assert result.fractions[1:].min() > 0.02
    return result.labels


def test_it_is_the_same_every_time_and_on_any_threads(model, labels):
    previous = sm.set_threads(3)
    try:
        assert storage.to_json(sm.learn(IMAGE, stroked(TRUTH + 1))) == storage.to_json(model)
        assert_array_equal(model.segment(LARGE).labels, labels)
    finally:
        sm.set_threads(previous)


def test_it_labels_by_the_features_that_it_learns_from(model, labels):
    rule, positions = model._classifier.rule, np.arange(0, labels.size, 7)
    weights, unit_biases, votes, class_biases = rule.network
    features = features_at(read_pixels(LARGE), rule.projection, positions)
    scores = np.maximum(features.T @ weights + unit_biases, 0) @ votes[0] + class_biases[0]
    clear = np.abs(scores) > 1e-4
    assert_array_equal(labels.flat[positions][clear], 1 + (scores[clear] > 0))


def test_it_saves_and_pickles(model, labels, tmp_path):
    model.save(tmp_path / "model.json")
    for again in sm.Model.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)):
        assert_array_equal(again.segment(LARGE).labels, labels)
        assert_array_equal(again.centers, model.centers)


@pytest.mark.parametrize(
    "name", ["weights", "unit_biases", "votes", "class_biases", "mix", "gains", "centers"]
)
def test_entries_of_the_wrong_size_are_refused(model, name):
    stored = storage.to_json(model)
    with pytest.raises(ValueError, match=r"shape|multiple|centres"):
        storage.from_json(stored | {name: stored[name][:-1]})


@pytest.mark.parametrize("chunks", [(100, 250, 3), (37, 613, 1), (400, 600, 3)])
@pytest.mark.parametrize("masked", [False, True])
def test_dask_gives_the_same_labels(model, chunks, masked):
    y, x = np.indices(LARGE.shape[:2])
    mask = (y + x) % 170 < 60 if masked else None
    image = da.from_array(LARGE, chunks)
    lazy, eager = model.segment(image, mask=mask), model.segment(LARGE, mask=mask)
    assert lazy.labels.chunks == image.chunks[:2]
    assert_array_equal(lazy.labels.compute(), eager.labels)
    assert_array_equal(lazy.counts.compute(), eager.counts)


def test_storage_does_not_matter(model, labels):
    assert_array_equal(model.segment(np.asfortranarray(LARGE).astype(">f8")).labels, labels)
    assert_array_equal(model.segment(np.moveaxis(LARGE, 2, 0), channel_axis=0).labels, labels)
    assert_array_equal(model.segment(LARGE[..., ::-1], channels="bgr").labels, labels)
    assert_array_equal(model.segment(np.dstack((LARGE, np.full_like(labels, 255)))).labels, labels)


def test_pixels_left_out_act_like_the_edge_of_the_image(model):
    spoilt = LARGE.astype(np.float64)
    spoilt[200:], spoilt[:, 301:] = np.nan, np.inf
    result, cropped = model.segment(spoilt), model.segment(LARGE[:200, :301])
    assert_array_equal(result.labels[:200, :301], cropped.labels)
    assert_array_equal(result.counts, cropped.counts)
    assert result.labels[-1, -1] == result.ignored


def test_a_volume_is_seen_plane_by_plane():
    volume, truth = map(np.stack, zip(*(rough_discs(seed=seed) for seed in range(3)), strict=True))
    marks = stroked(truth + 1) * np.array([0, 1, 0])[:, None, None]
    model = sm.learn(volume, marks, channel_axis=None)
    labels = model.segment(volume).labels
    assert_array_equal(labels, [model.segment(plane).labels for plane in volume])
    assert_array_equal(model.segment(da.from_array(volume, (2, 100, 100))).labels.compute(), labels)
    assert (labels == truth + 1).mean() > 0.96


@pytest.mark.parametrize("shape", [(0, 5), (1, 1), (700,), (700, 1), (0,)])
def test_any_size_is_labelled(model, shape):
    result = model.segment(np.full((*shape, 3), 120, np.uint8), channel_axis=-1)
    assert result.counts.tolist() == [0, np.prod(shape), 0]


def test_another_scale_or_channel_count_is_refused(model):
    for image, words in (
        (IMAGE / 255, "up to 1[12]"),
        (IMAGE * np.uint16(257), "rescales"),
        (TRUTH, "channels"),
    ):
        with pytest.raises(ValueError, match=words):
            model.segment(image)


def test_its_results_can_be_shown_and_measured(model):
    result = model.segment(IMAGE)
    assert_array_equal(result.render(), np.rint(model.centers)[result.labels])
    assert_array_equal(result.to_pil().convert("RGB"), result.render())
    assert "nan" not in result._repr_html_().split("</table>")[0].split("<table")[-1]
    assert result.smooth().objects(2, min_area=200).n == sm.objects(TRUTH, min_area=200).n
