"""What a GeoTIFF says of its pixels' size and place, and what GDAL adds about their values."""

import math
import re
from typing import Any
from xml.etree import ElementTree

import numpy as np

from .picture import Place
from .tags import as_size
from .units import Scale, Step

GDAL_METADATA, GDAL_NODATA = 42112, 42113
_PIXEL_SCALE, _TIE_POINTS, _TRANSFORMATION, _RPC = 33550, 33922, 34264, 50844
_KEYS, _KEY_NUMBERS, _KEY_TEXTS = 34735, 34736, 34737
GEOTAGS = (_PIXEL_SCALE, _TIE_POINTS, _TRANSFORMATION, _KEYS, _KEY_NUMBERS, _KEY_TEXTS, _RPC)

# GeoTIFF's keys, and EPSG's codes for their values.
_MODEL, _ANGULAR_UNIT, _PROJECTED_SYSTEM, _PROJECTION_METHOD, _LINEAR_UNIT = 1024, 2054, 3072, 3075, 3076
_RASTER_TYPE, _GEOGRAPHIC_SYSTEM = 1025, 2048
_PIXEL_IS_POINT, _USER_DEFINED = 2, 32767
_GEOGRAPHIC_MODEL, _METRE, _DEGREE = 2, 9001, 9102
_UNITS = {_METRE: "m", 9002: "ft", 9003: "US survey ft", _DEGREE: "degree"}
_UNKNOWN_UNIT = "map unit"
# GeoTIFF 1.1 omits a unit that the system's code implies. These are the common UTM zones, all in metres.
_UTM_CODES = (
    (6328, 6348),  # NAD83 (2011)
    (7846, 7859),  # GDA2020
    (23028, 23038),  # ED50
    (25828, 25838),  # ETRS89
    (26701, 26722),  # NAD27
    (26901, 26923),  # NAD83
    (28348, 28358),  # GDA94
    (31965, 32000),  # SIRGAS
    (32601, 32660),  # WGS 84, north
    (32701, 32760),  # WGS 84, south
)
# Mercator and equirectangular maps stretch with latitude, so their metres are not metres on the ground.
_STRETCHED_SYSTEMS = (3349, 3388, 3395, 3752, 3785, 3786, 3832, 3857, 3994, 4087, 4088, 5641, 32662, 32663)
_STRETCHED_METHODS = (7, 17, 20)  # Mercator, equirectangular and Miller, in a system that has no code.
_STRETCHED_NAMES = r"(Web|Pseudo).Mercator|Mercator.Auxiliary.Sphere"  # ArcGIS may give only the name.


def map_scale(tags: Any) -> Scale | None:
    matrix = np.ravel(tags.tags.valueof(_TRANSFORMATION, ()))
    if matrix.size == 16:
        across, down = matrix[[0, 4]], matrix[[1, 5]]  # From a pixel to the next, in the map's coordinates.
        base, side = math.hypot(*across), math.hypot(*down)
        area = abs(across[0] * down[1] - across[1] * down[0])
        sheared = not math.isclose(area, base * side, rel_tol=1e-6)
        sizes = [base, area / base if sheared and base else side]
    else:
        sizes, sheared = list(np.ravel(tags.tags.valueof(_PIXEL_SCALE, ()))), False
    width, height = map(as_size, [*sizes, None, None][:2])
    if not (width and height):
        return None
    unit = _unit(tags)
    return Scale(Step(width, unit), Step(height, unit), sheared=sheared)


def map_place(tags: Any) -> Place | None:
    """None if the tags do not place the image, or do so only by scattered control points or RPCs."""
    keys, codes = _keys(tags), (_TRANSFORMATION, _TIE_POINTS, _PIXEL_SCALE)
    matrix, ties, scale = (np.array(tags.tags.valueof(code, ()), float).ravel() for code in codes)
    if ties.size >= 6 and scale.size >= 2 and scale[:2].all():
        steps = np.array([scale[0], -abs(scale[1])])  # As in GDAL, north is up whatever the sign.
        transform = np.c_[np.diag(steps), ties[3:5] - ties[:2] * steps]
    elif matrix.size == 16:
        transform = matrix.reshape(4, 4)[:2, [0, 1, 3]]
    else:
        return None
    if keys.get(_RASTER_TYPE) == _PIXEL_IS_POINT:  # The tags then place a pixel's centre.
        transform[:, 2] -= transform[:, :2].sum(axis=1) / 2
    system = keys.get(_GEOGRAPHIC_SYSTEM if keys.get(_MODEL) == _GEOGRAPHIC_MODEL else _PROJECTED_SYSTEM, 0)
    return Place(transform, system if 0 < system < _USER_DEFINED else None)


def _keys(tags: Any) -> dict[int, int]:
    directory = np.ravel(tags.tags.valueof(_KEYS, ())).tolist()  # A header, then four numbers for each key.
    return dict(zip(directory[4::4], directory[7::4], strict=False))


def _unit(tags: Any) -> str:
    keys = _keys(tags)
    if keys.get(_MODEL) == _GEOGRAPHIC_MODEL:
        return _UNITS.get(keys.get(_ANGULAR_UNIT, _DEGREE), _UNKNOWN_UNIT)
    system = keys.get(_PROJECTED_SYSTEM, 0)
    if (
        system in _STRETCHED_SYSTEMS
        or keys.get(_PROJECTION_METHOD) in _STRETCHED_METHODS
        or re.search(_STRETCHED_NAMES, str(tags.tags.valueof(_KEY_TEXTS, "")))
    ):
        return _UNKNOWN_UNIT
    utm = any(first <= system <= last for first, last in _UTM_CODES)
    return _UNITS.get(keys.get(_LINEAR_UNIT, _METRE if utm else 0), _UNKNOWN_UNIT)


def declared_nodata(tags: Any) -> float | None:
    """GDAL's no-data value, if the samples can have it. tifffile's own reading gives 0 for some floats."""
    text = str(tags.tags.valueof(GDAL_NODATA, "")).strip().replace(",", ".")
    try:
        value = int(text) if text.lstrip("-").isdigit() else float(text)
    except ValueError:
        return None
    if tags.dtype.kind == "f":
        most = float(np.finfo(tags.dtype).max)
        return float(tags.dtype.type(value if math.isinf(value) else np.clip(float(value), -most, most)))
    limits = np.iinfo(np.uint8 if tags.dtype == bool else tags.dtype)
    return int(value) if limits.min <= value <= limits.max and value % 1 == 0 else None


def gdal_items(tags: Any) -> list[ElementTree.Element]:
    """The bands' names, units, scales and offsets. The rest, such as statistics, is untrue of a result."""
    try:
        items = ElementTree.fromstring(tags.tags.valueof(GDAL_METADATA, ""))
    except ElementTree.ParseError:
        return []
    return [item for item in items if item.get("role") in ("description", "unittype", "scale", "offset")]


def gdal_notes_of(notes: str, band: int) -> str:
    """A page's `gdal_notes` for one of its bands alone."""
    items = ElementTree.fromstring(notes).findall(f"*[@sample='{band}']") if notes else []
    own = ElementTree.Element("GDALMetadata")
    for item in items:
        item.set("sample", "0")
        own.append(item)
    return ElementTree.tostring(own, "unicode") if items else ""
