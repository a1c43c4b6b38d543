"""Writing PNG chunk by chunk, since imagecodecs writes no profile or timing, and Pillow no 16-bit colour."""

import io
import struct
import zlib
from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from typing import BinaryIO

import imagecodecs
from PIL import Image

from .picture import Page, Picture

SIGNATURE = b"\x89PNG\r\n\x1a\n"


def colour_chunks(content: bytes) -> tuple[tuple[bytes, bytes], ...]:
    """What a file says of its colours, besides an ICC profile."""
    wanted = (b"gAMA", b"cHRM", b"sRGB", b"cICP")
    return tuple((name, bytes(body)) for name, body in _chunks(content) if name in wanted)


def write_png(file: BinaryIO, picture: Picture) -> None:
    """A still image, or an animation that keeps every frame."""

    def put(name: bytes, body: bytes | memoryview) -> None:
        file.write(struct.pack(">I4s", len(body), name))
        file.write(body)
        file.write(struct.pack(">I", zlib.crc32(body, zlib.crc32(name))))

    pages, sequence = picture.pages, count()
    animated = len(pages) > 1
    file.write(SIGNATURE)
    for index, page in enumerate(pages):
        (_, header), *rest = _chunks(_encode(page))
        if index == 0:
            put(b"IHDR", header)
            if page.profile:
                put(b"iCCP", b"ICC profile\0\0" + zlib.compress(page.profile))
            for chunk in picture.chunks:
                put(*chunk)
            for name, body in rest:
                if name in (b"PLTE", b"tRNS"):
                    put(name, body)
            if page.density:
                x, y, absolute = page.density
                unit = 0.0254 if absolute else 1
                put(b"pHYs", struct.pack(">IIB", round(x / unit), round(y / unit), absolute))
            if animated:
                put(b"acTL", struct.pack(">II", len(pages), picture.plays))
        if animated:
            seconds = Fraction(min((page.duration or 0) / 1000, 0xFFFF))
            delay = seconds.limit_denominator(max(1, 0xFFFF // (int(seconds) + 1))).as_integer_ratio()
            put(b"fcTL", struct.pack(">5I2H2B", next(sequence), *page.size[::-1], 0, 0, *delay, 0, 0))
        for name, body in rest:
            if name == b"IDAT":
                put(*((b"fdAT", struct.pack(">I", next(sequence)) + body) if index else (name, body)))
    put(b"IEND", b"")


def as_pillow(page: Page) -> Image.Image:
    """A page of at most 8 bits, with its palette if it has one."""
    image = Image.fromarray(page.samples())
    if page.palette is not None:
        image.putpalette(page.palette[:, :3].tobytes())
        if not page.palette[:, 3].all():
            image.info["transparency"] = int(page.palette[:, 3].argmin())
    return image


def _encode(page: Page) -> bytes:
    """Pillow packs several pixels into a byte where it can."""
    if page.pixels.dtype == bool or (page.palette is not None and page.pixels.itemsize == 1):
        content = io.BytesIO()
        as_pillow(page).save(content, "PNG")
        return content.getvalue()
    return imagecodecs.png_encode(page.samples())


def _chunks(content: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """The names and bodies in a PNG that is known to be whole."""
    view, start, name = memoryview(content), len(SIGNATURE), b""
    while name != b"IEND":
        length, name = struct.unpack_from(">I4s", view, start)
        yield name, view[start + 8 : start + 8 + length]
        start += length + 12
