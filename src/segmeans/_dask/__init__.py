"""All that imports Dask. It is optional, so each public function imports this only for a Dask image."""

from .blocks import read_blocks
from .fitting import find_source, fit_blocks, segment_blocks, summarise_blocks
from .labelling import apply_lazily
