"""All that knows of the last frame: `Segmenter`, warm starts, and keeping ids."""

from .segmenter import Segmenter
