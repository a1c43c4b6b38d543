"""`segment` and `fit` of a Dask image."""

from .fitting import find_source, fit_blocks, segment_blocks, summarise_blocks
