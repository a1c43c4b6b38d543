"""Fast, trustworthy image segmentation by clustering."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import features, methods, metrics
    from ._cluster.kmeans import Clustering, kmeans
    from ._cluster.pillars import pillar
    from ._foreground import foreground
    from ._learn import learn
    from ._memory import AssociativeMemory
    from ._model import Model, Segmentation
    from ._objects import Objects, objects
    from ._regions import Regions, regions
    from ._segment import fit, histogram, segment
    from ._threads import set_threads
    from ._tracks import Tracker
    from ._video import Segmenter
    from ._warm_up import warm_up

__version__ = "0.1.0"
__all__ = [
    "AssociativeMemory",
    "Clustering",
    "Model",
    "Objects",
    "Regions",
    "Segmentation",
    "Segmenter",
    "Tracker",
    "features",
    "fit",
    "foreground",
    "histogram",
    "kmeans",
    "learn",
    "methods",
    "metrics",
    "objects",
    "pillar",
    "regions",
    "segment",
    "set_threads",
    "warm_up",
]

# Names load on first use, so that importing the package, and the command's --help, do not wait for Numba.
_HOMES = {
    "._cluster.kmeans": ("Clustering", "kmeans"),
    "._cluster.pillars": ("pillar",),
    "._foreground": ("foreground",),
    "._learn": ("learn",),
    "._memory": ("AssociativeMemory",),
    "._model": ("Model", "Segmentation"),
    "._objects": ("Objects", "objects"),
    "._regions": ("Regions", "regions"),
    "._segment": ("fit", "histogram", "segment"),
    "._tracks": ("Tracker",),
    "._warm_up": ("warm_up",),
    "._video": ("Segmenter",),
    "._threads": ("set_threads",),
}


def __getattr__(name: str) -> Any:
    if name in ("compat", "features", "methods", "metrics"):
        return import_module(f".{name}", __name__)
    for home, names in _HOMES.items():
        if name in names:
            if home != "._threads":
                # From deep inside our own imports, Numba's can straddle two chunks of Python's call stack.
                # It then spends over a tenth of a second allocating and freeing the second.
                import_module("numba")
            value = globals()[name] = getattr(import_module(home, __name__), name)
            return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
