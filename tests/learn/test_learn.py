"""What `learn` can tell apart, and what it refuses."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import segmeans as sm
from tests.learn.scenes import rough_discs, stroked

IMAGE, TRUTH = rough_discs()
MARKS = stroked(TRUTH + 1)


@pytest.mark.parametrize("channels", [(), (2,), (3,), (12,)])
def test_texture_alone_parts_classes_in_another_image(channels):
    axis = -1 if channels else None
    image, truth = rough_discs(channels=channels)
    model = sm.learn(image, stroked(truth + 1), channel_axis=axis)
    other, truth = rough_discs((131, 257), 1, channels)
    assert (model.segment(other).labels == truth + 1).mean() > 0.96


def test_one_telling_band_is_found_among_many():
    image = np.random.default_rng(0).normal(0, 1000, (*TRUTH.shape, 30))
    image[..., 17] = image[..., 17] / 5000 + TRUTH
    assert (sm.learn(image, MARKS, channel_axis=-1).segment(image).labels == TRUTH + 1).mean() > 0.98


@pytest.mark.parametrize("kind", ["grey", "colour"])
def test_sixteen_classes(kind):
    rng = np.random.default_rng(0)
    shades = np.arange(16) * 14 + 20 if kind == "grey" else rng.integers(20, 236, (16, 3))

    def squares():
        labels = np.kron(rng.permutation(64).reshape(8, 8) % 16, np.ones((32, 32), int))
        return rng.normal(shades[labels], 2).astype(np.uint8), labels + 1

    image, labels = squares()
    model = sm.learn(image, stroked(labels))
    image, labels = squares()
    assert (model.segment(image).labels == labels).mean() > 0.95


def test_a_drawing_marked_far_from_its_edges_keeps_them():
    truth = np.zeros((200, 300), bool)
    truth[40:160, 150:270] = True
    marks = np.zeros(truth.shape, int)
    marks[90:110, 50], marks[90:110, 210] = 1, 2
    image = np.where(truth, 105, 100).astype(np.uint8)
    assert (sm.learn(image, marks).segment(image).labels != truth + 1).sum() < 480  # A pixel all round.


def test_labels_keep_the_marks_numbers_and_centers_are_their_means():
    marks = stroked(np.where(TRUTH, 2, 300))
    result = sm.learn(IMAGE, marks).segment(IMAGE)
    assert result.labels.dtype == np.uint16
    assert np.flatnonzero(result.counts).tolist() == np.unique(result.labels).tolist() == [2, 300]
    assert np.flatnonzero(np.isfinite(result.centers)).tolist() == [2, 300]
    assert_allclose(result.centers[[2, 300]], [IMAGE[marks == label].mean() for label in (2, 300)])


def test_a_large_whole_mask_is_sampled_without_losing_a_rare_class():
    image = np.random.default_rng(0).integers(90, 110, (2500, 2500), np.uint8)
    truth = np.zeros(image.shape, bool)
    truth[1700:1704, 900:904] = True
    image[truth] += 60
    sm.learn(IMAGE, TRUTH)  # So that compiling is not counted.
    tracemalloc.start()
    model = sm.learn(image, truth)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 24e6
    labels = model.segment(image).labels
    assert labels[truth].all()
    assert labels.sum() <= 36  # A pixel all round, at most.


def test_each_image_may_show_one_class_or_none():
    rng = np.random.default_rng(0)
    images = [rng.normal(120, spread, (60, 50 + spread)) for spread in (4, 25, 10)]
    marks = [np.full(image.shape, label) for image, label in zip(images, (1, 2, 0), strict=True)]
    model = sm.learn(iter(images), iter(marks))
    assert [model.segment(image).fractions.argmax() for image in images[:2]] == [1, 2]


@pytest.mark.parametrize(("gain", "offset"), [(1e-150, 0), (1e150, 0), (1, 1e12), (-1, 0)])
def test_units_do_not_matter(gain, offset):
    image = IMAGE * float(gain) + offset
    assert (sm.learn(image, MARKS).segment(image).labels == TRUTH + 1).mean() > 0.96


def test_wild_values_away_from_the_marks_do_no_harm():
    image = np.pad(IMAGE.astype(np.float64), ((0, 0), (0, 100)), "reflect")
    image[:, -30:] = -1e9
    model = sm.learn(image, np.pad(MARKS, ((0, 0), (0, 100))))
    assert (model.segment(IMAGE).labels == TRUTH + 1).mean() > 0.96


@pytest.mark.parametrize("wild", [-1e7, 1e30])
def test_a_wild_value_under_a_stroke_does_not_drown_the_rest(wild):
    labels = 1 + np.indices((40, 60))[1] // 30
    image = np.random.default_rng(0).normal(80 * labels, 5)
    spoilt = image.copy()
    spoilt[6, 10] = wild
    assert (sm.learn(spoilt, stroked(labels)).segment(image).labels == labels).mean() > 0.96


def test_the_largest_floats_teach_like_any_others():
    model, usual = sm.learn(IMAGE * 2.0**1015, MARKS), sm.learn(IMAGE * 1.0, MARKS)
    assert_array_equal(model.centers, usual.centers * 2.0**1015)
    assert (model.segment(IMAGE * 2.0**1015).labels == TRUTH + 1).mean() > 0.96


def test_a_blank_image_teaches_a_valid_model():
    blank = np.zeros((4, 4, 3), np.uint8)
    assert sm.learn(blank, np.eye(4, dtype=bool)).segment(blank).counts.sum() == 16


def test_masked_marks_are_unmarked():
    hidden = np.ma.array(TRUTH, mask=MARKS == 0)
    assert_array_equal(sm.learn(IMAGE, hidden).centers, sm.learn(IMAGE, MARKS).centers[1:])


@pytest.mark.parametrize(
    ("marks", "options", "error", "words"),
    [
        (TRUTH * 255, {}, ValueError, "only one class, 255"),
        (TRUTH | True, {}, ValueError, "only one class"),
        (MARKS * 0, {}, ValueError, "no marked pixel"),
        (MARKS.T, {}, ValueError, r"shape \(200, 150\)"),
        (MARKS * 1.0, {}, TypeError, "float64"),
        (-MARKS, {}, ValueError, "holds -2"),
        (MARKS * 1000, {}, ValueError, "holds 2000"),
        (IMAGE, {}, ValueError, "more than 64 classes"),
        (MARKS, {"mask": MARKS == 0}, ValueError, "all the marks lie on pixels that are left out"),
        (MARKS, {"mask": ~TRUTH}, ValueError, "marks of class 2 lie on"),
    ],
)
def test_marks_that_cannot_teach(marks, options, error, words):
    with pytest.raises(error, match=words):
        sm.learn(IMAGE, marks, **options)


@pytest.mark.parametrize(
    ("images", "marks", "error", "words"),
    [
        ([], [], ValueError, "empty"),
        ([IMAGE, IMAGE], MARKS, ValueError, "2 images but marks for 1"),
        ([IMAGE, IMAGE], [MARKS, TRUTH], TypeError, "mixes booleans"),
        ([IMAGE, IMAGE / 255], [MARKS, MARKS], ValueError, "one scale"),
        ([IMAGE, IMAGE * np.uint16(257)], [MARKS, MARKS], ValueError, "two scales"),
    ],
)
def test_images_that_do_not_go_together(images, marks, error, words):
    with pytest.raises(error, match=words):
        sm.learn(images, marks)
