import math

import numpy as np
import pytest
import skimage.data
import skimage.metrics
import sklearn.metrics
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from segmeans import metrics

PAIRWISE = [
    metrics.mutual_information,
    metrics.normalized_mutual_information,
    metrics.variation_of_information,
    metrics.rand_index,
    metrics.covering,
]
VARIANCES = [metrics.variance_within, metrics.variance_between]


@st.composite
def label_pairs(draw):
    """Noisy or in runs, with few labels or many."""
    random = np.random.default_rng(draw(st.integers(0, 999)))
    size, run = draw(st.sampled_from([2, 7, 60, 700])), draw(st.sampled_from([1, 9]))
    return [random.integers(draw(st.sampled_from([1, 2, 5, 600])), size=size).repeat(run) for _ in "ab"]


@pytest.fixture
def pair():
    random = np.random.default_rng(0)
    return random.integers(4, size=(9, 11)), random.integers(3, size=(9, 11))


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@given(label_pairs())
def test_agrees_with_scikit_learn(pair):
    assert_allclose(
        metrics.mutual_information(*pair), sklearn.metrics.mutual_info_score(*pair) / math.log(2), atol=1e-12
    )
    assert_allclose(metrics.rand_index(*pair), sklearn.metrics.rand_score(*pair), atol=1e-12)
    for variant in ("arithmetic", "geometric", "min", "max"):
        expected = sklearn.metrics.normalized_mutual_info_score(*pair, average_method=variant)
        assert_allclose(metrics.normalized_mutual_information(*pair, variant), expected, atol=1e-12)


@given(label_pairs())
def test_variation_agrees_with_scikit_image(pair):
    expected = skimage.metrics.variation_of_information(*pair).sum()
    assert_allclose(metrics.variation_of_information(*pair), expected, atol=1e-10)


def test_studholme_agrees_with_scikit_image_on_grey_images():
    a, b = skimage.data.camera(), skimage.data.astronaut()[..., 0]
    expected = skimage.metrics.normalized_mutual_information(a, b, bins=256)
    assert_allclose(metrics.normalized_mutual_information(a, b, "studholme"), expected)


@given(label_pairs())
def test_covering_follows_its_definition(pair):
    reference, labels = pair
    expected = 0
    for region in (reference == value for value in np.unique(reference)):
        touching = (labels == value for value in np.unique(labels[region]))
        expected += region.mean() * max((region & other).sum() / (region | other).sum() for other in touching)
    assert_allclose(metrics.covering(reference, labels), expected)


@pytest.mark.parametrize("labels", [[3], [3, 3, 3], [0, 1, 2], np.arange(1000) % 7])
def test_the_same_partition_scores_exactly(labels):
    renamed = 9 - np.asarray(labels)
    assert [score(labels, renamed) for score in PAIRWISE[1:]] == [1, 0, 1, 1]
    assert metrics.normalized_mutual_information(labels, renamed, "studholme") == 2


@pytest.mark.parametrize(
    "rename",
    [
        lambda x: (x * 85 - 128).astype("i1"),
        lambda x: x.astype(">u2"),
        lambda x: x.astype("u8") + np.uint64(2**64 - 4),
        lambda x: x.astype("u8"),
        lambda x: (x - 2) * 2**62,
        lambda x: x + 2**60,
        lambda x: (x / 7).astype("f2"),
        lambda x: x.astype(str),
        lambda x: np.array([None, "1", 1, (2, 3)], object)[x],
        lambda x: [[("1", 1, "b", 2.5)[value] for value in row] for row in x],
        np.asfortranarray,
    ],
)
def test_only_equality_of_labels_matters(pair, rename):
    a, b = pair
    for score in PAIRWISE:
        assert_allclose(score(rename(a), b), score(a, b))
        assert_allclose(score(b > 0, rename(a)), score(np.sign(b), a))
    for score in VARIANCES:
        assert_allclose(score(b, rename(a)), score(b, a))


@pytest.mark.parametrize("score", PAIRWISE + VARIANCES)
def test_pixels_can_be_left_out(pair, score):
    a, b = pair
    keep = np.arange(a.size).reshape(a.shape) % 3 > 0
    expected = score(a[keep], b[keep])
    assert expected != score(a, b)
    assert_allclose(score(a, b, mask=keep * 255), expected)
    assert_allclose(score(np.stack([a]), np.stack([b]), mask=keep), expected)
    assert_allclose(score(np.ma.array(a, mask=~keep), b), expected)
    assert_allclose(score(a, np.ma.array(b, mask=~keep)), expected)
    assert_allclose(score(np.where(keep, a, np.nan), b), expected)
    assert_allclose(score(a, np.where(keep, b, np.nan)), expected)


def test_a_million_distinct_labels_need_no_dense_table():
    labels = np.arange(1 << 20)
    assert metrics.mutual_information(labels, labels[::-1]) == 20


def test_variances_agree_with_scikit_learn():
    image = skimage.data.astronaut()[::8, ::8]
    labels = image[..., 0] // 100 * 5
    within, between = metrics.variance_within(image, labels), metrics.variance_between(image, labels)
    points, labels = image.reshape(-1, 3).astype(float), labels.ravel()
    assert_allclose(between / within, sklearn.metrics.calinski_harabasz_score(points, labels))
    assert_allclose(within * (len(points) - 3) + between * 2, points.var(axis=0).sum() * len(points))
    assert_allclose(metrics.variance_within(points + 1e15, labels), within)


def test_variances_of_degenerate_partitions_are_zero():
    assert metrics.variance_within([1, 5, 9], [0, 1, 2]) == 0
    assert metrics.variance_between([1, 5, 9], [4, 4, 4]) == 0


@pytest.mark.parametrize("score", PAIRWISE + VARIANCES)
def test_bad_arguments_are_named(score):
    with pytest.raises(ValueError, match=r"shape \(2, 3\) and \w+ has shape \(3, 2\)"):
        score(np.zeros((2, 3)), np.zeros((3, 2)))
    with pytest.raises(ValueError, match="no pixels"):
        score([], [])
    with pytest.raises(ValueError, match="no pixels"):
        score([1, 2], [1, 2], mask=[0, 0])
    with pytest.raises(ValueError, match="mask has shape"):
        score([1, 2], [1, 2], mask=[1, 1, 1])
    with pytest.raises(TypeError, match="is a NoneType"):
        score([1, 2], None)


def test_an_unknown_variant_is_refused():
    with pytest.raises(ValueError, match="variant is 'mean'"):
        metrics.normalized_mutual_information([0], [0], "mean")
