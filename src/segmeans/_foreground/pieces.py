"""The second pass: cutting a plane by its rules, and dropping the pieces that the network doubts."""

import numpy as np

from .._kernels.foreground.cutting import SURE, cut, sum_runs
from .._kernels.foreground.strips import LANES, blur_strip
from .._kernels.foreground.tiles import TILE
from .._kernels.objects.runs import find_runs
from .._objects.pieces import Pieces, find_pieces
from .._objects.runs import Rows, gather_runs
from .._pixels import read_only
from .._threads import over_slices
from .strips import Planes
from .survey import RulesOfRows

CONNECTIVITY = 2
_BAND = 48 * TILE  # Rows that share one run of the network's last layers.
_DOUBT = 0.6  # A piece needs this share of the mean confidence of all the foreground,
_LEAST = 0.07  # and this share of the greatest possible.


def cut_plane(
    planes: Planes, plane: int, rules: RulesOfRows, rows: slice, columns: slice
) -> tuple[Pieces, np.ndarray]:
    """The connected pieces in a box of a plane, and the sum of the network's confidence in each.

    The sides of the box are those of the plane, or of the largest tiles.
    """
    padded = slice(columns.start, -(-columns.stop // LANES) * LANES)

    def job(top: int, bottom: int) -> list[tuple[Rows, np.ndarray]]:
        top, bottom = rows.start + top, rows.start + bottom
        grid, first = rules(top // TILE, -(-bottom // TILE))
        found = []
        for start, stop in planes.strips_in(top, bottom):
            strip = planes.strip(plane, start, stop)
            confidence = cut(strip, blur_strip(strip), grid, start // TILE - first, stop - start)
            confidence = read_only(np.ascontiguousarray(confidence[:, padded]))
            runs = find_runs(confidence.reshape(-1), confidence.shape[1], True, True)
            found.append((runs, sum_runs(confidence, *runs[:3])))
        return found

    shape = rows.stop - rows.start, columns.stop - columns.start
    bands = over_slices(job, shape[0], _BAND, 3.0 * planes.width)
    runs, sums = zip(*(strip for band in bands for strip in band), strict=True)
    pieces = find_pieces(gather_runs(shape, runs), CONNECTIVITY)
    return pieces, np.bincount(pieces.names, np.concatenate(sums), pieces.total)


def is_sure(confidence: np.ndarray, sizes: np.ndarray, usual: float) -> np.ndarray:
    """Whether the network is sure enough of each piece. `usual` is the plane's mean confidence."""
    return confidence >= max(_DOUBT * usual, _LEAST * SURE) * sizes
