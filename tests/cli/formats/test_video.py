"""Video in, video out."""

import os
import socket
import struct
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import segmeans as sm
from segmeans.cli.formats import read_video, write_video

DARK, LIGHT = (200, 30, 40), (60, 220, 240)


def scene(height=32, width=48, count=6):
    """A dark block in the top left corner, which grows."""
    frames = np.full((count, height, width, 3), LIGHT, np.uint8)
    for index, frame in enumerate(frames):
        frame[: height // 2, : 8 + 2 * index] = DARK
    return frames


def write(
    name,
    frames,
    codec="ffv1",
    stored="bgr0",
    given="rgb24",
    rate=25,
    times=None,
    sound=None,
    hertz=44_100,
    layout="mono",
    prepare=None,
    **options,
):
    with av.open(name, "w", options=options) as container:
        stream = container.add_stream(codec, rate)
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = stored
        if times:
            stream.codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        if sound:
            track = container.add_stream(sound, hertz, layout=layout)
            tone = av.AudioFrame.from_ndarray(
                (np.sin(np.arange(hertz // 4) / 9) * 9000).astype("i2")[None], "s16", "mono"
            )
            tone.sample_rate, tone.pts = hertz, 0
            container.mux([*track.encode(tone), *track.encode()])
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, given)
            frame.pts = times[index] if times else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def read(name, layout="rgb24"):
    with av.open(name) as container:
        return np.array([frame.to_ndarray(format=layout) for frame in container.decode(video=0)])


def times(name):
    with av.open(name) as container:
        return [frame.time for frame in container.decode(video=0)]


def close(made, expected):
    """Lossy codecs blur edges, so this compares the typical pixel."""
    return made.shape == expected.shape and np.percentile(np.abs(made.astype(int) - expected), 85) <= 5


@pytest.mark.parametrize("suffix", ["mp4", "mov", "webm", "mkv"])
@pytest.mark.parametrize("size", [(64, 96), (63, 95)])
def test_frames_size_rate_and_colours_are_kept(ok, suffix, size):
    frames = scene(*size)
    write("in.avi", frames, rate=Fraction(30000, 1001))
    entry = ok("in.avi", "-o", f"out.{suffix}")
    assert (entry["pages"], [row["center"] for row in entry["classes"]]) == (6, [list(DARK), list(LIGHT)])
    assert close(read(f"out.{suffix}"), frames)
    with av.open(f"out.{suffix}") as container:
        assert container.streams.video[0].average_rate == Fraction(30000, 1001)


def test_labels_are_the_segmenters_exactly(cli, ok):
    frames = np.random.default_rng(0).integers(0, 256, (4, 15, 17, 3), np.uint8)
    write("in.mkv", frames)
    entry = ok("in.mkv", "-k", 4, "--labels", ".", "--overview", "look.png")
    segmenter = sm.Segmenter(4)
    expected = np.array([segmenter(frame).labels for frame in frames])
    assert entry["output"] == "in.segmented.mp4"
    assert np.array_equal(read(entry["labels"], "gray"), expected)
    assert [row["count"] for row in entry["classes"]] == np.bincount(expected.ravel()).tolist()
    assert Path("look.png").read_bytes()[1:4] == b"PNG"
    assert cli("in.mkv", "--labels", "labels.mp4").failed("lossless")


def test_variable_frame_rate(ok):
    write("in.mp4", scene(), "libx264", "yuv420p", times=[0, 10, 20, 500, 533, 2000])
    assert times(ok("in.mp4")["output"]) == times("in.mp4") == [0, 0.01, 0.02, 0.5, 0.533, 2]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("in.h264", "libx264"),
        ("in.avi", "libx264"),
        ("in.avi", "mpeg4"),
        ("in.ts", "libx264"),
        ("in.mpg", "mpeg2video"),
    ],
)
def test_other_containers_keep_an_even_pace(ok, name, codec):
    write(name, scene(64, 96, 12), codec, "yuv420p")
    made = times(ok(name)["output"])
    assert made == pytest.approx(np.arange(12) / 25)


@pytest.mark.parametrize(
    ("degrees", "flip"), [(90, False), (180, False), (270, False), (0, True), (90, True)]
)
def test_rotation_and_pixel_shape(ok, degrees, flip):
    def prepare(stream):
        stream.set_display_rotation(degrees, hflip=flip)
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    write("in.mov", scene(), "png", "rgb24", prepare=prepare)
    expected = np.rot90(scene(), degrees // 90, (1, 2))
    with av.open(ok("in.mov")["output"]) as container:
        assert container.streams.video[0].sample_aspect_ratio == (0.5 if degrees % 180 else 2)
        assert next(container.decode()).rotation == 0
    assert close(read("in.segmented.mp4"), expected[:, :, ::-1] if flip else expected)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm"])
@pytest.mark.parametrize("aspect", [Fraction(4, 3), Fraction(10, 11), Fraction(1)])
def test_every_container_keeps_the_pixel_shape(ok, suffix, aspect):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = aspect

    write("in.mov", scene(64, 320), "png", "rgb24", sound="aac", prepare=prepare)
    entry = ok("in.mov", "-o", f"out.{suffix}", "--labels", ".")
    for name in (entry["output"], entry["labels"]):
        with av.open(name) as container:
            assert (container.streams.video[0].sample_aspect_ratio or 1) == aspect
            assert "title" not in container.streams.video[0].metadata
    assert close(read(entry["output"]), scene(64, 320))


def add_crop(name, width, height, right, down):
    """Give a MOV of PNG frames a window whose centre is that far from the frame's."""
    content = bytearray(Path(name).read_bytes())
    box = struct.pack(">I4s8i", 40, b"clap", width, 1, height, 1, right, 1, down, 1)
    at = content.rindex(b"moov")
    for parent in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"png "):
        at = content.index(parent, at)
        content[at - 4 : at] = (int.from_bytes(content[at - 4 : at]) + len(box)).to_bytes(4)
    Path(name).write_bytes(content[: at + 82] + box + content[at + 82 :])


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_crop_is_applied_before_the_rotation(ok, degrees):
    write(
        "in.mov", scene(), "png", "rgb24", sound="aac", prepare=lambda one: one.set_display_rotation(degrees)
    )
    add_crop("in.mov", 30, 20, -4, 2)
    expected = np.rot90(scene()[:, 8:28, 5:35], degrees // 90, (1, 2))
    assert np.array_equal(read(ok("in.mov", "-o", "out.mkv")["output"]), expected)


@pytest.mark.parametrize("name", ["in.mkv", "in.mov"])
def test_the_default_stream_is_read(ok, name):
    with av.open(name, "w") as container:
        streams = [container.add_stream("libx264rgb", 25, {"qp": "0"}) for _ in range(2)]
        streams[1].disposition = av.stream.Disposition.default.value
        for stream in streams:
            context = stream.codec_context
            context.width, context.height, context.pix_fmt = 8, 8, "rgb24"
        for stream, colour in zip(streams, (DARK, LIGHT), strict=True):
            frame = av.VideoFrame.from_ndarray(np.full((8, 8, 3), colour, np.uint8), "rgb24")
            container.mux([*stream.encode(frame), *stream.encode()])
    assert [row["center"] for row in ok(name)["classes"]] == [list(LIGHT)]


def test_a_title_in_another_encoding_is_no_obstacle(ok):
    write("in.mov", scene(), "png", "rgb24", prepare=lambda stream: stream.metadata.update(title="cafe noir"))
    Path("in.mov").write_bytes(Path("in.mov").read_bytes().replace(b"cafe noir", b"caf\xe9 noir"))
    assert ok("in.mov")["pages"] == 6


def heard(name):
    """The codec of the sound, and its length in seconds."""
    with av.open(name) as container:
        codec = container.streams.audio[0].codec_context.codec.canonical_name
        return codec, sum(frame.samples / frame.sample_rate for frame in container.decode(audio=0))


@pytest.mark.parametrize(
    ("name", "sound", "hertz", "output", "kept"),
    [
        ("in.mp4", "aac", 44_100, "out.mp4", "aac"),
        ("in.avi", "pcm_s16le", 44_100, "out.mp4", "aac"),
        ("in.avi", "pcm_s16le", 44_100, "out.mkv", "pcm_s16le"),
        ("in.mp4", "aac", 44_100, "out.webm", "opus"),
        ("in.ts", "aac", 44_100, "out.mp4", "aac"),
        ("in.mkv", "flac", 44_100, "out.mov", "aac"),
        ("in.avi", "mp3", 44_100, "out.mp4", "mp3"),
        ("in.avi", "mp3", 8_000, "out.mp4", "aac"),
        ("in.mkv", "mp3", 11_025, "out.mp4", "aac"),
        ("in.avi", "mp3", 8_000, "out.mkv", "mp3"),
    ],
)
def test_sound_is_kept(ok, name, sound, hertz, output, kept):
    write(name, scene(), "libx264", "yuv420p", sound=sound, hertz=hertz)
    ok(name, "-o", output)
    assert heard(output) == (kept, pytest.approx(heard(name)[1], abs=0.05))


def test_sound_may_change_its_rate_and_channels(ok):
    for name, hertz, layout in [("a.ts", 48_000, "stereo"), ("b.ts", 44_100, "5.1")]:
        options = {"hertz": hertz, "layout": layout, "mpegts_flags": "initial_discontinuity"}
        write(name, scene(), "libx264", "yuv420p", sound="ac3", **options)
    Path("in.ts").write_bytes(Path("a.ts").read_bytes() + Path("b.ts").read_bytes())
    ok("in.ts", "-o", "out.webm")
    assert heard("out.webm") == ("opus", pytest.approx(heard("in.ts")[1], abs=0.05))


@pytest.mark.parametrize(
    ("codec", "stored", "width"),
    [
        ("libx264", "yuv420p10le", 64),
        ("ffv1", "yuv420p12le", 63),
        ("ffv1", "yuv422p10le", 64),
        ("ffv1", "yuva420p10le", 64),
    ],
)
def test_deep_colours_are_right_on_the_way_in_and_out(ok, codec, stored, width):
    write("in.mkv", np.full((2, 48, width, 3), (200, 30, 30), np.uint8), codec, stored)
    entry = ok("in.mkv", "-k", 1)
    assert np.allclose(np.divide(entry["classes"][0]["center"], 257), (200, 30, 30), atol=3)
    assert np.allclose(read(entry["output"]), (200, 30, 30), atol=4)


@pytest.mark.parametrize("codec", ["libvpx", "libvpx-vp9"])
def test_webm_alpha_leaves_pixels_out(ok, codec):
    def prepare(stream):
        stream.codec_context.options = {"auto-alt-ref": "0", "crf": "4", "b": "10M"}

    frames = np.full((3, 32, 64, 4), 255, np.uint8)
    frames[:, :, :32, 3] = 0
    write("in.webm", frames, codec, "yuva420p", "rgba", prepare=prepare)
    entry = ok("in.webm")
    assert (entry["pages"], entry["left_out"]) == (3, 3 * 32 * 32)
    assert close(read(entry["output"], "rgba")[..., 3], frames[..., 3])


@pytest.mark.parametrize("alpha", [0, 255])
def test_a_palettes_alpha_leaves_pixels_out(ok, alpha):
    palette = np.full((256, 4), 255, np.uint8)
    palette[1] = alpha, *DARK
    with av.open("in.mov", "w") as container:
        stream = container.add_stream("png", 25)
        stream.codec_context.width, stream.codec_context.height, stream.codec_context.pix_fmt = 8, 8, "pal8"
        frame = av.VideoFrame.from_ndarray((np.eye(8, dtype=np.uint8), palette), "pal8")
        container.mux([*stream.encode(frame), *stream.encode()])
    entry = ok("in.mov")
    assert (entry["left_out"], entry["output"][-3:]) == ((0, "mp4") if alpha else (8, "mkv"))


@pytest.mark.parametrize("name", ["in.mkv", "in.mov"])
@pytest.mark.parametrize("rate", [50, 60, 120, 240])
def test_a_gif_of_a_quick_video_has_no_delay_under_20_ms(ok, name, rate):
    write(name, scene(count=19), *(() if name == "in.mkv" else ("png", "rgb24")), rate=rate)
    with Image.open(ok(name, "-o", "out.gif")["output"]) as gif:
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert min(delays) >= 20
    assert sum(delays) == pytest.approx(19_000 / rate, abs=20)


def test_a_gif_has_the_exact_colours_and_times(cli, ok):
    frames = scene()
    frames[2:4, 16:] = 0, 250, 0  # The palette changes, and changes back.
    write("in.mkv", frames, sound="aac", times=[0, 40, 50, 500, 540, 1000])
    ok("in.mkv", "-k", 3, "-o", "out.gif")
    with Image.open("out.gif") as gif:
        shown = [(np.array(one.convert("RGB")), one.info["duration"]) for one in ImageSequence.Iterator(gif)]
        assert gif.info["loop"] == 0
    assert np.array_equal([pixels for pixels, _ in shown], frames[[0, 1, 3, 4, 5]])
    assert [duration for _, duration in shown] == pytest.approx([40, 460, 40, 460, 40], abs=10)
    write(
        "noise.mkv", np.random.default_rng(0).integers(0, 256, (1, 20, 20), "u1"), stored="gray", given="gray"
    )
    assert np.array_equal(read(ok("noise.mkv", "-k", 256, "-o", "noise.gif")["output"]), read("noise.mkv"))


@pytest.mark.parametrize(
    ("stored", "given"), [("gray16le", "gray16le"), ("bgra", "rgba"), ("gbrp16le", "rgb48le")]
)
def test_depth_and_transparency_are_kept(cli, ok, stored, given):
    frames = {
        "gray16le": scene()[..., 0] + np.uint16(33001),
        "rgba": np.concatenate((scene(), scene()[..., :1]), axis=3),
        "rgb48le": scene() + np.uint16(33001),
    }[given]
    write("in.mkv", frames, stored=stored, given=given)
    assert np.array_equal(read(ok("in.mkv")["output"], given), frames)
    assert cli("in.mkv", "-o", "out.mp4").failed("would lose")


def test_ten_bits_and_their_colour_tags_stay(ok):
    def prepare(stream):
        stream.codec_context.color_primaries, stream.codec_context.color_trc = 9, 18

    write("in.mp4", scene(), "libx264", "yuv420p10le", prepare=prepare)
    with av.open(ok("in.mp4")["output"]) as container:
        frame = next(container.decode())
    assert (frame.format.name, frame.color_primaries, frame.color_trc) == ("yuv420p10le", 9, 18)


@pytest.mark.parametrize(
    ("stored", "space", "full"), [("yuv444p", "ITU709", False), ("yuv444p", "ITU601", True)]
)
def test_the_colour_matrix_and_range_are_heeded(ok, stored, space, full):
    with av.open("in.mkv", "w") as container:
        frame = av.VideoFrame.from_ndarray(scene()[0], "rgb24")
        frame = frame.reformat(
            format=stored, dst_colorspace=space, dst_color_range="JPEG" if full else "MPEG"
        )
        stream = container.add_stream("ffv1", 25)
        context = stream.codec_context
        context.width, context.height, context.pix_fmt = 48, 32, stored
        context.colorspace, context.color_range = frame.colorspace, frame.color_range
        container.mux([*stream.encode(frame), *stream.encode()])
    assert np.allclose([row["center"] for row in ok("in.mkv")["classes"]], [DARK, LIGHT], atol=2)


def test_grey_video_with_a_mask_and_one_shared_model(cli, ok):
    write(
        "in.mkv",
        np.array([np.full((8, 8), level, "u1") for level in (10, 20, 200)]),
        stored="gray",
        given="gray",
    )
    Image.fromarray(np.eye(8, dtype=bool)).save("mask.png")
    assert cli("in.mkv", "--save-model", "model.json").failed("--shared", status=2)
    entry = ok("in.mkv", "--shared", "--save-model", "model.json", "--mask", "mask.png", "-o", "out.mkv")
    assert (entry["thresholds"], entry["left_out"]) == ([107.5], 3 * 56)
    assert read("out.mkv", "gray")[:, 0, :2].tolist() == [[15, 0], [15, 0], [200, 0]]
    assert close(read(ok("in.mkv", "--model", "model.json")["output"])[:, 0, 0, 0], np.array([15, 15, 200]))


NOISE = np.random.default_rng(0).integers(0, 256, (8, 32, 32, 3), np.uint8)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("in.mp4", "mpeg4", {}),
        ("in.mp4", "mpeg4", {"movflags": "faststart"}),
        ("in.mkv", "mpeg4", {}),
        ("in.avi", "mpeg4", {}),
        ("in.flv", "flv", {}),
        ("in.wmv", "wmv2", {}),
        ("in.mxf", "mpeg2video", {}),
        ("in.y4m", "wrapped_avframe", {}),
    ],
)
def test_a_truncated_video_leaves_nothing(cli, ok, snapshot, name, codec, options):
    write(name, NOISE, codec, "yuv420p", **options)
    os.remove(ok(name)["output"])
    with av.open(name) as container:
        boundary = [packet.pos for packet in container.demux()][5]
    for length in (boundary + 20, boundary, os.path.getsize(name) * 3 // 10, 40):
        os.truncate(name, length)
        assert cli(name).failed(name, "truncated")
        assert list(snapshot()) == [name]


def test_an_flv_that_gives_only_its_duration_is_held_to_that(cli, ok):
    write("in.flv", NOISE, "flv", "yuv420p", rate=2)
    with av.open("in.flv") as container:
        boundary = [packet.pos for packet in container.demux()][3]
    Path("in.flv").write_bytes(Path("in.flv").read_bytes().replace(b"filesize", b"whatever"))
    assert ok("in.flv")["pages"] == 8
    os.truncate("in.flv", boundary)
    assert cli("in.flv", "--force").failed("truncated")


@pytest.mark.parametrize("suffix", ["mp4", "webm", "mkv", "gif"])
def test_a_full_disk_at_any_byte_keeps_the_old_file(cli, ok, snapshot, suffix):
    resource = pytest.importorskip("resource")
    write("in.mkv", NOISE, sound="aac")
    size = os.path.getsize(ok("in.mkv", "-o", f"out.{suffix}")["output"])
    before, limits = snapshot(), resource.getrlimit(resource.RLIMIT_FSIZE)
    for limit in (200, 700, size // 2, size - 100, size - 1):  # The error itself is captured in a file.
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limits[1]))
        try:
            done = cli("in.mkv", "-o", f"out.{suffix}", "--force")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert done.failed(f"cannot write out.{suffix}", "too large")
        assert snapshot() == before


