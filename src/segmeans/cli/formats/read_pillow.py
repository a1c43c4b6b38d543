"""Every format but TIFF: through Pillow, or through imagecodecs where Pillow would lose depth."""

import io
import struct
from contextlib import suppress
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from PIL import Image, UnidentifiedImageError

from . import gif, png
from .colour import from_cmyk, profile_for, stretch
from .picture import Density, Page, Picture, Refused, alike, check_size, split_alpha
from .psd import read_psd

# Not all that Pillow opens: it runs Ghostscript on EPS, and reads FITS or 16-bit SGI with a loss.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "PPM", "AVIF", "JPEG2000", "QOI", "PSD", "PCX", "ICO", "TGA")
# The further "frames" of other formats are previews, gain maps or layers.
_ANIMATED = ("PNG", "GIF", "WEBP", "AVIF")
_ORIENTATION = 0x0112


def read_pillow(file: BinaryIO, max_pixels: int) -> Picture:
    head = file.read(24)
    if head.startswith(png.SIGNATURE) and len(head) == 24:  # Opening an animation can allocate its canvas.
        width, height = struct.unpack(">II", head[16:])
        check_size(width * height, max_pixels)
    # Pillow's guard also sees sizes that are declared deep in a file. It raises at twice its limit.
    usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, (max_pixels + 1) // 2
    try:
        Image.init()
        with Image.open(file, formats=[name for name in _FORMATS if name in Image.OPEN]) as image:
            return _read(image, file, max_pixels)
    except Image.DecompressionBombError:
        raise Refused(f"it declares more pixels than --max-pixels ({max_pixels:,})") from None
    except UnidentifiedImageError:
        raise Refused("it is not an image in a known format, or its header is truncated or damaged") from None
    finally:
        Image.MAX_IMAGE_PIXELS = usual


def _read(image: Any, file: BinaryIO, max_pixels: int) -> Picture:
    count = image.n_frames if image.format in _ANIMATED else 1
    check_size(image.width * image.height * count, max_pixels)
    position = file.tell()
    file.seek(0)
    content = file.read()
    file.seek(position)

    chunks: tuple[tuple[bytes, bytes], ...] = ()
    if image.format == "PNG":
        Image.open(io.BytesIO(content)).verify()  # Decoding alone ignores the pixels' checksums.
        chunks = png.colour_chunks(content)
    deep = _deep_frames(image, content, count)
    info = dict(image.info)
    first = int(bool(info.get("default_image")) and count > 1)  # A stand-in for viewers that cannot animate.
    pages, declared = [], 0
    for index in range(first, count):
        if index:
            image.seek(index)
        declared += image.width * image.height  # A GIF's frames can outgrow its canvas.
        check_size(declared, max_pixels)
        if image.format == "GIF" and index == count - 1 and content.find(b"\0;", image.tile[0].offset) < 0:
            raise Refused("it is truncated: the GIF has no end mark")
        samples = _samples(image) if deep is None else deep[index - count]
        pixels, alpha = split_alpha(samples)
        duration = image.info.get("duration", 0)
        if image.format == "GIF" and duration < gif.SHORTEST_DELAY:
            duration = gif.DEFAULT_DELAY
        page = Page(
            pixels,
            alpha,
            profile=profile_for(pixels, info.get("icc_profile")),
            density=_density(info),
            duration=duration if count - first > 1 else None,
        )
        pages.append(page.upright(_orientation(image)))

    plays = info.get("loop", int(image.format == "GIF"))
    if image.format == "GIF" and info.get("loop"):
        plays += 1  # GIF counts the repeats.
    return Picture(alike(pages), plays, chunks=chunks)


def _samples(image: Image.Image) -> np.ndarray:
    """The current frame as grey or RGB, with alpha if it has any."""
    if image.mode == "CMYK":
        return from_cmyk(np.asarray(image), image.info.get("icc_profile"))
    if image.mode == "F":
        return np.asarray(image)
    if image.mode.startswith("I"):  # Of these formats, none has more than 16 bits.
        return np.asarray(image).astype(np.uint16)
    mode = ("L" if image.mode in ("1", "L", "LA") else "RGB") + "A" * image.has_transparency_data
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _deep_frames(image: Any, content: bytes, count: int) -> np.ndarray | None:
    """The frames of a file whose samples Pillow would not deliver whole; None for any other."""
    if image.format == "PNG":
        deep = ";16" in image.tile[0].args
        if count > 1:
            return imagecodecs.apng_decode(content) if deep else None
        # Pillow scales shallow grey up, but not the level that is transparent.
        keyed_grey = image.mode in ("1", "L") and image.has_transparency_data
        return imagecodecs.png_decode(content)[None] if deep or keyed_grey else None
    if image.format == "PPM" and image.mode == "RGB":
        tile = image.tile[0]
        if tile.codec_name != "raw" and tile.args[1] > 255:
            # Pillow keeps 16 bits of grey, and these samples are laid out as grey three times as wide.
            header = b"P%d %d %d %d\n" % (int(content[1:2]) - 1, 3 * image.width, image.height, tile.args[1])
            wide = type(image)(io.BytesIO(header + content[tile.offset :]))
            return _samples(wide).reshape(1, image.height, image.width, 3)
    if image.format == "PSD":
        merged = read_psd(content, image.mode, image.info.get("icc_profile"))
        return None if merged is None else merged[None]
    if image.format == "JPEG2000" and image.mode not in ("P", "PA", "CMYK"):
        start = content.find(b"\xff\x4f\xff\x51")
        if not 0 <= start < len(content) - 42:
            raise Refused("it is truncated: it has a header but no pixels")
        signed, bits = divmod(content[start + 42], 0x80)  # The first component's Ssiz, which counts from 0.
        bits += 1
        if bits > 16:
            raise Refused(f"it is a JPEG 2000 of {bits} bits, and 16 is the most; convert it to TIFF")
        if signed or bits != 8:
            samples = imagecodecs.jpeg2k_decode(content)
            return (samples if signed else stretch(samples, bits))[None]
    if image.format == "AVIF":
        flags = content[content.index(b"av1C") + 6]  # Holds high_bitdepth and twelve_bit.
        if flags & 0x40:
            frames = stretch(imagecodecs.avif_decode(content), 12 if flags & 0x20 else 10)
            return frames if count > 1 else frames[None]
    return None


def _orientation(image: Image.Image) -> Any:
    with suppress(SyntaxError, ValueError, struct.error):  # Viewers show a picture whose Exif is broken.
        return image.getexif().get(_ORIENTATION)


def _density(info: dict[str, Any]) -> Density | None:
    x, y = map(float, info.get("dpi") or info.get("aspect") or (0, 0))
    return Density(x, y, "dpi" in info) if 0 < x < 1e7 and 0 < y < 1e7 else None
