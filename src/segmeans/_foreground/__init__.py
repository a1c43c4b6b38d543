"""What stands out from its surroundings: a summary of tiles, a small network on them, and a cut."""

from .driver import foreground
