"""Workarounds for what PyAV cannot do, or does differently from one release to the next."""

import re
import struct
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

_OLD = av.__version__.startswith("18.")  # The last release for Python 3.11.
# A title in another encoding than UTF-8 is no reason to refuse a file.
ANY_TITLE: dict[str, Any] = {"metadata_errors": "replace"} if _OLD else {}
_ROOM = "display size"


def crop_of(stream: Any) -> tuple[int, ...]:
    """The pixels that the container hides at the top, bottom, left and right."""
    if not _OLD:
        return struct.unpack("<4I", stream.codec_context.coded_side_data.get("frame_cropping", bytes(16)))
    level = av.logging.get_level()
    av.logging.set_level(av.logging.INFO)  # The description of a file is collected from the log.
    try:
        description = stream.container.dumps_format()
    finally:
        av.logging.set_level(level)
    pattern = rf"\n  Stream #0:{stream.index}\b.*(?:\n   .*)*\n +Frame Cropping: (\d+)/(\d+)/(\d+)/(\d+)"
    found = re.search(pattern, description, re.IGNORECASE)
    left, right, top, bottom = map(int, found.groups()) if found else (0, 0, 0, 0)
    return top, bottom, left, right


def set_pixel_shape(stream: Any, aspect: Fraction) -> None:
    """Set the pixels' aspect ratio.

    Matroska stores it in a field that PyAV cannot set. So a dummy title keeps room in the header, and
    `finish_pixel_shape` writes the field over it.
    """
    stream.codec_context.sample_aspect_ratio = aspect
    if stream.container.format.name in ("matroska", "webm"):
        stream.metadata["title"] = _ROOM
        stream.container.container_options["write_crc32"] = "0"


def finish_pixel_shape(path: Path, display: Fraction) -> None:
    """In a finished Matroska file, replace the dummy title with the display's width and height."""
    title = b"\x53\x6e\x8c" + _ROOM.encode()
    with path.open("r+b") as file:
        # The Video element follows the title. It has a length of one byte, and starts with width and height.
        head = file.read(1024)
        found = re.search(title + rb"(.*?\xe0)(.)(?=\xb0[\x81-\x83].{1,3}\xba)", head, re.DOTALL)
        if found:
            width, height = display.limit_denominator(2**16).as_integer_ratio()
            size = b"\x54\xb0\x85" + width.to_bytes(5) + b"\x54\xba\x84" + height.to_bytes(4)
            video = head[found.end() :][: found[2][0] - 0x80]
            video = video.replace(b"\x54\xb2\x81\x04", b"\x54\xb2\x81\x00")  # The unit was "unknown".
            file.seek(found.start())
            file.write(found[1] + bytes([found[2][0] + len(size)]) + size + video)
