"""A mosaic of nuclei larger than the workers' memory, from zarr to zarr labels and a table.

``python -m benchmarks.mosaic [FOLDER]`` needs twice the mosaic's size of free space there.
"""

import functools
import math
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
import psutil
import zarr
from distributed import Client
from scipy import ndimage

import segmeans as sm

from .cluster import main, seconds, two_workers, worker_peak

CHUNK = 4096
TILE = 1000  # No chunk ends where a tile does, so seams cut through nuclei.
CELL = 50  # A tile has one nucleus in each square of this side.
NUCLEI = (TILE // CELL) ** 2
IN_MEMORY = 8  # Tiles along each side of the image that is timed in memory, and of the mask that is labelled.
MIN_AREA = 15
# By default, Dask has glibc hand back every freed array over 128 KB. docs/dask.md recommends this instead.
ALLOCATOR = {
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**22,
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**25,
}

Figures = Iterator[tuple[str, float]]


@functools.cache
def tile() -> np.ndarray:
    """Blurred ellipses of many sizes and brightnesses, with a camera's noise."""
    rng, light = np.random.default_rng(0), np.zeros((TILE, TILE))
    y, x = np.indices((CELL, CELL)) - CELL / 2
    for top, left in np.ndindex(TILE // CELL, TILE // CELL):
        (down, across), turn = rng.uniform(-8, 8, 2), rng.uniform(0, np.pi)
        place = ((y - down) + 1j * (x - across)) * np.exp(1j * turn)
        inside = np.hypot(place.real / rng.uniform(8, 13), place.imag / rng.uniform(6, 9)) < 1
        light[top * CELL :, left * CELL :][:CELL, :CELL] = inside * rng.uniform(800, 2500)
    return rng.poisson(300 + ndimage.gaussian_filter(light, 1.2)).astype(np.uint16)


def _chunk(block_info: Any = None) -> np.ndarray:
    rows, columns = (np.arange(*span) % TILE for span in block_info[None]["array-location"])
    return tile()[rows][:, columns]


def write_mosaic(path: Path, tiles: int) -> Any:
    """An uncompressed store with so many tiles along each side, as a Dask array."""
    shape = (tiles * TILE,) * 2
    chunks = da.core.normalize_chunks(CHUNK, shape)
    store = zarr.create_array(path, shape=shape, dtype="u2", chunks=(CHUNK, CHUNK), compressors=None)
    da.store(da.map_blocks(_chunk, chunks=chunks, meta=np.empty((0, 0), "u2")), store, lock=False)
    return da.from_zarr(path)


def analyse(image: Any, labels_path: Path | None = None) -> dict[str, np.ndarray]:
    """The table. The labels are made too, and are stored if there is a path for them."""
    found = sm.objects(sm.foreground(image), image, min_area=MIN_AREA)
    labels = found.labels
    if labels_path is not None:
        _store(labels, labels_path)
    return found.table()


def _store(labels: Any, path: Path) -> None:
    options: dict[str, Any] = {"chunks": (CHUNK, CHUNK), "compressors": zarr.codecs.BloscCodec(cname="lz4")}
    store = zarr.create_array(path, shape=labels.shape, dtype="i4", overwrite=True, **options)
    da.store(labels, store, lock=False)


class Cost(NamedTuple):
    wall: float
    cpu: float  # Of this process and its workers. A busy machine changes it less.


def _cost(job: Callable[[], object], repeats: int = 1) -> Cost:
    """The least of some runs."""

    def cpu() -> float:
        own = psutil.Process()
        return sum(sum(each.cpu_times()[:2]) for each in (own, *own.children(recursive=True)))

    def once() -> Cost:
        start = cpu()
        return Cost(seconds(job), cpu() - start)

    return min(once() for _ in range(repeats))


def _ratios(name: str, cost: Cost, other: Cost, factor: float = 1) -> Figures:
    yield name, cost.wall / other.wall * factor
    yield f"{name}, CPU time", cost.cpu / other.cpu * factor


def whole_job(client: Client, folder: Path, mosaic: Any) -> Figures:
    """Against the same calls in memory, and against a tenth of the blocks."""
    part, labels, tables = np.tile(tile(), (IN_MEMORY, IN_MEMORY)), folder / "labels", []
    analyse(mosaic[: 2 * CHUNK, : CHUNK + 2 * TILE], labels)  # Loads the kernels.
    workers = set(client.run(os.getpid).values())
    threads = sm.set_threads(len(workers))  # As many cores as the cluster has.
    in_memory = _cost(lambda: analyse(part), 3)
    sm.set_threads(threads)
    whole = _cost(lambda: tables.append(analyse(mosaic, labels)))
    table, expected = tables[0], NUCLEI * mosaic.size // TILE**2
    _check_labels(zarr.open_array(labels), table)
    yield from {"GiB": mosaic.nbytes / 2**30, "blocks": mosaic.npartitions, "seconds": whole.wall}.items()
    yield from {"nuclei found": table["label"].size, "nuclei in its tiles": expected}.items()
    yield "worker peak, MB", worker_peak(client) / 1e6
    yield "workers restarted", len(workers - set(client.run(os.getpid).values()))
    yield "ns a pixel in memory", in_memory.wall / part.size * 1e9
    yield from _ratios("time a pixel over that in memory", whole, in_memory, part.size / mosaic.size)
    side = max(round(mosaic.numblocks[0] / math.sqrt(10)), 1) * CHUNK
    tenth = mosaic[:side, :side]
    few = _cost(lambda: analyse(tenth, labels))
    yield from _ratios("ten times the blocks, whole job", whole, few, 10 * tenth.size / mosaic.size)


def _check_labels(labels: Any, table: dict[str, np.ndarray]) -> None:
    """The last chunk of the stored labels has each object's id at its centroid."""
    top, left = ((side - 1) // CHUNK * CHUNK for side in labels.shape)
    rows, columns = (np.rint(table[f"centroid-{axis}"]).astype(int) for axis in (0, 1))
    there = (rows >= top) & (columns >= left)
    found = labels[top:, left:][rows[there] - top, columns[there] - left]
    np.testing.assert_array_equal(found, table["label"][there])


def labelling(folder: Path) -> Figures:
    """A stored mask to its greatest label, against dask-image, and in ten times as many small blocks."""
    from dask_image import ndmeasure

    mask = np.tile(tile() > 600, (2 * IN_MEMORY, IN_MEMORY))
    stored = da.from_zarr(zarr.create_array(folder / "mask", data=mask, chunks=(CHUNK, CHUNK)))

    def ours(mask: Any) -> int:
        return sm.objects(mask).labels.max().compute()

    def theirs() -> int:
        return ndmeasure.label(stored, np.ones((3, 3)))[0].max().compute()

    np.testing.assert_equal(ours(stored), theirs())
    yield from _ratios(
        "labelling, times faster than dask-image", _cost(theirs), _cost(lambda: ours(stored), 3)
    )
    small = da.from_zarr(zarr.create_array(folder / "small", data=mask, chunks=(400, 400)))
    many, few = (_cost(functools.partial(ours, each), 2) for each in (small, small[: len(mask) // 10]))
    yield from _ratios("ten times the blocks, labelling", many, few)


def killed_worker(client: Client, folder: Path, mosaic: Any) -> Figures:
    """Kill a worker a quarter, a half and three quarters of the way. The table and labels must not change."""
    tables = []
    usual = seconds(lambda: tables.append(analyse(mosaic, folder / "labels")))
    killed, finished = [], threading.Event()

    def kill() -> None:
        while len(killed) < 3 and not finished.wait(usual / 4):
            killed.append(min(client.run(os.getpid, on_error="ignore").values()))
            psutil.Process(killed[-1]).kill()

    killer = threading.Thread(target=kill)
    killer.start()
    try:
        table = analyse(mosaic, folder / "again")
    finally:
        finished.set()
        killer.join()
    np.testing.assert_equal(table, tables[0])
    assert (da.from_zarr(folder / "labels") == da.from_zarr(folder / "again")).all().compute()
    yield "workers killed, with the same table and labels", len(killed)


def measure(folder: Path, gigabytes: float) -> Figures:
    tiles = math.ceil(math.sqrt(gigabytes * 2**30 / tile().nbytes))
    with dask.config.set(ALLOCATOR), two_workers(folder) as client:
        mosaic = write_mosaic(folder / "mosaic", tiles)
        yield from whole_job(client, folder, mosaic)
        yield from killed_worker(client, folder, mosaic[: 4 * CHUNK, : 4 * CHUNK])
    with dask.config.set(ALLOCATOR), two_workers(folder):
        yield from labelling(folder)


if __name__ == "__main__":
    main(__doc__, measure)
