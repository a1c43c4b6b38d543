"""The measures of whole objects, in the form in which they travel to the client."""

import numpy as np

from ..._dask import Box
from ..._pixels import Pixels
from ..measures import Intensities, Positions, find_intensities, find_positions
from ..pieces import Pieces
from ..table import Shapes
from .scattered import first_pixels, in_whole

# Arrays with a row for each object. They are the fields of `Positions` and `Intensities`, the measures of
# `Shapes`, and these two: the first pixel, and the mask's value.
Columns = dict[str, np.ndarray]
FIRST, VALUE = "first", "value"
INTENSITIES = ("means", "least", "most", "sums", "deviations")


def measure_pieces(
    pieces: Pieces, box: Box, shape: tuple[int, ...], steps: tuple[float, ...], pixels: Pixels | None
) -> Columns:
    """Of pieces that lie wholly within one box of an image of this shape."""
    positions = find_positions(pieces)
    shapes = {name: measure() for name, measure in Shapes(pieces, positions, steps).measures().items()}
    return shapes | simple_columns(pieces, positions, box, shape, pixels)


def simple_columns(
    pieces: Pieces, positions: Positions, box: Box, shape: tuple[int, ...], pixels: Pixels | None
) -> Columns:
    """All but the shapes, with positions in the whole image."""
    corner = np.array([0, *(span.start for span in box)][-3:])
    areas = positions.areas[:, None]
    sums = np.rint(positions.centroids * areas) + corner * areas  # Whole numbers, so nothing rounds twice.
    columns = Positions(positions.areas, sums / areas, positions.boxes + np.tile(corner, 2))._asdict()
    columns[FIRST] = in_whole(first_pixels(pieces), box, shape)
    columns[VALUE] = pieces.values()
    return columns if pixels is None else columns | intensity_columns(find_intensities(pieces, pixels))


def intensity_columns(intensities: Intensities) -> Columns:
    return {name: getattr(intensities, name) for name in INTENSITIES}
