"""The grey methods, histograms, pictures and scores, while their input changes."""

import numpy as np
import pytest

import segmeans as sm
from tests.changing.harness import assert_mixed_at_worst, frames, masks, while_changing

SHAPE = (257, 259)  # Enough pixels for every table, and a few left over after the last vector.


@pytest.mark.parametrize("method", ["optimal", "eam"])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "i8"])
def test_segment(method, dtype):
    for result in while_changing(lambda image: sm.segment(image, method=method), frames(dtype, SHAPE)):
        assert_mixed_at_worst(result)
        if dtype != "f4":
            np.testing.assert_array_equal(
                result.counts, np.bincount(result.labels.ravel(), minlength=result.k)
            )


@pytest.mark.parametrize(("dtype", "side"), [("u2", 400), ("f4", 100), ("f4", 1450)])
def test_segment_at_sizes_that_take_another_route(dtype, side):
    for result in while_changing(sm.segment, frames(dtype, (side, side)), rounds=30 if side < 1000 else 6):
        assert_mixed_at_worst(result)


@pytest.mark.parametrize(
    ("dtype", "k"), [("u1", 2), ("u1", 5), ("u1", 50), ("u2", 3), ("f4", 3), ("f4", 100)]
)
def test_segment_with_a_changing_mask_and_out(dtype, k):
    def call(image, mask, out):
        return sm.segment(image, k, method="eam" if k == 2 else "optimal", mask=mask, out=out)

    contents = frames(dtype, SHAPE), masks(SHAPE), frames("u1", SHAPE)
    for result in while_changing(call, *contents, rounds=40 if k < 50 else 6):
        assert np.isfinite(result.centers).all()
        assert (result.counts >= 0).all() and result.counts.sum() <= result.labels.size


@pytest.mark.parametrize(
    ("dtype", "count", "options"),
    [
        ("u1", 3, {"nodata": 0}),
        ("u1", 4, {}),
        ("u2", 2, {"channels": "la"}),
        ("f4", 4, {"channels": "rgba"}),
        ("f4", 2, {"nodata": -9999}),
    ],
)
def test_the_grey_of_several_channels(dtype, count, options):
    def call(image):
        return sm.segment(image[::-1], 3, method="optimal", **options)

    for result in while_changing(call, frames(dtype, (150, 151, count))):
        assert_mixed_at_worst(result)


@pytest.mark.parametrize("method", ["optimal", "eam-med"])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_fit_a_model_and_a_stream(method, dtype):
    segmenter = sm.Segmenter(3, method=method)

    def call(image, mask):
        model = sm.fit([image, image], 3, method=method, mask=mask)
        return [segmenter(image), segmenter(image, mask=mask), *([model.segment(image)] if model.k else [])]

    for results in while_changing(call, frames(dtype, SHAPE), masks(SHAPE), rounds=15):
        for result in results:
            assert_mixed_at_worst(result)


def test_a_model_does_not_refuse_the_evidence_of_two_frames_together():
    """Noise has fractions and a blank frame has only 255ths. Both at once would mean bytes over 255."""
    noise, model = frames("f4", SHAPE)[0], sm.fit(np.float32([0, 500]))
    for result in while_changing(model.segment, [noise, noise * 0], rounds=150):
        assert not result.labels.any()


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_classes_of_your_own(dtype):
    models = sm.Model.from_thresholds([0.5, 99]), sm.Model.from_centers([1, 0.2], within=0.3)

    def call(image, mask, out):
        return [model.segment(image, mask=mask, out=out) for model in models]

    contents = frames(dtype, SHAPE), masks(SHAPE), [*frames("u1", SHAPE), frames("u1", SHAPE)[0] % 4]
    for results in while_changing(call, *contents, rounds=20, refusal="image "):
        assert all((each.counts >= 0).all() and each.counts.sum() <= each.labels.size for each in results)


@pytest.mark.parametrize("method", ["optimal", "eam"])
def test_luma_that_waits_in_a_changing_out(method):
    def call(image, out):
        return sm.segment(image, 3, method=method, out=out)

    for result in while_changing(call, frames("u1", (*SHAPE, 3)), frames("u1", SHAPE)):
        assert np.isfinite(result.centers).all() and result.counts.sum() == result.labels.size


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_histogram(dtype):
    def call(image, mask):
        return sm.histogram(image, mask=mask)

    for levels, counts in while_changing(call, frames(dtype, SHAPE), masks(SHAPE)):
        assert np.isfinite(levels).all() and (levels[1:] > levels[:-1]).all()
        assert (counts > 0).all() and counts.sum() <= SHAPE[0] * SHAPE[1]


@pytest.mark.parametrize("radius", [1, 8])
def test_pictures_of_labels_that_are_being_overwritten(radius):
    image = frames("u1", (70, 90))[0]
    model = sm.fit(image, 3)

    def call(out):
        result = model.segment(image, out=out)
        return result.render(), result.isolate(image, 1), result.smooth(radius)

    for picture, isolated, smoothed in while_changing(call, frames("u1", image.shape)):
        assert np.isin(picture, [0, *np.rint(model.centers)]).all()
        assert ((isolated == image) | (isolated == 255)).all()
        assert_mixed_at_worst(smoothed)


@pytest.mark.parametrize("dtype", ["u1", "i8", "f4"])
@pytest.mark.parametrize("name", sm.metrics.__all__)
def test_scores(name, dtype):
    def call(a, b, mask):
        score = getattr(sm.metrics, name)
        return score(a, b), score(a, b, mask=mask)

    contents = frames(dtype, (30, 40))[:6]  # Not the frame of nothing but NaN, which has no score.
    scores = np.array(while_changing(call, contents, contents, masks((30, 40))[::2], rounds=20))
    assert np.isfinite(scores).all() and (scores >= 0).all()


def test_an_associative_memory():
    def call(patterns, classes):
        memory = sm.AssociativeMemory.train(patterns, classes)
        return memory, memory.classify(patterns)

    classes = [each // 64 for each in frames("u1", 200)]
    for memory, found in while_changing(call, frames("u1", (200, 3)), classes):
        assert np.isin(found, memory.classes).all()
