import numpy as np
import pytest
from numpy.testing import assert_allclose

from segmeans._kernels.foreground.layers import PAD
from segmeans._kernels.foreground.strips import blur_strip
from segmeans._kernels.foreground.tiles import (
    FEATURES,
    HIGH,
    NOTHING,
    ODD,
    STATISTICS,
    describe_tiles,
    merge_tiles,
    summarise_tiles,
)
from tests.kernels.foreground.grids import SHAPES, grid, inside, random, strip_with_gaps
from tests.reference.foreground import tiles as plain
from tests.reference.foreground.layers import pool


def summary_of(strip, width):
    summary = grid(np.zeros((STATISTICS, strip.shape[1] // 4 - 1, -(-width // 4))))
    summary[HIGH:] = NOTHING
    summarise_tiles(strip[0], blur_strip(strip)[0], 0, summary)
    return summary


def described(summary, top=0):
    both = np.zeros((FEATURES + 2, summary.shape[1] - top, summary.shape[2]), np.float32)
    describe_tiles(summary, 0.1, top, both[:FEATURES], both[FEATURES:])
    return both


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("gaps", [False, True])
def test_summarise_tiles(shape, gaps):
    strip = strip_with_gaps(1, shape)
    if not gaps:
        inner = strip[:, 2 : 2 + shape[0], 16 : 16 + shape[1]]
        inner[np.isnan(inner)] = 0
    expected = plain.summary(strip[0, 2:-2, 16:-16], blur_strip(strip)[0, 1:-1, 15:-15])
    assert_allclose(inside(summary_of(strip, shape[1]), expected.shape[2]), expected, atol=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_merge_tiles(shape):
    maps = random(STATISTICS, *shape)
    expected = grid(np.concatenate([pool(maps[:HIGH], np.sum), pool(maps[HIGH:], np.max)]))
    coarse = np.zeros_like(expected)
    for row in range(-(-shape[0] // 2)):
        merge_tiles(grid(maps), -(-shape[1] // 2), coarse, row, row + 1)
    assert_allclose(coarse, expected, atol=1e-5)


@pytest.mark.parametrize("top", [0, 3])
def test_describe_tiles(top):
    strip = strip_with_gaps(1, (21, 70))
    strip[:, 6:14, 24:36] = np.nan
    summary = summary_of(strip, 70)
    assert_allclose(
        described(summary, top)[:, PAD:-PAD], plain.features(summary, 0.1)[:, PAD + top : -PAD], atol=1e-4
    )


def test_the_negative_changes_the_sign_of_the_odd_features_alone():
    strip = strip_with_gaps(1, (21, 70))
    positive, negative = (described(summary_of(each, 70))[:FEATURES] for each in (strip, -strip))
    positive[:ODD] *= -1
    assert_allclose(negative, positive, atol=1e-6)
