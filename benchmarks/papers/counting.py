"""The EAM paper's Table 2: as printed, by its equations, and by running plain algorithms on counting numbers.

>>> image = np.array([[0, 10], [200, 210]], np.uint8)
>>> cost = count("prom", image)
>>> cost.labels.tolist(), cost.counts["absolutes"], PRINTED["prom"]["absolutes"]
([[0, 0], [1, 1]], 8, 524288)

The paper's setting is 512×512 pixels with all 256 levels and k = 2, such as `skimage.data.camera()`.
Loop counters, and the addresses that follow from them, are not counted.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import segmeans as sm

from .tally import OPERATIONS, Number, Tally

LEVELS = 256
COLUMNS = (*OPERATIONS, "memory")  # Memory is in bytes.


def _row(*values: int) -> dict[str, int]:
    return dict(zip((name for name in COLUMNS if name != "lookups"), values, strict=True))


# The paper does not count lookups.
PRINTED = {
    "kmeans": _row(3_407_872, 2_097_154, 2, 2_883_584, 2_621_440, 4, 524_802),
    "prom": _row(524_544, 786_818, 0, 524_288, 0, 3, 262_660),
    "med": _row(524_544, 787_204, 0, 524_288, 2, 1, 262_788),
}
PRINTED_SECONDS = {"kmeans": 3.03, "prom": 0.619, "med": 0.621}
PRINTED_ITERATIONS = 5


def equations(
    pixels: int = 512 * 512, k: int = 2, present: int = LEVELS, iterations: int = PRINTED_ITERATIONS
) -> dict[str, dict[str, int]]:
    """What eqs. 18–23, 27 and 28 give, in the form of `PRINTED`. `present` is the paper's e, and k its μ."""
    distances = pixels * k
    additions, memory = pixels + k + LEVELS + present + distances, pixels + 2 * LEVELS + 2 * k
    return {
        "kmeans": _row(
            3 * pixels + iterations * distances,
            5 * pixels + k + iterations * (distances + pixels),
            k,
            pixels + iterations * distances,
            iterations * distances,
            k + iterations * k,
            2 * pixels + 2 * LEVELS + k,
        ),
        "prom": _row(LEVELS + distances, additions, 0, distances, 0, 1 + k, memory),
        "med": _row(LEVELS + distances, additions + k, 0, distances, k, 1, memory + present // k),
    }


class Cost(NamedTuple):
    """A count for each of `COLUMNS`, the labels found, and the passes that it took to find them."""

    counts: dict[str, int]
    labels: np.ndarray
    iterations: int


def count(algorithm: str, image: np.ndarray, k: int = 2) -> Cost:
    """Run "kmeans", "prom", "med" or "table" on a grey uint8 image. Takes seconds at 512×512."""
    if image.dtype != np.uint8:
        raise TypeError(f"image has dtype {image.dtype}; pass uint8")
    tally = Tally()
    labels, iterations = ALGORITHMS[algorithm](tally, tally.array(image, np.uint8), k)
    return Cost(
        {**tally.operations, "memory": tally.memory}, np.reshape(labels, image.shape).astype("u1"), iterations
    )


def compiled_labels(algorithm: str, image: np.ndarray, k: int = 2) -> np.ndarray:
    """The labels that the package's kernels give for the same algorithm."""
    if algorithm != "kmeans":
        return sm.segment(image, k, method="eam-med" if algorithm == "med" else "eam").labels
    start = even_start(float(image.min()), float(image.max()), k)
    return sm.kmeans(image.ravel(), k, init=start, tol=0).labels.reshape(image.shape)


def even_start(low: Any, high: Any, k: int) -> list[Any]:
    """k centres spread evenly between two levels. The paper does not say how its k-means starts."""
    step = (high - low) / (k + 1)
    return [low + step * (at + 1) for at in range(k)]


def _nearest(value: Number, centers: list[Number]) -> int:
    """Eqs. 15–17."""
    distances = [abs(center - value) for center in centers]
    return min(range(len(centers)), key=distances.__getitem__)


def _kmeans(tally: Tally, pixels: list[Number], k: int) -> tuple[list[Any], int]:
    """Lloyd's algorithm on every pixel, until no centre moves. An empty class keeps its centre."""
    labels: list[Any] = tally.array(np.zeros(len(pixels)), np.uint8)
    centers, sums, sizes = (tally.array(np.zeros(k), dtype) for dtype in ("f8", "u8", "u4"))
    centers[:] = even_start(min(pixels), max(pixels), k)
    iterations = 0
    while True:
        iterations += 1
        sums[:] = sizes[:] = [tally.number(0)] * k
        for at, pixel in enumerate(pixels):
            labels[at] = label = _nearest(pixel, centers)
            sums[label] += pixel
            sizes[label] += 1
        means = [sums[at] / sizes[at] if sizes[at] else centers[at] for at in range(k)]
        if means == centers:
            return labels, iterations
        centers[:] = means


def _train(tally: Tally, histogram: list[Number], k: int, median: bool) -> list[Number]:
    """Eqs. 9–14: the memory, from the levels whose bins are not zero."""
    levels, present = tally.array(np.zeros(LEVELS), np.uint8), tally.number(0)
    for level in range(LEVELS):
        if histogram[level]:
            levels[present.value] = tally.number(level)
            present += 1
    k = min(k, present.value)
    limits, memory = tally.array(np.zeros(k + 1), np.uint16), tally.array(np.zeros(k), np.float64)
    limits[1:] = [*(present * at // k for at in range(1, k)), present]
    for at in range(k):
        start, stop = limits[at], limits[at + 1]
        if median:
            ends = start + stop
            memory[at] = (levels[(ends - 1) >> 1] + levels[ends >> 1]) / 2
        else:
            memory[at] = sum(levels[start.value : stop.value], tally.number(0)) / (stop - start)
    return memory


def _eam(tally: Tally, pixels: list[Any], k: int, median: bool) -> tuple[list[Any], int]:
    """The paper's three phases. As in the paper, the labels overwrite the image."""
    histogram = tally.array(np.zeros(LEVELS), np.uint32)
    for pixel in pixels:
        level = int(pixel)
        histogram[level] += 1
    memory = _train(tally, histogram, k, median)
    for at, pixel in enumerate(pixels):
        pixels[at] = _nearest(pixel, memory)
    return pixels, 1


def _table(tally: Tally, pixels: list[Number], k: int) -> tuple[list[Any], int]:
    """The package's prom: mark the levels present, classify each level once, and look the pixels up."""
    present, one = tally.array(np.zeros(LEVELS), np.uint8), tally.number(1)
    for pixel in pixels:
        present[pixel] = one
    memory = _train(tally, present, k, median=False)
    table = [_nearest(level, memory) for level in tally.array(range(LEVELS), np.uint8)]
    labels: list[Any] = tally.array(np.zeros(len(pixels)), np.uint8)
    for at, pixel in enumerate(pixels):
        labels[at] = table[pixel]
    return labels, 1


ALGORITHMS: dict[str, Callable[[Tally, list[Number], int], tuple[list[Any], int]]] = {
    "kmeans": _kmeans,
    "prom": partial(_eam, median=False),
    "med": partial(_eam, median=True),
    "table": _table,
}
