"""Times over a peer's or a copy's, taken in turns in one process, which cancels much of a machine's noise."""

from benchmarks.compare.duels import COPY, versus
from benchmarks.compare.rows import COST, Session
from benchmarks.measure import threads
from benchmarks.workloads import FRAME_SIZES, METHODS

from ._common import unit

# The peer, our method and k.
PAIRS = {
    f"{method} / {peer}, k={k}": (peer, method, k)
    for peer, method, k in [
        ("OpenCV Otsu", "eam", 2),
        ("OpenCV Otsu", "optimal", 2),
        ("scikit-image Otsu", "optimal", 2),
        ("scikit-image multi-Otsu", "optimal", 4),
        ("best composition", "optimal", 5),
        ("OpenCV k-means", "kmeans", 5),
        ("faiss", "kmeans", 5),
        ("Pillow octree", "kmeans", 16),
        ("Pillow octree", "kmeans", 256),
        ("library pipeline", "pillar", 5),
    ]
}


def _ratio(size: str, peer: str, method: str, k: int) -> float:
    """Less is better, which is what asv's search for regressions assumes."""
    with threads(1):
        return versus(Session(), METHODS[method](size), k, method, peer, (), unit=COST, budget=0.3).figure


class Peers:
    param_names = ("size", "pair")
    params = (FRAME_SIZES[:2], list(PAIRS))

    @unit("our time / theirs")
    def track_time(self, size: str, pair: str) -> float:
        return _ratio(size, *PAIRS[pair])


class Copy:
    """k=2 for grey, 5 for colour."""

    param_names = ("size", "method")
    params = (FRAME_SIZES, list(METHODS))

    @unit("copies of the image")
    def track_time(self, size: str, method: str) -> float:
        return _ratio(size, COPY, method, 5 if method in ("kmeans", "pillar") else 2)
