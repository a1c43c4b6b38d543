"""The steps that come before clustering in Pillar k-means: Wiener filter, colour spaces and normalisation."""

from ._filter import wiener
from ._scaling import softmax, zscore
from ._spaces import convert

__all__ = ["convert", "softmax", "wiener", "zscore"]
