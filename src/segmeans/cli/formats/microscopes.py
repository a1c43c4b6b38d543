"""Reading and writing a microscope's calibration, in two dialects of TIFF: ImageJ's and OME's."""

import re
from typing import Any
from xml.etree import ElementTree

from tifffile import RESUNIT

from .picture import Page, Stack
from .tags import as_size, resolution
from .units import PIXEL, Scale, Step, length_symbol, time_symbol

_MICRONS_IN_A_CM = 10_000
_IMAGEJ_AXES = {"T": "frames", "Z": "slices", "C": "channels"}
_OME_STEPS = ("PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ", "TimeIncrement")  # In the order of `Scale`.


def read_imagej(metadata: dict[str, Any], tags: Any) -> Scale | None:
    """The scale as ImageJ's own `FileOpener` and `TiffDecoder` read it."""

    def unit_of(key: str, default: str) -> str:
        escaped = str(metadata.get(key) or default)
        word = re.sub(r"\\u([0-9a-fA-F]{4})", lambda match: chr(int(match[1], 16)), escaped)
        return "µm" if length_symbol(word) == "µm" else PIXEL if word == "pixels" else word

    unit = unit_of("unit", PIXEL)
    depth, interval = as_size(metadata.get("spacing")), as_size(metadata.get("finterval"))
    if unit == PIXEL and not (depth or interval or "yunit" in metadata):
        return None
    if "slices" in metadata:
        depth = depth or 1  # ImageJ does not write a spacing of 1.

    # The resolution is in pixels to ImageJ's unit, whatever unit the tags name, with two exceptions.
    width, height = (1 / (pixels or 1) for pixels in resolution(tags))
    if tags.resolutionunit == RESUNIT.CENTIMETER and metadata.get("unit") == "um":
        width, height = width * _MICRONS_IN_A_CM, height * _MICRONS_IN_A_CM
    elif tags.tags.valueof("ResolutionUnit") == RESUNIT.INCH and width == 1 / 72:  # Many programs' default.
        width = height = 1

    return Scale(
        _step(width, unit, unit),
        _step(height, unit_of("yunit", unit), unit),
        _step(depth, unit_of("zunit", unit), unit),
        _step(interval, unit_of("tunit", "sec"), "sec"),
    )


def write_imagej(scale: Scale | None, stack: Stack) -> dict[str, Any]:
    """The options of tifffile that give ImageJ a stack's axes and scale.

    tifffile's own ImageJ mode refuses 1-bit and 32-bit integer pixels, which ImageJ reads. The description
    does not count the images, because ImageJ would then expect no gaps between uncompressed pages.
    """
    fields: dict[str, Any] = {"ImageJ": "1.11a"}
    if stack and all(axis in _IMAGEJ_AXES for axis, _ in stack):
        fields |= {_IMAGEJ_AXES[axis]: length for axis, length in stack}
        fields |= {"hyperstack": "true", "mode": "grayscale"}
    x, y, z, t, *_ = scale or Scale(None, None)
    if x:
        fields["unit"] = "micron" if x.unit == "µm" else x.unit
        fields |= {
            key: step.unit for key, step in (("yunit", y), ("zunit", z)) if step and step.unit != x.unit
        }
    if z:
        fields["spacing"] = z.size
    if t:
        fields["finterval"] = t.size
        if time_symbol(t.unit) != "s":
            fields["tunit"] = t.unit

    def escaped(value: Any) -> str:
        return re.sub(r"[^ -~]", lambda match: f"\\u{ord(match[0]):04X}", str(value))

    description = "".join(f"{key}={escaped(value)}\n" for key, value in fields.items())
    return {"description": description, "metadata": None, **_resolution(x, y, RESUNIT.NONE)}


def ome_pixels(block: Any) -> ElementTree.Element | None:
    """The element that describes a series of tifffile's, if the series comes from OME's metadata."""
    if getattr(block, "kind", None) != "ome":
        return None
    tiff = block.keyframe.parent
    images = ElementTree.fromstring(tiff.ome_metadata).findall("{*}Image/{*}Pixels")
    return next((image for image, one in zip(images, tiff.series, strict=False) if one is block), None)


def read_ome(pixels: ElementTree.Element) -> Scale | None:
    unit = pixels.get("PhysicalSizeXUnit", "µm")
    x, y, z, t = (
        _step(pixels.get(name), pixels.get(f"{name}Unit", default), unit)
        for name, default in zip(_OME_STEPS, ("µm", "µm", "µm", "s"), strict=True)
    )
    return Scale(x, y or x, z, t) if x or y or z or t else None


def write_ome(page: Page, axes: str, from_ome: bool) -> dict[str, Any]:
    """The options of tifffile that record a page's scale and its channels' names as OME.

    A step is omitted if the schema has no word for its unit. The schema has rare units that our table lacks,
    so those are kept if they came `from_ome`.
    """
    # OME has no axis of unknown meaning, and calling it Z would make the pages one volume.
    metadata: dict[str, Any] = {"axes": axes.replace("I", "T")}
    if page.names and "S" not in axes:
        metadata["Channel"] = {"Name": list(page.names)}
    scale = page.scale or Scale(None, None)
    for name, step in zip(_OME_STEPS, scale, strict=False):
        if isinstance(step, Step):
            symbol = time_symbol(step.unit) if name == "TimeIncrement" else length_symbol(step.unit)
            if symbol or from_ome:
                metadata |= {name: step.size, f"{name}Unit": symbol or step.unit}
    # ImageJ ignores OME's metadata unless it has Bio-Formats, but it does read a resolution in centimetres.
    x, y = (step and step.in_unit("cm") for step in (scale.x, scale.y))
    in_cm = x and y and x.unit == y.unit == "cm"
    return {"metadata": metadata, **(_resolution(x, y, RESUNIT.CENTIMETER) if in_cm else {})}


def _resolution(x: Step | None, y: Step | None, unit: RESUNIT) -> dict[str, Any]:
    """The options of tifffile for pixels of this size; none if a fraction of 32-bit terms cannot hold it."""
    if x and y and all(2**-32 < step.size < 2**32 for step in (x, y)):
        return {"resolution": (1 / x.size, 1 / y.size), "resolutionunit": unit}
    return {}


def _step(value: Any, unit: str, wanted: str) -> Step | None:
    """A step from a file's metadata, in the `wanted` unit if both are lengths."""
    size = as_size(value)
    return Step(size, unit).in_unit(wanted) if size else None
