import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_array_equal

from segmeans._kernels.runtime.arrays import empty, fill, flattened, zeros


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


@pytest.mark.parametrize(("dtype", "value"), [("u1", -1), ("i4", -1), ("f4", np.inf), ("f8", 0)])
def test_fill_reaches_every_item_and_no_other(dtype, value):
    array = np.ones((5, 7), dtype)
    expected = array.copy()
    expected[1:4] = np.array(value).astype(dtype)
    njit(lambda rows: fill(rows, value))(array[1:4])
    assert_array_equal(array, expected)


def test_a_flattened_array_is_a_view_that_keeps_its_memory_alive():
    @njit
    def run(shape):
        whole = zeros(shape, np.int32)
        view = flattened(whole)
        whole[1, 2] = 7
        return view

    views = [run((2, 3)) for _ in range(9)]
    assert all(view.tolist() == [0, 0, 0, 0, 0, 7] for view in views)
    assert len({view.ctypes.data for view in views}) == len(views)


@pytest.mark.parametrize("shape", [(-1, 1), (-2, -2), (0, -1), (2**61, 1), (2**32, 2**32), (2**50, 1)])
def test_an_impossible_shape_raises(shape):
    with pytest.raises(MemoryError):
        make(shape, np.empty(0))
