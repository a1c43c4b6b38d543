"""Checks a user's image and brings it to one form: dtype, layout, channels and mask."""

from .arrays import as_array, as_points, as_weights, check_out, is_dask, read_only
from .layout import Layout, check_options
from .left_out import declared_nodata, is_missing
from .pixels import EVERY_PIXEL, Pixels
from .reading import read_block, read_pixels
