"""The second pass: cutting a plane by its rules, and dropping the pieces that the network doubts."""

import numpy as np

from .._kernels.foreground.cutting import SURE, cut, sum_runs
from .._kernels.foreground.strips import blur_strip
from .._kernels.foreground.tiles import TILE
from .._kernels.objects.runs import find_runs
from .._objects.pieces import Pieces, find_pieces
from .._objects.runs import Rows, gather_runs
from .._pixels import read_only
from .._threads import over_slices
from .strips import Planes
from .survey import RulesOfRows

_BAND = 48 * TILE  # Rows that share one run of the network's last layers.
_DOUBT = 0.4  # A piece needs this share of the mean confidence of all the foreground,
_LEAST = 0.07  # and this share of the greatest possible.


def cut_plane(planes: Planes, plane: int, rules: RulesOfRows) -> tuple[Pieces, np.ndarray]:
    """The connected pieces of a plane, and whether the network is sure enough of each."""

    def job(top: int, bottom: int) -> list[tuple[Rows, np.ndarray]]:
        grid, first = rules(top // TILE, -(-bottom // TILE))
        found = []
        for start, stop in planes.strips_in(top, bottom):
            strip = planes.strip(plane, start, stop)
            confidence = read_only(cut(strip, blur_strip(strip), grid, start // TILE - first, stop - start))
            runs = find_runs(confidence.reshape(-1), confidence.shape[1], True, True)
            found.append((runs, sum_runs(confidence, *runs[:3])))
        return found

    bands = over_slices(job, planes.height, _BAND, 3.0 * planes.width)
    runs, sums = zip(*(strip for band in bands for strip in band), strict=True)
    pieces = find_pieces(gather_runs((planes.height, planes.width), runs), 2)
    confidence, lengths = np.concatenate(sums), pieces.runs.lengths
    usual = confidence.sum() / max(lengths.sum(), 1)
    needed = max(_DOUBT * usual, _LEAST * SURE)
    spare = np.bincount(pieces.names, confidence - needed * lengths, pieces.total)
    return pieces, spare >= 0
