from dataclasses import dataclass

from .kmeans import KMeans


@dataclass(frozen=True)
class Pillar(KMeans):
    pass
