"""The route for `fill_holes` and `split`, which must see each object whole.

A *clump* is what those steps treat as one: a piece or, when holes are filled, all that hangs together, with
any *islands* in its holes. A block finishes the clumps that lie within it, and sends the runs of the others
to the client. That puts them together, has the workers finish them, and hands each block its part back.
"""

import functools
import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from ..._dask import PerBlock, Place, Tiling
from ..._dask.sums import one_each, task_memory
from ..holes import fill_holes
from ..measures import find_positions
from ..options import Options
from ..pieces import Pieces, find_pieces
from ..runs import Runs
from .columns import FIRST, Columns, measure_pieces
from .contacts import LeftOut, all_contacts, find_left_out
from .fragments import Fragments, add_fragments, measure_fragments
from .inputs import block_pixels, masked_entries, own_runs
from .job import Found, Job, Settings, paint_ids
from .scattered import Scattered, as_one_piece, first_pixels, in_whole, whole_box
from .seams import all_rims, on_seams, with_any

_BATCH = 1 << 17  # About so many runs of clumps are finished in one task.
_RUN_BYTES = 200  # What finishing takes for each run,
_CELL_BYTES = 8  # and splitting for each pixel of a clump's box.


class _Block(NamedTuple):
    """What one block has found."""

    whole: Columns
    sent: Scattered
    kept: np.ndarray  # The first pixel of each clump that it has finished.
    masked: bool  # Whether any of its pixels is left out.


def gather_clumps(job: Job) -> Found:
    blocks, islands, clumps = _measure_blocks(job)
    shares = _finished(clumps, job.settings.options).by_block(job.tiling)
    mask = job.mask if any(block.masked for block in blocks) else None  # Only what it leaves out is needed.
    arguments = job.settings, mask, PerBlock(islands), job.image, PerBlock(shares)
    fragments, left_out = map(list, zip(*job.tiling.gather(_measure_share, *arguments), strict=True))

    share_rows = [np.unique(share.names) for share in shares]
    owners = np.concatenate(share_rows)
    rims = all_rims([some.rim for some in fragments])
    parts = [add_fragments(fragments, rims, owners, job.settings.steps), *(block.whole for block in blocks)]
    row_ends = np.cumsum([len(part[FIRST]) for part in parts])
    own_rows = [np.arange(start, stop) for start, stop in itertools.pairwise(row_ends)]
    rows = [np.concatenate(both) for both in zip(own_rows, share_rows, strict=True)]
    contacts = all_contacts(left_out, rows, rims.named(owners[rims.names]))
    return Found(parts, contacts, functools.partial(_paint, job, islands, shares, rows))


def _measure_blocks(job: Job) -> tuple[list[_Block], list[np.ndarray], Pieces]:
    """What each block has found, the first pixels of each one's islands, and the clumps that they sent."""
    settings, tiling, options = job.settings, job.tiling, job.settings.options
    islands = [np.zeros(0, np.int64)] * math.prod(tiling.counts)
    blocks: list[_Block] = tiling.gather(_measure_block, settings, job.mask, PerBlock(islands), job.image)
    clumps, solids = _sent_clumps(blocks, options)
    if options.fill_holes and clumps.total:
        # A block cannot know that what it took for open ground is a hole in something that crosses a seam.
        kept = np.concatenate([block.kept for block in blocks])
        ends = np.cumsum([block.kept.size for block in blocks])[:-1]
        enclosed = np.split(solids.names_at(kept) >= 0, ends)
        islands = [block.kept[chosen] for block, chosen in zip(blocks, enclosed, strict=True)]
        if again := [number for number, firsts in enumerate(islands) if firsts.size]:
            arguments = settings, job.mask, PerBlock(islands), job.image
            redone = tiling.gather(_measure_block, *arguments, only=again)
            for number, block in zip(again, redone, strict=True):
                blocks[number] = block
            clumps, _ = _sent_clumps(blocks, options)
    return blocks, islands, clumps


def _paint(
    job: Job, islands: list[np.ndarray], shares: list[Scattered], rows: list[np.ndarray], ids: np.ndarray
) -> Any:
    """`rows` has the row of each of `_all_pieces` of each block."""
    arguments = PerBlock(islands), PerBlock(shares), PerBlock([ids[each] for each in rows])
    return job.tiling.map(_paint_block, np.int32, job.settings, job.mask, *arguments)


def _find_clumps(runs: Runs, options: Options) -> tuple[Pieces, Pieces]:
    """The clumps of these runs, and the same clumps with any holes that may be filled as part of them."""
    if not options.fill_holes:
        pieces = find_pieces(runs, options.connectivity)
        return pieces, pieces
    of_one_value = runs.inverted().inverted()
    solids = find_pieces(fill_holes(of_one_value), len(runs.shape))
    return Pieces(runs, solids.names_at(runs.flat_ranges()[0]), solids.total), solids


