"""Opening local files, and choosing their reader."""

import logging
import os
import re
import stat
import traceback
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import BinaryIO

from .picture import Picture, Refused
from .read_pillow import read_pillow
from .read_tiff import read_tiff

# The suffixes of the files that are looked for in a folder.
IMAGES = (
    ".apng .avif .bmp .btf .gif .ico .j2k .jfif .jp2 .jpe .jpeg .jpg .lsm .mpo .pbm .pcx .pfm .pgm .png .pnm "
    ".ppm .psd .qoi .stk .svs .tga .tif .tiff .webp"
)
VIDEOS = ".3gp .avi .flv .h264 .hevc .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .webm .wmv .y4m"
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# How other kinds of image file begin, with their names and the packages that read them.
_NOT_READ = {
    rb".{128}DICM": ("DICOM", "pydicom"),
    rb".{344}n[+i]1\0|.{4}n[+i]2\0": ("NIfTI", "nibabel"),
    rb"NRRD000": ("NRRD", "pynrrd"),
    rb"SIMPLE  =": ("FITS", "astropy"),
    rb"\x89HDF": ("HDF5", "h5py"),
    rb"\x93NUMPY": ("NumPy", "numpy"),
    rb"v/1\x01": ("OpenEXR", "OpenEXR"),
    rb"\xff\x0a|.{4}JXL ": ("JPEG XL", "imagecodecs"),
    rb".{4}ftyphe[iv][cx]": ("HEIC", "pillow-heif"),
    rb"%PDF": ("PDF", "pypdfium2"),
}
_DECODERS = ("PIL", "tifffile", "imagecodecs", "av")
_MISUSE = (TypeError, AttributeError, NameError, ImportError)  # What a wrong call to a decoder raises.


def read_picture(path: Path, max_pixels: int) -> Picture:
    """Every page of an image file. Its content tells the format, not its name."""
    with open_input(path) as file, decoding(), _silence():
        head = file.read(4096)
        file.seek(0)
        if head.startswith(_TIFF_SIGNATURES):
            return _with_mask_file(read_tiff(file, max_pixels), path, max_pixels)
        _refuse_other_formats(head)
        return read_pillow(file, max_pixels)


def open_input(path: Path) -> BinaryIO:
    """Decoders are handed an open file and never a name, which some would take for a URL or a pattern."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Refused("it is not a regular file")
    if not status.st_size:
        raise Refused("the file is empty")
    return path.open("rb")


@contextmanager
def decoding() -> Iterator[None]:
    """Blame the file for what a decoder raises, but never for an error in our own code or calls.

    On a bad file, decoders raise errors of nearly every type. So an error is judged by where it was raised.
    """
    try:
        yield
    except (Refused, MemoryError):
        raise
    except Exception as error:
        calls = [(_module(frame), line) for frame, line in traceback.walk_tb(error.__traceback__)]
        ours = max(i for i, (module, _) in enumerate(calls) if module.startswith("segmeans."))
        in_decoder = any(module.split(".")[0] in _DECODERS for module, _ in calls[ours:])
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        if in_decoder and not isinstance(error, _MISUSE):
            raise Refused(f"it is truncated, damaged or of an unsupported kind ({cause})") from error
        where = "{} in {}, line {}".format(type(error).__name__, *calls[ours])
        raise ValueError(
            f"segmeans itself failed while reading it; please report this: {where}: {cause}"
        ) from error


def _module(frame: FrameType) -> str:
    """Compiled code may have only a file name, such as imagecodecs/_png.pyx."""
    name = frame.f_globals.get("__name__") or ".".join(Path(frame.f_code.co_filename).parts)
    return name.removeprefix("generated.")  # Where PyAV 19 was compiled from.


def _refuse_other_formats(head: bytes) -> None:
    if head.startswith(b"\x1f\x8b"):  # As in brain.nii.gz.
        with suppress(zlib.error):
            head = zlib.decompressobj(wbits=31).decompress(head, len(head) + 512)
    for start, (name, package) in _NOT_READ.items():
        if re.match(start, head, re.DOTALL):
            raise Refused(
                f"it is in the {name} format, which the command does not read; "
                f"load it with {package} and pass the array to segmeans.segment"
            )


def _with_mask_file(picture: Picture, path: Path, max_pixels: int) -> Picture:
    """GDAL may keep the mask of map.tif beside it, in map.tif.msk."""
    beside = Path(f"{path}.msk")
    if len(picture.pages) > 1 or not os.path.isfile(beside):
        return picture
    page, mask = picture.pages[0], read_picture(beside, max_pixels).pages[0]
    if mask.size != page.size:
        raise Refused(f"its mask, {beside.name}, has another size")
    return replace(picture, pages=[page.with_alpha(mask.has_data(0))])


@contextmanager
def _silence() -> Iterator[None]:
    """Keep decoders' warnings off stderr. They change between releases, so nothing may depend on them."""
    handler, loggers = logging.NullHandler(), [logging.getLogger(name) for name in _DECODERS]
    for logger in loggers:
        logger.addHandler(handler)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
