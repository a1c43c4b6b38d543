"""Encoding a picture, in a format that can hold it."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from . import gif
from .picture import Picture
from .png import as_pillow, write_png
from .write_tiff import write_tiff

LOSSLESS = {".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF"}
FORMATS = {**LOSSLESS, ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
RESULT_FORMATS = {**FORMATS, ".gif": "GIF"}
_LONGEST_SIDE = {"GIF": 65_535, "PNG": 1_000_000, "JPEG": 65_500, "WEBP": 16_383}


def best_suffix(picture: Picture) -> str:
    tagged = any(
        page.geotags or page.scale or page.gdal_notes or page.nodata is not None for page in picture.pages
    )
    return ".tif" if tagged or _lacks("PNG", picture) else ".png"


def check_format(path: Path, picture: Picture, formats: dict[str, str]) -> str:
    """The format that a name asks for, provided that it loses nothing of the picture."""
    name = formats.get(path.suffix.lower())
    if name is None:
        raise ValueError(f"cannot write {path}: name it {', '.join(formats)}")
    if name != "TIFF" and (lack := _lacks(name, picture)):
        raise ValueError(f"cannot write {path}: {name} cannot hold {lack}; name it {best_suffix(picture)}")
    return name


def write_picture(file: BinaryIO, picture: Picture, name: str) -> None:
    """Encode in a format from `check_format`."""
    pages = picture.pages
    if name != "TIFF" and pages[0].nodata is not None and pages[0].palette is None:  # Only TIFF has the tag.
        picture = replace(picture, pages=[page.with_alpha(page.present()) for page in pages])
    elif any(page.alpha is not None for page in pages):
        picture = replace(picture, pages=[page.with_alpha() for page in pages])
    if name in LOSSLESS.values():
        return (write_tiff if name == "TIFF" else write_png)(file, picture)
    page = picture.pages[0]
    first = as_pillow(page)
    options: dict[str, Any] = {"icc_profile": page.profile or b""}
    if name == "GIF":
        options = _gif_options(picture)
    elif name == "WEBP":
        options["lossless"] = True
    else:
        first = first.convert("RGB" if page.colour else "L")
        options |= {"quality": 95, "subsampling": 0}
        if page.density and page.density.absolute:
            options["dpi"] = page.density[:2]
    encoded = io.BytesIO()  # Given a real file, Pillow writes to its descriptor and overlooks a short write.
    first.save(encoded, name, **options)
    file.write(encoded.getvalue())


def _gif_options(picture: Picture) -> dict[str, Any]:
    if len(picture.pages) == 1:
        return {}
    delays = gif.delays([page.duration for page in picture.pages])
    first, *later = (as_pillow(picture.pages[index]) for index in delays)
    return {
        "save_all": True,
        "append_images": later,
        "duration": list(delays.values()) if later else delays[0],
        "disposal": 2 if "transparency" in first.info else 1,  # 2 wipes the frame before.
        "optimize": False,
        **({} if picture.plays == 1 else {"loop": max(picture.plays - 1, 0)}),  # GIF counts the repeats.
    }


def _lacks(name: str, picture: Picture) -> str | None:
    """What a format other than TIFF would lose."""
    page = picture.pages[0]
    if page.bands:
        return f"{page.channels} bands"
    if page.pixels.dtype.char not in ("?BH" if name == "PNG" else "?B"):
        return f"{page.pixels.dtype.name} pixels"
    one_size = len({one.size for one in picture.pages}) == 1
    animated = name in ("PNG", "GIF") and page.duration is not None and one_size
    if len(picture.pages) > 1 and not animated:
        return f"these {len(picture.pages)} pages"
    if name == "GIF" and page.palette is None and page.pixels.dtype != bool:
        return "more than 256 colours, partial transparency or a grey colour profile"
    if name == "JPEG" and (page.present() is not None or (page.alpha is not None and page.alpha.min() < 255)):
        return "transparency"
    if name == "WEBP" and page.grey and page.profile:
        return "a grey colour profile"
    if max(page.size) > _LONGEST_SIDE[name]:
        return f"a side of {max(page.size):,} pixels"
    return None
