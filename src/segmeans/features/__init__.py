"""The steps that come before clustering in Pillar k-means: Wiener filter, colour spaces and normalisation."""

from ._convert import convert
from ._filter import wiener
from ._scaling import softmax, zscore

__all__ = ["convert", "softmax", "wiener", "zscore"]
