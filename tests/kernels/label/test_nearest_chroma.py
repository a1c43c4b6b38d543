import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from segmeans._kernels.label.nearest_chroma import label_chroma
from tests.kernels.blocks import block, rngs
from tests.reference.features.colour_spaces import convert


@given(rngs, st.sampled_from([3, 4]), st.booleans(), st.integers(1, 24), st.sampled_from([0.1, np.inf]))
def test_label_chroma(rng, columns, bgr, k, within):
    values, keep = block(rng, "u1", columns)
    centers, labels = convert(rng.random((k, 3)), "chroma").astype("f4"), np.empty(len(values), "u1")
    label_chroma(values, keep, bgr, centers, labels, within**2)

    features = convert((values[:, 2::-1] if bgr else values[:, :3]) / 255, "chroma")
    distances = np.linalg.norm(features[:, None] - centers, axis=2)
    choices = np.column_stack([distances, np.full(len(values), within)])
    expected = np.append(np.arange(k), 255)[choices.argmin(axis=1)]
    expected[np.flatnonzero(keep == 0)] = 255
    best, second = np.sort(choices)[:, :2].T
    beyond_rounding = second - best > 1e-6
    assert_array_equal(labels[beyond_rounding], expected[beyond_rounding])