def _sort_out(
    place: Place, settings: Settings, mask: np.ndarray, islands: np.ndarray
) -> tuple[Pieces, Runs, np.ndarray]:
    """A block's own objects, the runs that it must send, and the first pixels of the clumps that it keeps."""
    clumps, _ = _find_clumps(own_runs(mask, place, settings), settings.options)
    firsts = in_whole(first_pixels(clumps), place.box, settings.shape)
    is_sent = with_any(clumps, on_seams(clumps.runs, place.box, settings.shape)) | np.isin(firsts, islands)
    return _finish(clumps.only(~is_sent).runs, settings.options), clumps.only(is_sent).runs, firsts[~is_sent]


def _finish(runs: Runs, options: Options) -> Pieces:
    return options.pieces(runs) if runs.starts.size else find_pieces(runs, 1)


def _measure_block(place: Place, settings: Settings, mask: Any, islands: np.ndarray, image: Any) -> _Block:
    pieces, sent, kept = _sort_out(place, settings, mask, islands)
    shape, masked = settings.shape, masked_entries(mask, place.inside)
    pixels = block_pixels(image, settings.layout, masked)
    whole = measure_pieces(pieces, place.box, shape, settings.steps, pixels)
    return _Block(whole, Scattered.of(as_one_piece(sent), place.box, shape), kept, masked is not None)


def _sent_clumps(blocks: list[_Block], options: Options) -> tuple[Pieces, Pieces]:
    """`_find_clumps` of all that the blocks have sent, none of which may be too large for a worker."""
    clumps, solids = _find_clumps(Scattered.joined(block.sent for block in blocks).placed().runs, options)
    _check_fit(clumps, options)
    return clumps, solids


def _check_fit(clumps: Pieces, options: Options) -> None:
    axes = len(clumps.runs.shape)
    boxes = find_positions(clumps).boxes_of(axes)
    needs = _RUN_BYTES * np.bincount(clumps.names, minlength=clumps.total)
    if options.split:
        needs = needs + _CELL_BYTES * np.prod(boxes[:, axes:] - boxes[:, :axes] + 2.0, axis=1)
    if needs.max(initial=0) > (memory := task_memory()):
        largest, step = needs.argmax(), "split" if options.split else "fill_holes"
        first = np.unravel_index(first_pixels(clumps)[largest], clumps.runs.shape)
        raise ValueError(
            f"{step} is True, but the object at {tuple(map(int, first))}, whose box is "
            f"{boxes[largest].tolist()}, would need {needs[largest] / 1e6:,.0f} MB, and a task may take "
            f"{memory / 1e6:,.0f} MB; pass a mask without it, or {step}=False, or use larger workers"
        )


def _finished(clumps: Pieces, options: Options) -> Scattered:
    """The objects that clumps of the whole image give."""
    shape = clumps.runs.shape
    runs = Scattered.of(clumps, whole_box(shape), shape)
    if not clumps.total:
        return runs
    _, batches = np.unique(np.bincount(clumps.names).cumsum() // _BATCH, return_inverse=True)
    count = int(batches[-1]) + 1
    in_a_row = Tiling(one_each((count,)), (0,))
    batched = PerBlock(runs.grouped(batches[runs.names], count))
    return all_rims(in_a_row.gather(_finish_batch, options, batched))


def _finish_batch(place: Place, options: Options, batch: Scattered) -> Scattered:
    frame = batch.frame()
    return Scattered.of(options.pieces(batch.placed(frame).runs), frame, batch.shape)


def _measure_share(
    place: Place, settings: Settings, mask: Any, islands: np.ndarray, image: Any, share: Scattered
) -> tuple[Fragments, LeftOut | None]:
    shape, masked = settings.shape, masked_entries(mask, place.inside)
    pixels = block_pixels(image, settings.layout, masked)
    parts = share.numbered_from(0).placed(place.box)
    fragments = measure_fragments(parts, place.box, shape, len(shape), pixels)
    if masked is None:
        return fragments, None
    pieces = _all_pieces(place, settings, mask, islands, share)
    return fragments, find_left_out(pieces, masked, place.box, shape)


def _all_pieces(place: Place, settings: Settings, mask: Any, islands: np.ndarray, share: Scattered) -> Pieces:
    """A block's own objects, and then its parts of those in its `share`."""
    pieces, _, _ = _sort_out(place, settings, mask, islands)
    own = Scattered.of(pieces, place.box, settings.shape)
    return Scattered.joined([own, share.numbered_from(pieces.total)]).placed(place.box)


def _paint_block(
    place: Place, settings: Settings, mask: Any, islands: np.ndarray, share: Scattered, ids: np.ndarray
) -> np.ndarray:
    return paint_ids(_all_pieces(place, settings, mask, islands, share), ids)
