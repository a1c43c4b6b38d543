"""k-means, Pillar and their features, while their input changes."""

import copy

import numpy as np
import pytest

import segmeans as sm
from segmeans._pixels import Pixels
from segmeans.methods import KMeans, Pillar
from tests.changing.harness import assert_mixed_at_worst, frames, masks, while_changing

SHAPE = (129, 131)  # More pixels than a sample, and a few left over after the last vector.
# Even when they hold still, some of the float frames are on another scale than a colour space or a model.
REFUSAL = "image "


def contents(dtype, count=3):
    return frames(dtype, (*SHAPE, count)), masks(SHAPE)


@pytest.mark.parametrize(
    ("dtype", "count", "k", "method"),
    [
        ("u1", 3, 5, "kmeans"),
        ("u1", 4, 40, "kmeans"),
        ("u1", 2, 1, "kmeans"),
        ("f4", 3, 5, "kmeans"),
        ("f8", 2, 30, "kmeans"),
        ("u1", 4, 5, KMeans("lab")),
        ("u1", 4, 5, KMeans("chroma")),
        ("f4", 3, 5, KMeans("hsv")),
        ("f4", 3, 3, KMeans(normalize="zscore")),
        ("u1", 4, 5, "pillar"),
        ("f4", 3, 3, "pillar"),
        ("f4", 1, 3, "pillar"),
        ("f4", 1, 3, Pillar(denoise=False)),
        ("f4", 3, 3, Pillar("native", normalize=None, denoise=False)),
    ],
    ids=str,
)
def test_segment_fit_a_model_and_a_stream(dtype, count, k, method):
    segmenter = sm.Segmenter(k, method=method)

    def apply_a_model(image, mask):
        model = sm.fit([image, image], k, method=method, mask=mask)
        assert np.isfinite(model.centers).all()
        return model.segment(image) if model.k else sm.segment(image, k, method=method)

    for call in (
        lambda image, mask: sm.segment(image, k, method=method),
        lambda image, mask: sm.segment(image, k, method=method, mask=mask),
        lambda image, mask: segmenter(image),
        lambda image, mask: segmenter(image, mask=mask),
        apply_a_model,
    ):
        for result in while_changing(call, *contents(dtype, count), rounds=12, refusal=REFUSAL):
            assert_mixed_at_worst(result)


@pytest.mark.parametrize("method", ["kmeans", "pillar"])
def test_an_image_too_large_to_remember_which_pixels_were_kept(method, monkeypatch):
    monkeypatch.setattr(Pixels, "kept", lambda pixels, kept=Pixels.kept: kept(copy.copy(pixels)))
    segmenter = sm.Segmenter(3, method=method)

    def call(image, mask):
        return sm.segment(image, 3, method=method, mask=mask), segmenter(image, mask=mask)

    for results in while_changing(call, *contents("u1", 4)):
        for result in results:
            assert_mixed_at_worst(result)


@pytest.mark.parametrize("dtype", ["u1", "f8"])
def test_points(dtype):
    points, weights = frames(dtype, (9001, 4)), [each + 0.0 for each in masks(9001) if each.any()]
    for found in while_changing(
        lambda *both: sm.kmeans(both[0], 4, weights=both[1], max_iter=5),
        points,
        weights,
        rounds=12,
        refusal=("points", "weights"),
    ):
        assert np.isfinite(found.centers).all() and 0 <= found.labels.min() <= found.labels.max() < len(
            found.centers
        )
    for found in while_changing(
        lambda *both: sm.pillar(both[0][:999], 4, weights=both[1][:999] + 1),
        points,
        weights,
        refusal="points",
    ):
        assert 0 <= found.min() <= found.max() < 999


def test_features():
    images, _ = contents("f4")
    for filtered in while_changing(
        lambda image, mask: sm.features.wiener(image, mask=mask), *contents("f4"), rounds=12
    ):
        assert filtered.shape == images[0].shape
    for converted in while_changing(
        lambda image: sm.features.convert(image, "hybrid"), images, refusal=REFUSAL
    ):
        assert not np.isinf(converted).any()
    for squashed in while_changing(sm.features.softmax, frames("f4", (500, 3)), refusal="points"):
        assert ((squashed >= 0) & (squashed <= 1)).all()
