"""The sample of a lazy image. It has the very pixels that the image's has in memory."""

import math

import numpy as np

from ..._dask import Blocks, PerBlock, Place, Tiling
from ..._dask.blocks import with_pixels
from ..._kernels.pixels.sampling import spread_ranks
from ..._pixels import Pixels
from ..strips import SAMPLE, sorted_values


def lazy_sample(blocks: Blocks, tiling: Tiling, origin: int) -> np.ndarray:
    """`sorted_sample`. The pixels are chosen as if none were left out, and chosen again if some are."""
    counts = np.tile(tiling.chunks[-1], (*tiling.shape[:-1], 1))  # Pixels kept in each row of each block.

    def take() -> list[tuple[np.ndarray, np.ndarray | None]]:
        chosen = PerBlock(_choose(counts, tiling))
        return tiling.gather(with_pixels(_take), *blocks.reading(tiling), origin, chosen)

    taken = take()
    if any(kept is not None for _, kept in taken):
        for number, (place, (_, kept)) in enumerate(zip(tiling.places(), taken, strict=True)):
            if kept is not None:
                counts[place.box[0], place.box[1], number % tiling.counts[-1]] = kept
        taken = take()
    return sorted_values(np.concatenate([values for values, _ in taken]))


def _choose(counts: np.ndarray, tiling: Tiling) -> list[np.ndarray]:
    """For each block, rows of (plane, row, how many kept pixels come before in that row of the block)."""
    ends = counts.cumsum()
    kept = int(ends[-1])
    ranks = spread_ranks(min(SAMPLE, kept), kept) if kept else np.zeros(0, np.int64)
    found = ends.searchsorted(ranks, "right")
    *places, columns = np.unravel_index(found, counts.shape)
    edges = [np.cumsum((0, *sizes)) for sizes in tiling.chunks[:-1]]
    index = [each.searchsorted(at, "right") - 1 for each, at in zip(edges, places, strict=True)]
    within = [at - each[block] for at, each, block in zip(places, edges, index, strict=True)]
    chosen = np.stack([*within, ranks - ends[found] + counts.flat[found]], axis=1)
    numbers = np.ravel_multi_index((*index, columns), tiling.counts)
    return [chosen[numbers == number] for number in range(math.prod(tiling.counts))]


def _take(
    place: Place, pixels: Pixels, origin: int, chosen: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """The values of the chosen pixels and, if the block leaves any out, how many it keeps in each row."""
    kept = pixels.where_kept()
    if kept is not None:
        columns = [np.append(np.flatnonzero(kept[z, y]), 0).take(rank, mode="clip") for z, y, rank in chosen]
        chosen = np.column_stack([chosen[:, :2], np.array(columns, np.int64)])
    values = pixels.shifted(origin).take(np.ravel_multi_index(tuple(chosen.T), pixels.shape))
    return values[:, : pixels.depth], None if kept is None else kept.sum(axis=-1)
