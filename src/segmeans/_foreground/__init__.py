"""What stands out from its surroundings: a summary of cells, a small network on them, and a cut."""

from .driver import foreground
