import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmeans._kernels.summaries import histogram
from segmeans._pixels import EVERY_PIXEL, read_only
from tests.kernels.blocks import block, rngs
from tests.reference.summaries import histogram as twin


def listed(kernel, size, *arguments):
    levels, counts = np.empty(size), np.empty(size, np.int64)
    found = kernel(*arguments, levels, counts)
    return levels[:found].tolist(), counts[:found].tolist()


@given(rngs, st.booleans())
def test_count_bytes(rng, large):
    table = histogram.new_pair_table()
    for _ in range(2):  # The second call finds the table used.
        size = int(rng.choice([2**15, 2**18])) + int(rng.integers(300)) if large else None
        values, keep = block(rng, "u1", size=size)
        assert listed(histogram.count_bytes, 256, values, keep, table) == twin.histogram(values, keep)


@pytest.mark.parametrize("pattern", [[7, 200], [200, 7, 7, 7], [0] * 63 + [255]])
@pytest.mark.parametrize("size", [511 * 256, 512 * 256, 1 << 20])
def test_one_pair_may_outnumber_its_counter(pattern, size):
    values = read_only(np.resize(np.uint8(pattern), (size, 1)))
    table, expected = histogram.new_pair_table(), twin.histogram(values, EVERY_PIXEL)
    for _ in range(3):
        assert listed(histogram.count_bytes, 256, values, EVERY_PIXEL, table) == expected


@pytest.mark.parametrize(("dtype", "lowest"), [("u2", 0), ("i2", -32768)])
@given(rngs, st.sampled_from([1, 10**6]))
def test_count_words(dtype, lowest, rng, pixels):
    values, keep = block(rng, dtype)
    tables = histogram.new_word_tables(pixels)
    histogram.count_words(values.view("u2"), keep, tables)
    counts, low = histogram.fold_words(tables, lowest)
    assert listed(histogram.occupied, counts.size, counts, low) == twin.histogram(values, keep)
