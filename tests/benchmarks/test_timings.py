"""pytest-benchmark cases. `make microbench` times them; elsewhere each runs once, for its assertions."""

import numpy as np
import pytest

import segmeans as sm
from benchmarks.measure import threads
from benchmarks.peers import PEERS
from benchmarks.workloads import METHODS, colour, grey, panning, segmenting


@pytest.fixture(autouse=True)
def one_thread():
    with threads(1):
        yield


def warm(benchmark, group, call, *arguments):
    benchmark.group = group
    if benchmark.enabled:
        call(*arguments)
    return benchmark(call, *arguments)


@pytest.mark.parametrize("size", ["512×512", "1080p"])
@pytest.mark.parametrize("k", [2, 5])
@pytest.mark.parametrize("method", METHODS)
def test_segment(benchmark, method, k, size):
    image = METHODS[method](size)
    result = warm(benchmark, f"{METHODS[method].__name__}, {size}, k={k}", segmenting(method, size, k))
    assert result.k == k
    assert result.counts.sum() == image.shape[0] * image.shape[1]


@pytest.mark.parametrize(
    ("peer", "k"), [("OpenCV Otsu", 2), ("scikit-image Otsu", 2), ("best composition", 5), ("faiss", 5)]
)
def test_peer(benchmark, peer, k):
    takes, call = PEERS[peer][:2]
    image = {"grey": grey, "colour": colour}[takes]("512×512")
    assert len(np.unique(warm(benchmark, f"{takes}, 512×512, k={k}", call, image, k))) == k


def test_video_frame(benchmark):
    first, second = panning("1080p", 2)
    segmenter = sm.Segmenter(5)
    before = segmenter(first)
    after = warm(benchmark, "colour, 1080p, k=5", segmenter, second)
    np.testing.assert_allclose(after.fractions, before.fractions, atol=0.02)
