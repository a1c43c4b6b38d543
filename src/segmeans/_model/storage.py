"""Models as versioned JSON."""

import contextlib
import hashlib
import json
import math
import os
import shutil
import uuid
from pathlib import Path
from typing import Any

import numpy as np

from .._arguments import MAX_CLASSES, choice, whole_number
from .._pixels import Layout
from .._pixels.layout import MAX_CHANNELS, find_layout
from ..features.recipe import Recipe
from .model import Model
from .source import Source

FORMAT, VERSION = "segmeans-model", 1
_MOST_BYTES = 1 << 26  # More than the largest model: 1,024 centres and features of 512 channels.
_DTYPES = {np.dtype(code).name: np.dtype(code) for code in "?bBhHiIqQefd"}
_DTYPES |= dict.fromkeys(("float96", "float128"), np.dtype(np.longdouble))  # Its name depends on the machine.


def to_json(model: Model) -> dict[str, Any]:
    """The model as JSON's own types."""
    layout, dtype, origin = model._source
    nodata = layout.nodata if isinstance(layout.nodata, tuple) else [layout.nodata]
    return {
        "format": FORMAT,
        "version": VERSION,
        "method": model.method,
        "k": model._asked,
        "dtype": dtype.name,
        "channel_axis": layout.axis,
        "channels": layout.channels,
        "channel_count": layout.count,
        "volume": layout.volume,
        "blank_alpha": layout.blank_alpha,
        # JSON has no NaN or infinity.
        "nodata": None if layout.nodata is None else [v if math.isfinite(v) else str(v) for v in nodata],  # type: ignore[arg-type]
        "origin": origin,
        "centers": model._centers.tolist(),
        "thresholds": None if model._thresholds is None else model._thresholds.tolist(),
        "recipe": model._recipe and model._recipe.to_json(),
        "features": None if model._features is None else model._features.tolist(),
    }


def from_json(stored: dict[str, Any]) -> Model:
    """Rebuild a model, checking all that kernels rely on. Pickles refer to this function by name."""
    asked = whole_number("k", stored["k"], 1, MAX_CLASSES)
    dtype = _DTYPES[choice("dtype", stored["dtype"], _DTYPES)]
    layout = _layout(stored, dtype)
    k = whole_number("the number of centres", len(stored["centers"]), 0, asked)
    thresholds = recipe = features = None
    if stored["thresholds"] is not None:
        thresholds = _numbers("thresholds", stored["thresholds"], (max(k - 1, 0),))
        if (thresholds[1:] < thresholds[:-1]).any():
            raise ValueError("the thresholds do not increase")
    if stored["recipe"] is not None:
        recipe = Recipe.from_json(stored["recipe"], layout.depth)
        features = _numbers("features", stored["features"], (k, recipe.dims))
    centers = _numbers("centers", stored["centers"], (k, layout.depth if thresholds is None else 1))
    source = Source(layout, dtype, whole_number("origin", stored["origin"], -(2**63), 2**64))
    return Model(str(stored["method"]), asked, source, centers, thresholds, recipe, features)


def save(model: Model, path: str | os.PathLike[str]) -> None:
    stored = to_json(model)
    text = json.dumps({**stored, "sha256": _digest(stored)}, indent=1, allow_nan=False)
    target = Path(os.path.realpath(path))
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise ValueError(f"path is {path!r}, a device or pipe, which would be replaced; pass a file's name")
    draft = target.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        with open(draft, "x", encoding="utf-8") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            file.write(text + "\n")
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def load(path: str | os.PathLike[str]) -> Model:
    with open(os.fspath(path), "rb") as file:
        content = file.read(_MOST_BYTES)
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged or is not a segmeans model: it is not JSON ({error})") from None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise ValueError(f"{path} is not a segmeans model")
    version = stored.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(f"{path} has the newer format version {version}; upgrade segmeans to read it")
    try:
        whole_number("version", version, 1)
        if stored.pop("sha256") != _digest(stored):
            raise ValueError("its content does not match its checksum")
        return from_json(stored)
    except KeyError as error:
        raise ValueError(f"{path} is a damaged segmeans model: {error} is missing") from None
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise ValueError(f"{path} is a damaged segmeans model: {error}") from None


def _digest(stored: dict[str, Any]) -> str:
    """A checksum of the values, which survives re-indenting and tools that write 1.0 as 1."""
    plain = json.loads(json.dumps(stored), parse_float=_int_if_whole)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def _int_if_whole(text: str) -> float:
    value = float(text)
    return int(value) if value.is_integer() else value


def _layout(stored: dict[str, Any], dtype: np.dtype) -> Layout:
    count = whole_number("channel_count", stored["channel_count"], 1, MAX_CHANNELS)
    axis = stored["channel_axis"]
    nodata = stored["nodata"] and [float(v) if isinstance(v, str) else v for v in stored["nodata"]]
    nodata = nodata[0] if nodata and len(nodata) == 1 else nodata
    layout = find_layout((count,), dtype, 0, stored["channels"] or "bands", nodata, bool)
    return layout._replace(
        axis=None if axis is None else whole_number("channel_axis", axis, -64, 64),
        volume=bool(stored["volume"]),
        blank_alpha=bool(stored["blank_alpha"]),
    )


def _numbers(name: str, stored: Any, shape: tuple[int, ...]) -> np.ndarray:
    array = np.array(stored, np.float64)
    if (array.shape != shape and (array.size or math.prod(shape))) or not np.isfinite(array).all():
        raise ValueError(f"{name} are not finite numbers of shape {shape}")
    return array.reshape(shape)
