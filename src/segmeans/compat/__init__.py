"""Drop-in functions: `segmeans.compat.cv2`, `segmeans.compat.skimage` and `segmeans.compat.sklearn`."""

from importlib import import_module
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    if name in ("cv2", "skimage", "sklearn"):
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
