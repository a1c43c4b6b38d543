"""The second pass: cutting a plane by its rules, and dropping the pieces that the network doubts."""

import numpy as np

from .._kernels.foreground.cutting import SURE, cut, sum_pieces, sum_runs
from .._kernels.foreground.strips import LANES
from .._kernels.foreground.tiles import TILE
from .._kernels.objects.runs import find_runs
from .._objects.pieces import Pieces, find_pieces
from .._objects.runs import Rows, gather_runs
from .._pixels import read_only
from .._threads import share_out
from .strips import Planes
from .survey import RulesOfRows

CONNECTIVITY = 2
PIXELS, CONFIDENCE = 0, 1  # The columns of a table of sums over pieces.
_BAND = 48  # The most rows of tiles that share one run of the network's last layers.
_DOUBT = 0.6  # A piece needs this share of the mean confidence of all the foreground,
_LEAST = 0.07  # and this share of the greatest possible.


def cut_plane(
    planes: Planes, plane: int, rules: RulesOfRows, rows: slice, columns: slice
) -> tuple[Pieces, np.ndarray]:
    """The connected pieces in a box of a plane, and the table of their sums.

    The sides of the box are those of the plane, or of the largest tiles.
    """
    padded = slice(columns.start, -(-columns.stop // LANES) * LANES)

    def job(first_tile: int, last_tile: int) -> list[tuple[Rows, np.ndarray]]:
        top, bottom = rows.start + first_tile * TILE, min(rows.start + last_tile * TILE, rows.stop)
        grid, first = rules(top // TILE, -(-bottom // TILE))
        found = []
        for start, stop in planes.strips_in(top, bottom):
            confidence = cut(planes.strip(plane, start, stop), grid, start // TILE - first)
            confidence = read_only(np.ascontiguousarray(confidence[: stop - start, padded]))
            runs = find_runs(confidence.reshape(-1), confidence.shape[1], True, True)
            found.append((runs, sum_runs(confidence, *runs[:3])))
        return found

    shape = rows.stop - rows.start, columns.stop - columns.start
    bands = share_out(job, -(-shape[0] // TILE), 3.0 * TILE * planes.width, _BAND, turns=1)
    runs, sums = zip(*(strip for band in bands for strip in band), strict=True)
    pieces = find_pieces(gather_runs(shape, runs), CONNECTIVITY)
    return pieces, sum_pieces(pieces.arguments, np.concatenate(sums), pieces.total)


def mean_confidence(sums: np.ndarray) -> float:
    """Of the pixels of all the pieces in a table."""
    return sums[:, CONFIDENCE].sum() / max(sums[:, PIXELS].sum(), 1)


def is_sure(sums: np.ndarray, usual: float) -> np.ndarray:
    """Whether the network is sure enough of each piece. `usual` is the plane's `mean_confidence`."""
    return sums[:, CONFIDENCE] >= max(_DOUBT * usual, _LEAST * SURE) * sums[:, PIXELS]
