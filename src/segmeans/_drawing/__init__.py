"""Tints, outlines and swatches, for results and for the command. Only `to_pil` cannot do without Pillow."""

from .notebook import show_classes, show_objects, show_regions
from .overlays import in_memory, outline_objects, outline_regions, shown_image, tint_classes
from .pictures import to_pil
from .shades import Window, center_shades, find_window
from .tints import tints
