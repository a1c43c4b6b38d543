import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_array_equal

from segmeans._kernels.runtime.arrays import empty, zeros


@njit
def make(shape, like):
    spoilt = empty(shape, like)
    spoilt[...] = 1  # Its memory is likely to be the next array's.
    return zeros(shape, like), empty(shape, np.int16)


@pytest.mark.parametrize("shape", [0, 5, np.int32(3), (3, 0), (np.uint8(2), 7), (2, 3, 5)])
@pytest.mark.parametrize("dtype", [bool, np.float64])
def test_they_are_laid_out_as_numpys_are(shape, dtype):
    cleared, other = make(shape, np.empty(0, dtype))
    for made, twin in (cleared, np.zeros(shape, dtype)), (other, np.empty(shape, np.int16)):
        assert (made.shape, made.dtype) == (twin.shape, twin.dtype) and made.flags.carray
        assert made.strides == twin.strides or not made.size
    assert_array_equal(cleared, np.zeros(shape, dtype))


@pytest.mark.parametrize("shape", [(-1, 1), (-2, -2), (0, -1), (2**61, 1), (2**32, 2**32), (2**50, 1)])
def test_an_impossible_shape_raises(shape):
    with pytest.raises(MemoryError):
        make(shape, np.empty(0))
