"""The usual route: every block is labelled alone, and fragments are joined by their rims."""

import functools
from typing import Any, NamedTuple

import numpy as np

from ..._dask import PerBlock, Place
from ..pieces import find_pieces
from .columns import FIRST, Columns, measure_pieces
from .contacts import LeftOut, all_contacts, find_left_out
from .fragments import Fragments, add_fragments, measure_fragments
from .inputs import block_pixels, masked_entries, own_runs
from .job import Found, Job, Settings, paint_ids
from .seams import all_rims, join_fragments, on_seams, with_any


class _Block(NamedTuple):
    """What one block has found."""

    is_whole: np.ndarray  # Which of its pieces are whole objects that are large enough.
    is_fragment: np.ndarray
    whole: Columns
    fragments: Fragments
    left_out: LeftOut | None


def join_by_rims(job: Job) -> Found:
    blocks: list[_Block] = job.tiling.gather(_measure_block, job.settings, job.mask, job.image)
    fragments = [block.fragments for block in blocks]
    rims = all_rims([some.rim for some in fragments])
    owners = join_fragments(rims, job.settings.options.connectivity)
    joined = add_fragments(fragments, rims, owners, job.settings.steps)

    rows = _rows_of_pieces(blocks, owners, len(joined[FIRST]))
    contacts = all_contacts([block.left_out for block in blocks], rows, rims.named(owners[rims.names]))
    return Found([joined, *(block.whole for block in blocks)], contacts, functools.partial(_paint, job, rows))


def _rows_of_pieces(blocks: list[_Block], owners: np.ndarray, joined: int) -> list[np.ndarray]:
    """The row of each piece of each block, or -1 for a small one. The `joined` objects come first."""
    rows, next_whole, next_fragment = [], joined, 0
    for block in blocks:
        whole, cut = int(block.is_whole.sum()), int(block.is_fragment.sum())
        own_rows = np.full(block.is_whole.size, -1)
        own_rows[block.is_whole] = np.arange(next_whole, next_whole + whole)
        own_rows[block.is_fragment] = owners[next_fragment : next_fragment + cut]
        rows.append(own_rows)
        next_whole += whole
        next_fragment += cut
    return rows


def _paint(job: Job, rows: list[np.ndarray], ids: np.ndarray) -> Any:
    own_ids = PerBlock([ids[each] for each in rows])
    return job.tiling.map(_paint_block, np.int32, job.settings, job.mask, own_ids)


def _measure_block(place: Place, settings: Settings, mask: np.ndarray, image: Any) -> _Block:
    options, shape = settings.options, settings.shape
    pieces = find_pieces(own_runs(mask, place, settings), options.connectivity)
    is_fragment = with_any(pieces, on_seams(pieces.runs, place.box, shape))
    is_whole = ~is_fragment & (pieces.sizes() >= options.min_area)
    masked = masked_entries(mask, place.inside)
    pixels = block_pixels(image, settings.layout, masked)
    return _Block(
        is_whole,
        is_fragment,
        measure_pieces(pieces.only(is_whole), place.box, shape, settings.steps, pixels),
        measure_fragments(pieces.only(is_fragment), place.box, shape, options.connectivity, pixels),
        None if masked is None else find_left_out(pieces, masked, place.box, shape),
    )


def _paint_block(place: Place, settings: Settings, mask: np.ndarray, ids: np.ndarray) -> np.ndarray:
    pieces = find_pieces(own_runs(mask, place, settings), settings.options.connectivity)
    return paint_ids(pieces, ids)
