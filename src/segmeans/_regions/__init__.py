"""A few connected regions: sketch them on a thumbnail, draw their borders at full size, then tidy up."""

from .driver import regions
from .result import Regions
