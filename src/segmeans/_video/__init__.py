"""All that knows of the last frame's classes: `Segmenter`, warm starts, and keeping ids."""

from .segmenter import Segmenter
