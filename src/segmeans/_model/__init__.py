"""Models and their results: plain data, labelling, rendering and the JSON format."""

from .model import Model
from .segmentation import Segmentation
from .source import Source

__all__ = ["Model", "Segmentation", "Source"]
