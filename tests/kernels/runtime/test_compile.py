import numba

from segmeans._kernels.runtime.compile import helper


def test_a_helper_is_compiled_once_for_any_constants():
    @helper
    def pick(flag, a, b):
        return a if flag else b

    assert numba.njit(lambda x: pick(True, 1, x) + pick(False, x, 20))(5) == 21
    assert len(pick.signatures) == 1
