"""A volume larger than the workers' memory, from zarr to zarr labels on a local cluster.

``python -m benchmarks.volume [FOLDER]`` needs twice the volume's size of free space there.
"""

import statistics
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import zarr
from skimage import data

import segmeans as sm

from .cluster import main, seconds, two_workers, worker_peak

CHUNK = (32, 1024, 1024)
K = 4


def _slab(block_id: Any = None) -> np.ndarray:
    """A chunk of shifted photographs with sensor noise."""
    plane = np.tile(data.camera(), (2, 2)) // 8 * 7
    noise = np.random.default_rng(block_id).integers(0, 16, CHUNK, np.uint8)
    return noise + np.stack([np.roll(plane, 7 * z + block_id[0], axis=1) for z in range(CHUNK[0])])


def _store(array: Any, path: Path) -> None:
    """Write uncompressed. That makes reading and writing cheapest, so that our own time shows most."""
    options: dict[str, Any] = {"chunks": CHUNK, "compressors": None, "config": {"write_empty_chunks": True}}
    da.store(
        array, zarr.create_array(path, shape=array.shape, dtype="u1", overwrite=True, **options), lock=False
    )


def _touch(block: np.ndarray) -> np.ndarray:
    return block[:1, :1, :1].copy()


def measure(folder: Path, gigabytes: float, repeats: int = 3) -> dict[str, float]:
    """Median seconds for segmenting and for reading twice and writing once, and the workers' peak memory."""
    depth = -(-int(gigabytes * 2**30) // (4 * int(np.prod(CHUNK))))
    chunks = ((CHUNK[0],) * depth, (CHUNK[1],) * 2, (CHUNK[2],) * 2)
    with two_workers(folder) as client:
        _store(da.map_blocks(_slab, chunks=chunks, meta=np.empty((0, 0, 0), "u1")), folder / "volume")
        volume = da.from_zarr(folder / "volume")
        sm.segment(volume[: 2 * CHUNK[0]], K, channel_axis=None).counts.compute()  # Loads the kernels.

        def floor() -> None:
            volume.map_blocks(_touch, chunks=(1, 1, 1)).compute()
            _store(volume, folder / "labels")

        def segment() -> None:
            _store(sm.segment(volume, K, channel_axis=None).labels, folder / "labels")

        floor()
        times = [(seconds(floor), seconds(segment)) for _ in range(repeats)]
        peak = worker_peak(client)
        corner = tuple(slice(-size, None) for size in CHUNK)
        expected = sm.fit(volume, K, channel_axis=None).segment(volume[corner].compute()).labels
        np.testing.assert_array_equal(zarr.open_array(folder / "labels")[corner], expected)
    plain, ours = map(statistics.median, zip(*times, strict=True))
    return {
        "GiB": volume.nbytes / 2**30,
        "segment, s": ours,
        "read twice and write, s": plain,
        "ratio": ours / plain,
        "worker peak, MB": peak / 1e6,
    }


if __name__ == "__main__":
    main(__doc__, lambda folder, gigabytes: measure(folder, gigabytes).items())
