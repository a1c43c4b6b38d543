"""For the tests of Dask arrays."""

import collections
import contextlib

import dask
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def counted(array):
    """The same Dask array, and how often each of its blocks has been computed."""
    reads = collections.Counter()

    def note(block, block_id=None):
        reads[block_id] += 1
        return block

    return array.map_blocks(note, meta=array._meta), reads


@contextlib.contextmanager
def cluster(folder, **options):
    options |= {"host": "127.0.0.1", "dashboard_address": None, "local_directory": folder}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}  # Or it takes port 8787 even so.
    with LocalCluster(threads_per_worker=1, **options) as workers, Client(workers) as client:
        yield client


def assert_same_tables(found, expected):
    """Perimeters and intensities are added up in another order. All else must be equal to the bit."""
    assert list(found) == list(expected)
    for name, column in expected.items():
        if name.startswith(("perimeter", "circularity", "intensity")):
            assert_allclose(found[name], column, 1e-9, 1e-9, err_msg=name, strict=True)
        else:
            assert_array_equal(found[name], column, err_msg=name, strict=True)
