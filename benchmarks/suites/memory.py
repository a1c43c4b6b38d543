"""Memory beyond the input and the labels. asv's own `peakmem_` would mostly weigh the interpreter."""

from benchmarks.measure import threads, working_bytes
from benchmarks.workloads import FRAME_SIZES, METHODS, segmenting

from ._common import unit


class Working:
    """k=5, one thread."""

    param_names = ("size", "method", "dtype")
    params = (FRAME_SIZES, list(METHODS), ["uint8", "float32"])

    @unit("bytes")
    def track_peak(self, size: str, method: str, dtype: str) -> int:
        with threads(1):
            return working_bytes(segmenting(method, size, 5, dtype=dtype))
