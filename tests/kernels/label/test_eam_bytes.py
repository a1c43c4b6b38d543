import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from segmeans._kernels.label.eam_bytes import eam_of_bytes
from tests.kernels.blocks import block, guarded, rngs
from tests.reference.label.by_thresholds import classify
from tests.reference.summaries.histogram import histogram
from tests.reference.summaries.levels import memory


@given(rngs, st.sampled_from([1, 2, 5, 255]), st.booleans())
def test_eam_of_bytes_equals_the_twins_of_its_steps(rng, k, median):
    values, keep = block(rng, "u1")
    centers, thresholds, counts = np.empty((k, 1)), np.empty(k - 1), np.zeros(k, np.int64)
    labels, intact = guarded(len(values), "u1", rng)
    found = eam_of_bytes(values, keep, median, centers, thresholds, labels, counts)
    expected = memory(histogram(values, keep)[0], k, median)
    cuts = [(a + b) / 2 for a, b in itertools.pairwise(expected)]
    assert centers[:found, 0].tolist() == expected and thresholds[: len(cuts)].tolist() == cuts
    expected_labels, expected_counts = classify(values, keep, cuts, np.arange(k, dtype="u1"))
    assert_array_equal(labels, expected_labels)
    assert_array_equal(counts[:found], expected_counts[:found])
    assert intact()
