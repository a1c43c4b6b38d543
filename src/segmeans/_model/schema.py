"""The entries of a saved or pickled model, and how older versions of them are brought up to date."""

import math
from typing import Any

import numpy as np

from .._arguments import MAX_CLASSES, choice, whole_number
from .._pixels import Layout
from .._pixels.layout import MAX_CHANNELS, find_layout
from .classifier import Classifier
from .rules import RULES
from .rules.base import stored_numbers
from .source import Source

FORMAT, VERSION = "segmeans-model", 3
_DTYPES = {np.dtype(code).name: np.dtype(code) for code in "?bBhHiIqQefd"}
_DTYPES |= dict.fromkeys(("float96", "float128"), np.dtype(np.longdouble))  # Its name depends on the machine.


def to_entries(classifier: Classifier) -> dict[str, Any]:
    """The model as JSON's own types."""
    (layout, dtype, origin), rule = classifier.source, classifier.rule
    nodata = layout.nodata if isinstance(layout.nodata, tuple) else [layout.nodata]
    centers = [None if np.isnan(row).any() else row.tolist() for row in classifier.centers]
    return {
        "format": FORMAT,
        "version": VERSION,
        "method": classifier.method,
        "k": classifier.asked,
        "dtype": dtype.name,
        "channel_axis": layout.axis,
        "channels": layout.channels,
        "channel_count": layout.count,
        "volume": layout.volume,
        "blank_alpha": layout.blank_alpha,
        # JSON has no NaN or infinity.
        "nodata": None if layout.nodata is None else [v if math.isfinite(v) else str(v) for v in nodata],  # type: ignore[arg-type]
        "origin": origin,
        "centers": centers if rule.has_centers else None,
        "rule": rule.name,
        **rule.to_json(),
    }


def check_version(name: str, stored: dict[str, Any]) -> None:
    """Refuse a model from a later release, whose entries could mean anything."""
    version = stored.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(f"{name} has the newer format version {version}; upgrade segmeans to read it")


def from_entries(stored: dict[str, Any]) -> Classifier:
    """Rebuild a model of this version or an earlier one, checking everything that kernels rely on."""
    if whole_number("version", stored["version"], 1) == 1:
        stored = _from_version_1(stored)
    asked = whole_number("k", stored["k"], 1, MAX_CLASSES)
    dtype = _DTYPES[choice("dtype", stored["dtype"], _DTYPES)]
    layout, kind = _layout(stored, dtype), RULES[choice("rule", stored["rule"], RULES)]
    if kind.has_centers:
        k = whole_number("the number of centres", len(stored["centers"]), 0, asked)
        known = [at for at, row in enumerate(stored["centers"]) if row is not None or not kind.skips_classes]
        rows = {"centers": [stored["centers"][at] for at in known]}
        centers = np.full((k, 1 if kind.grey else layout.depth), np.nan)
        centers[known] = stored_numbers(rows, "centers", (len(known), centers.shape[1]))
    else:
        centers = np.full((asked, 1), np.nan)
    source = Source(layout, dtype, whole_number("origin", stored["origin"], -(2**63), 2**64))
    return Classifier(str(stored["method"]), asked, source, centers, kind.from_json(stored, centers))


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Version 1 did not name its rule. It had the entries of every rule, with null in those not used."""
    if stored["thresholds"] is not None:
        return stored | {"rule": "thresholds"}
    return stored | {
        "rule": "nearest center" if stored["recipe"] is None else "nearest feature",
        "within": None,
    }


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
