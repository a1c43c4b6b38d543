from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from segmeans._kernels.objects.runs import connect, find_runs, overlaps, paint_runs
from segmeans._kernels.objects.union_find import number_sets, unite
from segmeans._objects.runs import Runs
from segmeans._pixels import read_only
from tests.objects.masks import MASKS
from tests.reference.objects import runs as twin
from tests.reference.objects import union_find as union_find_twin


@given(st.integers(0, 999), st.integers(1, 40), st.integers(0, 40))
def test_unite(seed, count, joins):
    pairs = np.random.default_rng(seed).integers(0, count, (joins, 2))
    assert_array_equal(unite(pairs, count), union_find_twin.unite(pairs, count))


@given(MASKS, st.booleans(), st.sampled_from(["u1", "u2"]))
def test_find_runs(mask, binary, dtype):
    rows = mask.reshape(-1, mask.shape[-1]).astype(dtype)
    runs = Runs(rows.shape, *find_runs(read_only(rows.ravel()), rows.shape[1], binary, True))
    assert list(zip(runs.rows, *runs[2:], strict=True)) == twin.find_runs(rows != 0 if binary else rows)
    firsts, *rest = find_runs(read_only(rows.ravel()), rows.shape[1], binary, False)
    assert firsts.tolist() == runs.firsts.tolist() and [each.size for each in rest] == [0, 0, 0]


@given(MASKS, st.integers(1, 3), st.sampled_from([1, 4, 99]), st.booleans())
def test_connect_paint_and_overlaps_in_bands(mask, connectivity, step, same):
    mask = np.ascontiguousarray(mask.reshape(-1, *mask.shape[-2:])[..., :40])
    height, width = mask.shape[1:]
    firsts, starts, stops, values = find_runs(read_only(mask.ravel()), width, False, True)
    bands = [(top, min(top + step, firsts.size - 1)) for top in range(0, firsts.size - 1, step)]
    names, expected = np.empty(starts.size, np.int32), twin.label(mask, connectivity)
    for seam, order in (False, bands[::-1]), (True, bands):
        for band in order:
            connect((firsts, starts, stops, values), height, connectivity, *band, seam, names)
    assert number_sets(names) == expected.max()

    pieces, out = (firsts, starts, stops, names, height), np.full(mask.size + 20, -9, np.int32)
    for top, bottom in reversed(bands):  # So that writing past a band's end would show.
        paint_runs(pieces, top, bottom, width, 0, out[top * width : bottom * width])
    assert_array_equal(out, [*expected.ravel(), *[-9] * 20])

    shifts, found = np.array([[0, 0, 1], [0, 1, -1], [0, 1, 0], [1, 0, 0]]), Counter()
    for band in bands:
        for name, other, length in overlaps(pieces, shifts, same, *band):
            found[name, other] += length
    assert found == twin.overlaps(expected, shifts.tolist(), same)
