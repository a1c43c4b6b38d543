import pickle
import statistics
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

from segmeans import AssociativeMemory


def plain_memory(patterns, classes, operator, queries):
    """Eqs. 3-7, a number at a time."""
    names = sorted(set(classes))
    average = statistics.mean if operator == "prom" else statistics.median
    groups = ([x for x, of in zip(patterns, classes, strict=True) if of == name] for name in names)
    memory = [[average(column) for column in zip(*group, strict=True)] for group in groups]

    def distance(row, x):
        if operator == "prom":
            return max(abs(m - value) for m, value in zip(row, x, strict=True))
        return abs(statistics.median(row) - statistics.median(x))

    return memory, [min(zip(memory, names, strict=True), key=lambda r: distance(r[0], x))[1] for x in queries]


@given(st.integers(0, 999), st.integers(1, 30), st.integers(1, 6), st.sampled_from(["prom", "med"]))
def test_follows_the_equations(seed, count, components, operator):
    random = np.random.default_rng(seed)
    patterns, queries = random.integers(6, size=(2, count, components), dtype="u1") * 51
    classes = random.integers(-2, 3, count)
    matrix, expected = plain_memory(patterns.tolist(), classes.tolist(), operator, queries.tolist())
    memory = AssociativeMemory.train(patterns, classes, operator)
    assert_allclose(memory.matrix, matrix)
    assert memory.classify(queries).tolist() == expected


@pytest.mark.parametrize("load", [load_iris, load_digits])
@pytest.mark.filterwarnings("ignore:self.within_class_std_dev_")
def test_prom_is_the_nearest_mean_by_the_largest_difference(load):
    patterns, classes = load(return_X_y=True)
    means = NearestCentroid().fit(patterns[::2], classes[::2])
    memory = AssociativeMemory.train(patterns[::2], classes[::2])
    assert_allclose(memory.matrix, means.centroids_)
    peer = KNeighborsClassifier(1, metric="chebyshev").fit(means.centroids_, means.classes_)
    queries = patterns[1::2] + np.random.default_rng(0).normal(0, 1e-6, patterns[1::2].shape)  # No ties.
    assert_array_equal(memory.classify(queries), peer.predict(queries))


@pytest.mark.parametrize("classes", [["b", "a"], [True, False], [2.5, -1], [None, "x"], [1, "1"], [2**70, 0]])
def test_classes_come_back_as_given(classes):
    memory = pickle.loads(pickle.dumps(AssociativeMemory.train([[0, 0], [9, 9]], classes)))
    assert memory.classify([[1, 1], [8, 8]]).tolist() == classes
    assert memory.classify([8, 8]) == classes[1]


def test_a_vector_is_many_patterns_of_one_component():
    assert AssociativeMemory.train([0, 2, 9], [0, 0, 1]).classify([5, 6, 1]).tolist() == [0, 1, 0]


@pytest.mark.parametrize("operator", ["prom", "med"])
def test_memory_is_bounded(operator):
    patterns = np.random.default_rng(0).integers(256, size=(60_000, 64), dtype="u1")
    tracemalloc.start()
    try:
        few = AssociativeMemory.train(patterns, np.zeros(len(patterns)), operator)
        many = AssociativeMemory.train(patterns[:100], np.arange(100), operator)
        found = many.classify(patterns)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < patterns.size * 8 / 3
    assert_allclose(few.matrix[0], (np.mean if operator == "prom" else np.median)(patterns, axis=0))
    assert_array_equal(found[-50:], many.classify(patterns[-50:]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0], [1]], [0]), "classes has shape"),
        (([[0], [np.nan]], [0, 1]), "patterns holds NaN"),
        (([[0], [1]], [0, np.nan]), "classes has masked or NaN"),
        (([[0], [1]], [0, 1], "mean"), "operator is 'mean'"),
        (([], []), "patterns has shape"),
    ],
)
def test_bad_training_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        AssociativeMemory.train(*arguments)


@pytest.mark.parametrize("patterns", [[1, 2, 3], [[1], [2]], [[1, 2, 3]]])
def test_other_numbers_of_components_are_refused(patterns):
    with pytest.raises(ValueError, match=r"pass \(n, 2\)"):
        AssociativeMemory.train([[0, 1]], [0], "med").classify(patterns)
