"""Jobs over the blocks of Dask arrays. Dask is optional, so this is imported only for such an array."""

from .blocks import Blocks, check_unchanged, read_blocks, refuse_out
from .on_demand import on_demand
from .tiling import Box, PerBlock, Place, Tiling
