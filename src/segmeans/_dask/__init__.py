"""All that knows of Dask. Importing this needs it, so each public function does so only for a Dask image."""

from .blocks import read_blocks
from .fitting import find_source, fit_blocks, segment_blocks, summarise_blocks
from .labelling import apply_lazily
