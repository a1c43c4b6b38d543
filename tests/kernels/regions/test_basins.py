import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._kernels.regions import basins, merging
from tests.kernels.regions.inputs import SEEDS, SHARES, WIDE, assert_same_borders, patches
from tests.reference.regions import basins as basins_twin


@given(SEEDS, WIDE, st.integers(1, 4), SHARES)
def test_slopes(rng, shape, depth, noise):
    planes, out = patches(rng, (depth, *shape), noise).astype("f4"), np.empty(shape, "f4")
    basins.slopes(planes.reshape(depth, -1), out)
    assert_allclose(out, basins_twin.slopes(planes), atol=1e-6)


@given(SEEDS, WIDE, SHARES, st.sampled_from([0, 0.2]))
def test_watershed_and_what_its_basins_hold(rng, shape, noise, holes):
    slope = (rng.integers(0, 9, shape) * (rng.random(shape) < noise) * 0.006).astype("f4")
    heights, found = np.where(rng.random(shape) < holes, np.inf, slope), np.empty(shape, np.int32)
    count = basins.watershed(np.pad(heights, 1, constant_values=np.inf), found)
    assert_array_equal(found, basins_twin.watershed(heights, basins.FLAT))
    assert count == found.max() + 1

    flat, kept = found.ravel(), found.ravel() >= 0
    classes, shares = rng.integers(0, 5, flat.size, np.int32), rng.random(flat.size, "f4")
    histograms, expected = np.zeros((2, count, 5), "f4")
    basins.count_classes(flat, classes, shares, histograms)
    np.add.at(expected, (flat[kept], classes[kept]), shares[kept])
    assert_allclose(histograms, expected, rtol=1e-5)

    colours, tones = rng.random((flat.size, 3), "f4"), np.empty((count, 4), "f4")
    basins.basin_tones(flat, slope.ravel(), colours, shares, tones)
    expected = basins_twin.tones(flat, slope.ravel(), np.c_[colours, shares], basins.FLAT)
    assert_allclose(tones, np.reshape(expected, tones.shape), rtol=1e-4)

    united = merging.unite_borders(*basins.basin_contacts(found, slope), count)
    assert_same_borders(*united, basins_twin.borders(found, slope))
