"""The measures of whole objects, in the form in which they travel to the client."""

import numpy as np

from ..._dask import Box
from ..._pixels import Pixels
from ..measures import Intensities, Positions, beside, find_intensities, find_positions
from ..pieces import Pieces
from ..runs import Runs
from ..table import Shapes
from .scattered import Scattered, as_one_piece, first_pixels, in_whole, whole_box

# Arrays with a row for each object. They are the fields of `Positions` and `Intensities`, the measures of
# `Shapes`, and these three: the first pixel, the mask's value, and whether a pixel left out lies beside it.
Columns = dict[str, np.ndarray]
FIRST, VALUE, BESIDE = "first", "value", "beside"
INTENSITIES = ("means", "least", "most", "sums", "deviations")


def measure_pieces(
    pieces: Pieces,
    box: Box,
    shape: tuple[int, ...],
    steps: tuple[float, ...],
    pixels: Pixels | None,
    left_out: Runs | None,
) -> Columns:
    """Of pieces that lie wholly within one box of an image of this shape."""
    positions = find_positions(pieces)
    shapes = {name: measure() for name, measure in Shapes(pieces, positions, steps).measures().items()}
    return shapes | simple_columns(pieces, positions, box, shape, pixels, left_out)


def simple_columns(
    pieces: Pieces,
    positions: Positions,
    box: Box,
    shape: tuple[int, ...],
    pixels: Pixels | None,
    left_out: Runs | None,
) -> Columns:
    """All but the shapes, with positions in the whole image."""
    corner = np.array([0, *(span.start for span in box)][-3:])
    areas = positions.areas[:, None]
    sums = np.rint(positions.centroids * areas) + corner * areas  # Whole numbers, so nothing rounds twice.
    columns = Positions(positions.areas, sums / areas, positions.boxes + np.tile(corner, 2))._asdict()
    columns[FIRST] = in_whole(first_pixels(pieces), box, shape)
    columns[VALUE] = pieces.values()
    columns[BESIDE] = np.zeros(pieces.total, bool) if left_out is None else _beside_within(pieces, left_out)
    return columns if pixels is None else columns | intensity_columns(find_intensities(pieces, pixels))


def intensity_columns(intensities: Intensities) -> Columns:
    return {name: getattr(intensities, name) for name in INTENSITIES}


def _beside_within(pieces: Pieces, others: Runs) -> np.ndarray:
    """`beside`, with a margin, so that one side of the block is not taken to touch the opposite one."""
    box, wider = whole_box(others.shape), tuple(side + 1 for side in others.shape)
    pieces, moved = (Scattered.of(each, box, wider).placed() for each in (pieces, as_one_piece(others)))
    return beside(pieces, moved.runs)
