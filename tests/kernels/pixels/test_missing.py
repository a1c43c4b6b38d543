import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmeans._kernels.pixels.missing import flag_missing
from segmeans._pixels import read_only
from tests.kernels.blocks import guarded, rngs
from tests.reference.pixels import missing as twin

ODD = [np.nan, np.inf, 3.39e38, 3.4e38, 3.4028235e38, 3.41e38, 1e200, 1.79e308, 1.797e308]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@given(rngs, st.integers(0, 200), st.sampled_from([0, 0.01, 0.5]))
def test_flag_missing(dtype, rng, count, share):
    shape = count, rng.integers(1, 4)
    values = np.where(rng.random(shape) < share, rng.choice(ODD, shape), 7) * rng.choice([-1, 1], shape)
    with np.errstate(over="ignore"):
        values = read_only(values.astype(dtype))
    flags, intact = guarded(values.size, "u1", rng)
    expected = [twin.is_missing(value) for value in values.ravel().tolist()]
    assert flag_missing(values, flags) == any(expected)
    assert flags.tolist() == expected and intact()
