"""Encoding frames at the times that they came, with the sound."""

import math
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from . import gif
from .picture import Page
from .pyav import finish_pixel_shape, set_pixel_shape
from .read_video import PRECISE, Clip, Frame
from .write_sound import Track

# Each suffix's container and video codec.
_FORMATS = {
    ".mp4": ("mp4", "libx264"),
    ".mov": ("mov", "libx264"),
    ".webm": ("webm", "libvpx-vp9"),
    ".mkv": ("matroska", "ffv1"),
    ".gif": ("gif", "gif"),
}
_MOST_BITS = {"libx264": 10, "libvpx-vp9": 8, "gif": 8}
_OPTIONS = {
    "libx264": {"crf": "16", "preset": "veryfast"},
    "libvpx-vp9": {"crf": "20", "b": "0", "cpu-used": "5"},
    "gif": {"gifflags": "0"},  # Storing only what has changed goes wrong when the palette changes too.
}
_BT709 = 1
_TICK = Fraction(1, 90_000)
_GIF_STEP = Fraction(gif.SHORTEST_DELAY, 1000)  # In seconds.


def best_suffix(clip: Clip, page: Page) -> str:
    return ".mkv" if _lacks("libx264", clip, page) else ".mp4"


def check_format(path: Path, clip: Clip, page: Page, lossless: bool) -> None:
    """Refuse a name whose codec would lose depth or transparency."""
    suffix = path.suffix.lower()
    if lossless and suffix != ".mkv":
        raise ValueError(f"cannot write {path}: a video's labels must be lossless; name it .mkv")
    if suffix not in _FORMATS:
        raise ValueError(f"cannot write {path}: name a video {', '.join(_FORMATS)}")
    if suffix != ".mkv" and (lack := _lacks(_FORMATS[suffix][1], clip, page)):
        raise ValueError(f"cannot write {path}: it would lose {lack}; name it .mkv")


def _lacks(codec: str, clip: Clip, page: Page) -> str | None:
    if page.alpha is not None:
        return "the transparency"
    bits = min(clip.bits, 8 * page.pixels.itemsize)  # The result of --foreground has only 8.
    return f"some of the {bits} bits" if bits > _MOST_BITS[codec] else None


class Film:
    """A video being written, of pages `like` the one given. A context manager."""

    def __init__(self, path: Path, suffix: str, clip: Clip, like: Page, sound: bool) -> None:
        name, self._codec = _FORMATS[suffix]
        # MP4 rounds a late start to the movie's time scale.
        options = {"movie_timescale": str(_TICK.denominator)} if name in ("mp4", "mov") else {}
        # FFmpeg writes the file itself, as PyAV can lose an error from a Python file.
        # "file:" keeps it from taking the name for a URL.
        self._container: Any = av.open(f"file:{path}", "w", format=name, container_options=options)
        self._path, self._clip, self._reformatter = path, clip, VideoReformatter()
        self._durations: dict[int, int] = {}  # Of the frames that the encoder holds, by their time.
        self._due = Fraction(0)  # The earliest time for a GIF's next frame.

        deep = like.pixels.dtype == np.uint16
        names = ("gray", "gray16le") if like.grey else ("rgb24", "rgb48le")
        self._given = (names if like.alpha is None else ("rgba", "rgba64le"))[deep]
        self._yuv = self._codec not in ("ffv1", "gif")
        self._stream: Any = self._container.add_stream(self._codec, clip.rate, _OPTIONS.get(self._codec, {}))
        context: Any = self._stream.codec_context
        context.height, context.width = height, width = like.size
        self._stream.time_base = context.time_base = clip.stream.time_base
        if self._yuv:  # Every player knows 4:2:0, but it needs an even width and height.
            context.pix_fmt = ("yuv444p" if width % 2 or height % 2 else "yuv420p") + "10le" * deep
            context.colorspace = _BT709
        elif self._codec == "gif":
            context.pix_fmt = "pal8"
        else:
            context.pix_fmt = {"rgb24": "bgr0", "rgba": "bgra"}.get(self._given, self._given)
        context.color_range = ColorRange.MPEG if self._yuv else ColorRange.JPEG
        context.color_primaries, context.color_trc = clip.first.color_primaries, clip.first.color_trc
        aspect = clip.stream.sample_aspect_ratio or 1
        aspect = Fraction(aspect.numerator, aspect.denominator) ** (-1 if clip.orientation >= 5 else 1)
        self._display = None if aspect == 1 else aspect * width / height
        if self._display:
            set_pixel_shape(self._stream, aspect)

        sources = clip.container.streams.audio if sound and name != "gif" else ()
        self._tracks = {
            source.index: Track(source, self._container, clip.start)
            for source in sources
            if source.codec_context and source.codec_context.sample_rate  # Or no player could play it.
        }

    def __enter__(self) -> "Film":
        return self

    def __exit__(self, kind: Any, failure: BaseException | None, _: Any) -> None:
        try:
            with self._container:
                if failure is None:
                    self._mux(self._stream.encode())
                    for track in self._tracks.values():
                        track.finish()
        except av.FFmpegError as error:
            failure = failure or error  # The first is the one to report.
        if isinstance(failure, av.FFmpegError):  # Reading raises `Refused`, so this came from writing.
            raise OSError(failure.errno, failure.strerror) from failure
        if self._display and failure is None:
            finish_pixel_shape(self._path, self._display)

    def add_frame(self, frame: Frame) -> None:
        tick = self._clip.stream.time_base
        time = frame.time - round(self._clip.start / tick)
        duration = frame.duration
        if self._codec == "gif":
            if time * tick < self._due:
                return
            self._due = time * tick + _GIF_STEP
            duration = max(duration, math.ceil(_GIF_STEP / tick))  # It becomes the last frame's delay.
            image = _indexed(frame.page)
        else:
            page = frame.page if frame.page.alpha is None else frame.page.in_colour()
            image = self._reformatter.reformat(
                av.VideoFrame.from_ndarray(page.samples(), self._given),
                format=self._stream.codec_context.pix_fmt,
                interpolation=PRECISE,
                dst_colorspace=Colorspace.ITU709 if self._yuv else None,
                dst_color_range=ColorRange.MPEG if self._yuv else None,
            )
        image.time_base, image.pts = tick, time
        self._durations[time] = duration
        self._mux(self._stream.encode(image))

    def add_sound(self, packet: Any) -> None:
        """Takes a packet of any of the input's other streams."""
        if track := self._tracks.get(packet.stream.index):
            track.add(packet)

    def _mux(self, packets: list[Any]) -> None:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts, 0)  # Or the last frame would have none.
            self._container.mux(packet)


def _indexed(page: Page) -> av.VideoFrame:
    """A frame with a palette of exactly its colours."""
    page = page.in_colour().with_alpha()
    packed = page.samples().view(np.uint32)[..., 0]
    colours = np.unique(packed)
    if len(colours) > 256:
        raise ValueError(f"a frame has {len(colours):,} colours and GIF holds 256; name the result .mkv")
    palette = np.roll(np.resize(colours, 256).view(np.uint8).reshape(256, 4), 1, axis=1)  # Alpha first.
    indices = np.searchsorted(colours, packed).astype(np.uint8)
    return av.VideoFrame.from_ndarray((indices, palette), "pal8")  # type: ignore[arg-type]
