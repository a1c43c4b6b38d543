"""What stands out from its surroundings: a canvas, its edges, a surface of thresholds, and the pieces cut."""

from .driver import foreground
