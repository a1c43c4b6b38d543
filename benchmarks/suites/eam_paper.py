"""The EAM paper's Table 2: 512×512 with all 256 levels, k=2. "table" is our way to prom's labels."""

from functools import partial

from skimage import data

from benchmarks.measure import race, threads
from benchmarks.papers.counting import ALGORITHMS, COLUMNS, PRINTED_SECONDS, compiled_labels, count

from ._common import unit

Counts = dict[str, dict[str, int]]


class Counted:
    """Plain versions of the algorithms, run on numbers that count what is done to them."""

    param_names = ("algorithm", "operation")
    params = (sorted(ALGORITHMS, reverse=True), [name for name in COLUMNS if name != "memory"])

    def setup_cache(self) -> Counts:
        return {algorithm: count(algorithm, data.camera()).counts for algorithm in self.params[0]}

    @unit("operations")
    def track_operations(self, counts: Counts, algorithm: str, operation: str) -> int:
        return counts[algorithm][operation]

    @unit("bytes")
    def track_memory(self, counts: Counts, algorithm: str) -> int:
        return counts[algorithm]["memory"]

    track_memory.param_names, track_memory.params = param_names[:1], params[:1]


class Compiled:
    """Our kernels. The paper's 3.03, 0.619 and 0.621 s are from other hardware, of 2011 or before."""

    param_names = ("algorithm",)
    params = (["prom", "med", "kmeans"],)

    def setup(self, algorithm: str) -> None:
        call = partial(compiled_labels, algorithm, data.camera())
        with threads(1):
            call()
            (self.seconds,) = race(call, budget=0.3)

    @unit("seconds")
    def track_time(self, algorithm: str) -> float:
        return self.seconds

    @unit("our time / the paper's, on other hardware")
    def track_share_of_printed_time(self, algorithm: str) -> float:
        return self.seconds / PRINTED_SECONDS[algorithm]
