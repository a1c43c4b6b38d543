"""Carrying a track of sound over to another container."""

from fractions import Fraction
from io import BytesIO
from typing import Any

import av

from .reading import decoding

# The codecs that are copied into each container. FFmpeg allows more, but players do not know them there.
_COMMON = ("aac", "mp3", "ac3", "eac3", "alac")
_PCM = ("pcm_s16le", "pcm_s16be", "pcm_s24le", "pcm_s24be", "pcm_f32le")
_COPIED = {
    "mp4": (*_COMMON, "opus", "flac"),
    "mov": (*_COMMON, *_PCM),
    "webm": ("opus", "vorbis"),
    "matroska": (*_COMMON, *_PCM, "opus", "flac", "vorbis", "dts"),
}
_RATE = 48_000


class Track:
    """The packets of `source`, copied or else encoded again, on a clock that begins at `start` seconds."""

    def __init__(self, source: Any, container: Any, start: Fraction) -> None:
        self._container, self._start = container, start
        self._last: tuple[int, int] | None = None  # The time and duration of the last packet.
        self._heard: Any = None  # The format, layout and rate that the resampler takes.
        self._resampler: Any = None
        self._copied = _fits(source, container.format.name)
        if self._copied:
            self._stream = container.add_stream_from_template(source)
        else:
            self._stream = container.add_stream(
                "libopus" if container.format.name == "webm" else "aac",
                _RATE,
                layout="mono" if source.codec_context.layout.nb_channels == 1 else "stereo",
            )
        self._stream.disposition = source.disposition.value
        if source.language:
            self._stream.metadata["language"] = source.language

    def add(self, packet: Any) -> None:
        if packet.dts is not None:
            time = packet.dts - round(self._start / packet.time_base)
            if self._last and time <= self._last[0]:  # The clock of a spliced stream runs back.
                time = sum(self._last)
            packet.pts = packet.dts = time
            self._last = time, packet.duration or 1
        if not self._copied:
            with decoding():
                decoded = [part for samples in packet.decode() for part in self._resample(samples)]
            for samples in decoded:
                self._container.mux(self._stream.encode(samples))
        elif packet.size:
            packet.stream = self._stream
            self._container.mux(packet)

    def finish(self) -> None:
        if not self._copied:
            self._container.mux(self._stream.encode())

    def _resample(self, samples: Any) -> list[Any]:
        """The encoder takes one kind of sound, but a broadcast can go from stereo to surround and back."""
        heard = samples.format.name, samples.layout.name, samples.sample_rate
        if heard != self._heard:
            context = self._stream.codec_context
            self._heard, self._resampler = heard, av.AudioResampler(context.format, context.layout, _RATE)
        parts = self._resampler.resample(samples)
        for part in parts:  # The encoder also takes one time base.
            if part.pts is not None:
                part.pts = round(part.pts * part.time_base * _RATE)
            part.time_base = Fraction(1, _RATE)
        return parts


def _fits(source: Any, name: str) -> bool:
    """Whether a track can be copied. A container may take a codec at some rates only, so a trial is made."""
    if source.codec_context.codec.canonical_name not in _COPIED[name]:
        return False
    try:
        with av.open(BytesIO(), "w", format=name) as trial:
            trial.add_stream_from_template(source)
            trial.start_encoding()
    except av.FFmpegError:
        return False
    return True
