import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from segmeans._kernels.label.by_thresholds import classify, classify_by_table
from segmeans._model.rules.thresholds import _RANGES
from segmeans._pixels import read_only
from tests.kernels.blocks import block, guarded, rngs
from tests.reference.label import by_thresholds as twin


@pytest.mark.parametrize(
    ("dtype", "label"), [("B", "u1"), ("B", "u2"), ("H", "u1"), ("h", "u1"), ("f", "u1"), ("d", "u1")]
)
@given(rngs, st.sampled_from([0, 1, 1, 2, 9, 40, 100]), st.booleans(), st.booleans())
def test_classify(dtype, label, rng, size, long, named):
    values, keep = block(rng, dtype, size=5001 if long else None)
    near = rng.choice(np.nan_to_num(values[:, 0]), size) + rng.choice([0, 0.5, -1e-9, 1e-9], size)
    thresholds = np.sort(np.where(rng.random(size) < 0.15, rng.choice([-1e40, -0.5, 1e40], size), near))
    names = (rng.integers(-1, 9, size + 1) if named else np.arange(size + 1)).astype(label)
    expected = twin.classify(values, keep, thresholds, names)
    (labels, intact), counts = guarded(len(values), label, rng), np.ones(size + 1, "i8")
    if values.dtype == labels.dtype and rng.random() < 0.5:
        labels[:] = values[:, 0]
        values = read_only(labels[:, None])
    kernel = classify_by_table if dtype in "BHh" and rng.random() < 0.4 else classify
    kernel(values, keep, thresholds, names if named else None, *_RANGES[dtype], labels, counts)
    assert_array_equal(labels, expected[0])
    assert_array_equal(counts - 1, expected[1])
    assert intact()
