"""Clustering of weighted points: Pillar seeding, Lloyd, swap search and the exact 1-D solver."""

from .kmeans import Clustering, kmeans
from .seeding import pillar

__all__ = ["Clustering", "kmeans", "pillar"]
