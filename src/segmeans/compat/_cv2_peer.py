"""OpenCV itself, for the names and the errors of `compat.cv2`. It is imported only when one is needed."""

import functools
from importlib import import_module
from types import ModuleType
from typing import Any

_BAD_ARGUMENT = -5  # OpenCV's `Error.StsBadArg`.


def opencv() -> ModuleType | None:
    """OpenCV, or None if it cannot be imported."""
    try:
        return _import_opencv()
    except ImportError:
        return None


def _import_opencv() -> ModuleType:
    module = import_module("cv2")
    if module.__name__ != "cv2":  # A program may have put our module there, which would then ask itself.
        raise ImportError(f"sys.modules['cv2'] is {module.__name__}")
    return module


def from_opencv(name: str) -> Any:
    """OpenCV's function, class, constant or module of this name."""
    try:
        module = _import_opencv()
    except ImportError as problem:
        raise AttributeError(
            f"segmeans.compat.cv2 has no {name!r} of its own, and OpenCV cannot be imported ({problem}); "
            "install it, as with pip install opencv-python"
        ) from problem
    return getattr(module, name)


def caught_error() -> type[Exception]:
    """What ``except cv2.error`` names: OpenCV's own class, so that its errors are caught as well as ours."""
    module = opencv()
    return _raised_error() if module is None else module.error


def argument_error(message: str, function: str = "") -> Exception:
    """The error for a wrong argument, with the attributes that OpenCV's errors have."""
    error = _raised_error()(message)
    vars(error).update(msg=message, err=message, code=_BAD_ARGUMENT, func=function, file="", line=0)
    return error


@functools.cache
def _raised_error() -> type[Exception]:
    module = opencv()
    peers = () if module is None else (module.error,)

    class error(*peers, ValueError, TypeError):  # type: ignore[misc]
        """A wrong argument."""

        __module__, __qualname__ = "segmeans.compat.cv2", "error"

        def __reduce__(self) -> tuple[Any, ...]:
            """Pickle cannot find this class by its name, and a worker process sends its errors by pickle."""
            return argument_error, (str(self),), vars(self)

    return error
