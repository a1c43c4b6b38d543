import numpy as np
import pytest
import skimage.data
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_array_equal

from benchmarks.papers import counting
from benchmarks.papers.tally import OPERATIONS, Tally

PHOTOGRAPH = skimage.data.camera()[::16, ::16]


def test_numbers_count_each_operation_once():
    tally = Tally()
    a, b = tally.array([6, 2], np.uint16)
    assert abs(b - a).value == 4
    assert ((a + b) * 3 / b).value == 12
    assert "abc"[a // b >> 1] == "b"
    assert b < a and a != b and a
    assert tally.operations == dict(zip(OPERATIONS, (3, 2, 1, 1, 1, 2, 1), strict=True))
    assert tally.memory == 4
    with pytest.raises(TypeError):
        a**2


@given(arrays("u1", array_shapes(min_dims=2, max_dims=2, max_side=9)), st.integers(1, 9))
@pytest.mark.parametrize("algorithm", ["prom", "med", "table"])
def test_counted_eam_gives_the_kernels_labels(algorithm, image, k):
    assert_array_equal(
        counting.count(algorithm, image, k).labels, counting.compiled_labels(algorithm, image, k)
    )


@pytest.mark.parametrize("k", [2, 3, 5])
@pytest.mark.parametrize("algorithm", counting.ALGORITHMS)
def test_counted_versions_give_the_kernels_labels_on_a_photograph(algorithm, k):
    labels = counting.count(algorithm, PHOTOGRAPH, k).labels
    assert_array_equal(labels, counting.compiled_labels(algorithm, PHOTOGRAPH, k))
    assert len(np.unique(labels)) == k


def test_the_cost_of_one_more_pixel():
    """The figures that the page gives in words, at k = 2."""
    for algorithm in counting.ALGORITHMS:
        once, twice = (counting.count(algorithm, np.tile(PHOTOGRAPH, times)) for times in (1, 2))
        found = [(twice.counts[name] - once.counts[name]) / PHOTOGRAPH.size for name in counting.COLUMNS]
        passes = once.iterations
        assert found == {
            "kmeans": [2 + passes, 4 * passes, 0, 2 * passes, 0, 0, 0, 2],
            "table": [0, 0, 0, 0, 0, 0, 2, 2],
        }.get(algorithm, [1, 3, 0, 2, 0, 0, 1, 1])


def test_the_printed_table_differs_from_the_equations_only_as_the_errata_say():
    expected = counting.equations()
    for name in ("additions", "divisions"):
        expected["kmeans"][name] = counting.equations(iterations=1)["kmeans"][name]
    expected["prom"]["additions"] += 256 // 2 - 256
    expected["med"]["additions"] += 256 * 2 - 256
    assert expected == counting.PRINTED
