"""A video's frames as a player shows them, through PyAV."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from ..interrupts import check_interrupt
from .picture import Page, Refused, check_size, split_alpha
from .pyav import ANY_TITLE, crop_of
from .reading import decoding, open_input
from .video_length import declared_bytes

# Only formats that hold their own frames: a playlist would have FFmpeg open other files and addresses.
_LOCAL_ONLY = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,mxf,yuv4mpegpipe,h264,hevc",
    "protocol_whitelist": "none",
}
# The Exif orientation for the signs of a display matrix's four linear terms.
_ORIENTATIONS = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}
# FFmpeg's own VP8 and VP9 decoders pass over the alpha that WebM stores beside each frame.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
PRECISE = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


class Frame(NamedTuple):
    """Times are in the stream's time base."""

    page: Page
    time: int
    duration: int


class Clip:
    """The main video stream of a file. Its first frame sets the size, depth and orientation of all."""

    def __init__(self, container: Any, max_pixels: int, size: int, declared: int) -> None:
        """`size` is the file's, and `declared` what its header claims, in bytes."""
        self.container, self._max_pixels, self._size, self._declared = container, max_pixels, size, declared
        ends = (entry.pos + entry.size for stream in container.streams for entry in stream.index_entries)
        if max(declared, max(ends, default=0)) > size:
            raise Refused("it is truncated: the video points past its own end")
        marks = av.stream.Disposition
        streams = [one for one in container.streams.video if not one.disposition & marks.attached_pic]
        if not streams:
            raise Refused("it has no video stream, or is truncated")
        self.stream = stream = max(streams, key=lambda one: bool(one.disposition & marks.default))
        if (context := stream.codec_context) is None:
            raise Refused("its video codec is not supported")
        check_size(context.width * context.height, max_pixels)
        context.options = _decoder_options(max_pixels)
        self._alpha_decoder: Any = None
        if stream.metadata.get("alpha_mode") == "1" and context.name in _ALPHA_DECODERS:
            self._alpha_decoder = av.CodecContext.create(_ALPHA_DECODERS[context.name], "r")
            self._alpha_decoder.options = _decoder_options(max_pixels)
        self._crop = crop_of(stream)
        self.rate: Fraction = stream.guessed_rate or stream.average_rate or Fraction(25)
        self.first: Any = None
        self.orientation = 1
        self._layout = ""  # The pixel format that frames are converted to.
        self.start = Fraction(0)  # In seconds. A broadcast's clock can begin at any hour.
        self._reformatter = VideoReformatter()

    @property
    def bits(self) -> int:
        return max(component.bits for component in self.first.format.components)

    def frames(self, other: Callable[[Any], None] = lambda packet: None) -> Iterator[Frame]:
        """Every frame in order. The packets of other streams go to `other`."""
        step = max(round(1 / (self.rate * self.stream.time_base)), 1)
        last = None
        for item in self._decode():
            check_interrupt()
            if isinstance(item, av.Packet):
                other(item)
                continue
            time = item.dts if self.container.format.name == "avi" else item.pts  # AVI has only dts.
            if time is None or (last and time <= last.time):  # Bare and spliced streams lack usable times.
                time = last.time + last.duration if last else 0
            if last is None:
                tracks = [one for one in self.container.streams.audio if one.start_time is not None]
                starts = [time * self.stream.time_base, *(one.start_time * one.time_base for one in tracks)]
                self.start = max(min(starts), Fraction(0))
            with decoding():
                last = Frame(self._show(item), time, item.duration or step)
            yield last
        if last is None:
            raise Refused("it is truncated or damaged: it has no frames")

    def _decode(self) -> Iterator[Any]:
        end, seconds = 0, Fraction(0)  # How far the packets have reached.
        with decoding():
            for packet in self.container.demux():
                if packet.size:
                    end = (packet.pos or 0) + packet.size
                    seconds = max(seconds, (packet.pts or 0) * packet.time_base)
                if packet.stream.index != self.stream.index:
                    yield packet
                    continue
                if packet.is_corrupt:
                    raise Refused("it is truncated or damaged: a frame is incomplete")
                if self.first is None or not self._alpha_decoder:
                    frames = packet.decode()  # Only this decoder knows the container's rotation and colours.
                    if frames and self.first is None:
                        self._begin(frames[0])
                yield from self._alpha_decoder.decode(packet) if self._alpha_decoder else frames
        name = self.container.format.name
        if name == "yuv4mpegpipe" and end < self._size:  # A .y4m ends with its last frame.
            raise Refused("it is truncated: a frame is incomplete")
        if name == "flv" and not self._declared and seconds + 1 < (self.container.duration or 0) / 1e6:
            raise Refused("it is truncated: it is shorter than its header says")

    def _begin(self, frame: Any) -> None:
        check_size(frame.width * frame.height, self._max_pixels)
        self.first, stored = frame, frame.format
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
            terms = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]]
            self.orientation = _ORIENTATIONS.get(tuple(np.rint(terms / (abs(terms).max() or 1)).tolist()), 1)
        if sum(self._crop[:2]) >= frame.height or sum(self._crop[2:]) >= frame.width:
            raise Refused("it is damaged: its crop leaves no picture")
        if stored.has_palette:
            alpha = frame.to_ndarray(format="rgba")[..., 3].min() < 255
        else:
            alpha = self._alpha_decoder or any(component.is_alpha for component in stored.components)
        # Deep colour is planar, since FFmpeg gets blue wrong on the way from 4:2:0 to packed 16-bit RGB.
        if alpha:
            names = "rgba", "gbrap16le"
        elif len(stored.components) == 1 and not stored.has_palette:
            names = "gray", "gray16le"
        else:
            names = "rgb24", "gbrp16le"
        self._layout = names[self.bits > 8]

    def _show(self, frame: Any) -> Page:
        check_size(frame.width * frame.height, self._max_pixels)
        width, height, (top, bottom, left, right) = self.first.width, self.first.height, self._crop
        shown = self._reformatter.reformat(frame, width, height, self._layout, interpolation=PRECISE)
        samples = shown.to_ndarray()[top : height - bottom, left : width - right]
        return Page(*split_alpha(samples)).upright(self.orientation)


@contextmanager
def open_clip(path: Path, max_pixels: int) -> Iterator[Clip]:
    """`max_pixels` applies to each frame, as only a few are in memory at once."""
    with open_input(path) as named, open(named.fileno(), "rb", closefd=False) as file:  # FFmpeg sees no name.
        size, declared = os.fstat(file.fileno()).st_size, declared_bytes(file)
        with decoding():
            options = _decoder_options(max_pixels)
            container = av.open(file, options=options, container_options=_LOCAL_ONLY, **ANY_TITLE)
        with container:
            yield Clip(container, max_pixels, size, declared)


def _decoder_options(max_pixels: int) -> dict[str, str]:
    """A limit on frame sizes that only the decoder sees. FFmpeg counts padding too, so it has some slack."""
    return {"max_pixels": str(min(2 * max_pixels + 2**20, 2**31 - 1))}
