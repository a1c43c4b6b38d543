"""Gathering what a TIFF says of its pixels' size, place and meaning."""

import html
from typing import Any
from xml.etree import ElementTree

import numpy as np
from tifffile import RESUNIT

from .maps import GEOTAGS, gdal_items, map_place, map_scale
from .microscopes import ome_pixels, read_imagej, read_ome
from .picture import Density
from .tags import resolution


def calibration(block: Any, channels: int) -> dict[str, Any]:
    """The fields of a `Page` that describe a page or series of tifffile's."""
    tags = block.keyframe
    items = gdal_items(tags)
    names: dict[Any, Any] = {  # GDAL escapes the names twice.
        item.get("sample"): html.unescape(item.text or "")
        for item in items
        if item.get("role") == "description"
    }
    scale = None
    if (ome := ome_pixels(block)) is not None:
        described = ome.findall("{*}Channel")
        # One of OME's channels can be a whole colour picture, and its name is not that of the red samples.
        if tags.samplesperpixel == 1 or len(described) == channels:
            names = {str(i): one.get("Name") for i, one in enumerate(described)}
        scale = read_ome(ome)
    elif imagej := tags.parent.imagej_metadata:
        scale = read_imagej(imagej, tags)
        labels = imagej.get("Labels")  # One for each plane. The channel changes from each to the next.
        if "C" in block.axes and isinstance(labels, list):
            titles = [label.partition("\n")[0] for label in labels]
            if titles == titles[:channels] * (len(titles) // channels):
                names = {str(i): title for i, title in enumerate(titles[:channels])}
    notes = ElementTree.Element("GDALMetadata")
    notes.extend(items)
    return {
        "density": _density(tags),
        "geotags": tuple(_to_write(tags.tags[code]) for code in GEOTAGS if code in tags.tags),
        "place": map_place(tags),
        "scale": map_scale(tags) or scale,
        "names": tuple(names.get(str(i)) or str(i + 1) for i in range(channels)) * any(names.values()),
        "gdal_notes": ElementTree.tostring(notes, "unicode") if items else "",
    }


def _to_write(tag: Any) -> tuple[Any, ...]:
    """A tag as tifffile's `extratags` take it. Numbers are decoded, since the byte order may change."""
    code, kind, count, encoded, once = tag.astuple()
    is_text = isinstance(tag.value, str | bytes)
    return code, kind, count, encoded if is_text else tuple(np.ravel(tag.value).tolist()), once


def _density(tags: Any) -> Density | None:
    per_inch = {RESUNIT.INCH: 1, RESUNIT.CENTIMETER: 2.54}.get(tags.resolutionunit)
    x, y = (value * (per_inch or 1) for value in resolution(tags))
    if (not per_inch and x == y) or not (0 < x < 1e7 and 0 < y < 1e7):
        return None
    return Density(x, y, True) if per_inch else Density(10_000, round(10_000 * min(y / x, 1000)), False)
