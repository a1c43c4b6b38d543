"""The segmentation methods. Pass one as ``method=`` when it needs options; otherwise its name will do."""

import functools
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .._arguments import METHODS
from .base import Method

if TYPE_CHECKING:
    from .eam import EAM
    from .kmeans import KMeans
    from .optimal import Optimal
    from .pillar import Pillar

__all__ = ["EAM", "KMeans", "Optimal", "Pillar"]


def __getattr__(name: str) -> Any:
    """A method loads on first use, from the file of its name in lower case, so no call waits for others."""
    if not any(name == kind for kind, *_ in METHODS.values()):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{name.lower()}", __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


@functools.cache
def _named(name: str) -> Method:
    kind, *arguments = METHODS[name]
    return __getattr__(kind)(*arguments)


def find_method(method: Any, depth: int) -> Method:
    """The method that a user's `method=` means for an image with this many channels."""
    if isinstance(method, str):
        if method in METHODS:
            return _named("optimal" if depth == 1 and method == "auto" else method)
    elif isinstance(method, Method):
        return method
    raise (ValueError if isinstance(method, str) else TypeError)(
        f"method is {method!r}; pass one of {', '.join(map(repr, METHODS))}, or one from segmeans.methods"
    )
