"""Models and their results: labelling, and the JSON format."""

from . import storage  # Importing it teaches pickle about models.
from .classifier import Classifier, Labelled, label_dtype
from .model import Model, source_of
from .segmentation import Segmentation, compared_pixels
from .source import Source
