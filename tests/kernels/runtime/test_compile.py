import signal

import numba
import numpy as np
import pytest

from segmeans._kernels.objects.runs import invert_runs
from segmeans._kernels.runtime.compile import helper


def test_a_helper_is_compiled_once_for_any_constants():
    @helper
    def pick(flag, a, b):
        return a if flag else b

    assert numba.njit(lambda x: pick(True, 1, x) + pick(False, x, 20))(5) == 21
    assert len(pick.signatures) == 1


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer that sends a signal")
@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit])
def test_a_signal_raises_its_own_error_in_a_kernel_that_returns_several_arrays(error):
    def stop(*_):
        raise error

    firsts, none = np.zeros(200_000, np.int32), np.zeros(0, np.int32)
    invert_runs(firsts, none, none, 9)
    before = signal.signal(signal.SIGVTALRM, stop)
    try:
        for _ in range(5):
            with pytest.raises(error):
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.002)
                while True:
                    invert_runs(firsts, none, none, 9)
    finally:
        signal.signal(signal.SIGVTALRM, before)