def test_a_wrong_call_to_pyav_is_not_blamed_on_the_file(cli, monkeypatch):
    write("in.mkv", scene())
    monkeypatch.setattr(read_video, "ANY_TITLE", {"no_such_keyword": 1})
    done = cli("in.mkv")
    assert done.failed("segmeans itself", "no_such_keyword") and "damaged" not in done.err


def test_an_interrupted_video_leaves_nothing(cli, snapshot, monkeypatch):
    add_frame = write_video.Film.add_frame

    def interrupt(film, frame):
        if frame.time > 100:
            raise KeyboardInterrupt
        add_frame(film, frame)

    write("in.mkv", scene())
    monkeypatch.setattr(write_video.Film, "add_frame", interrupt)
    assert cli("in.mkv", "--labels", ".").failed("interrupted", status=130)
    assert list(snapshot()) == ["in.mkv"]


def test_max_pixels_is_for_each_frame(cli, ok):
    write("in.mkv", scene())
    assert cli("in.mkv", "--max-pixels", 32 * 48 - 1).failed("--max-pixels")
    ok("in.mkv", "--max-pixels", 32 * 48)


def test_only_the_local_file_named_is_opened(cli, ok):
    write("in.mkv", scene())
    Path("list.mkv").write_text("ffconcat version 1.0\nfile in.mkv\n")
    assert cli("list.mkv").failed("list.mkv")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/in.mkv"
        assert cli(url).failed("No such file")
        os.renames("in.mkv", url)  # Folders called "http:" and so on.
        assert os.path.isfile(ok(url)["output"])
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_spliced_stream_plays_on(ok):
    write("part.ts", scene(), "libx264", "yuv420p", sound="aac", mpegts_flags="initial_discontinuity")
    Path("in.ts").write_bytes(Path("part.ts").read_bytes() * 2)
    assert np.diff(times(ok("in.ts")["output"])) == pytest.approx([0.04] * 11)


def test_deep_video_takes_a_palette_and_gives_a_shallow_foreground(ok):
    write("in.mp4", scene(), "libx264", "yuv420p10le")
    entry = ok("in.mp4", "--palette", "#c81e28", "--within", 20, "--objects", "t.csv")
    assert (entry["dtype"], entry["classes"][0]["hex"], entry["objects"]) == ("uint16", "#c81e28", 6)
    assert len(read(ok("in.mp4", "--foreground", "-o", "out.webm")["output"])) == 6
