"""Kinds of file that the public samples lack, and bad files."""

import gzip
import io
import logging
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps, ImageSequence

from segmeans.cli.formats import read_pillow, read_tiff
from segmeans.cli.formats.reading import read_picture

pytestmark = pytest.mark.usefixtures("cli")

NOISE = np.random.default_rng(0).integers(0, 256, (3, 12, 16, 3), np.uint8)
DEEP = np.random.default_rng(1).integers(0, 65536, (12, 16, 4), np.uint16)
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def pages(name):
    return [page.samples() for page in read_picture(Path(name), 10**9).pages]


def save_frames(name, frames, **options):
    first, *rest = map(Image.fromarray, frames)
    first.save(name, save_all=True, append_images=rest, **options)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_orientation(ok, orientation, suffix):
    image = Image.fromarray(np.dstack((NOISE[0], NOISE[1, ..., 0] | 16)))
    image.getexif()[274] = orientation
    image.save(f"in.{suffix}", exif=image.getexif(), dpi=(100, 200))
    upright = np.asarray(ImageOps.exif_transpose(image))
    assert np.array_equal(pages(f"in.{suffix}")[0], upright)
    with Image.open(ok(f"in.{suffix}")["output"]) as made:
        assert np.array_equal(np.asarray(made)[..., 3], upright[..., 3])
        assert made.info["dpi"] == pytest.approx((100, 200) if orientation < 5 else (200, 100), abs=0.02)


@pytest.mark.parametrize("output", ["out.png", "out.tif"])
def test_16_bit_colour_keeps_depth_alpha_and_profile(ok, output):
    pixels = np.array([[[1, 2, 60001, 4097], [50001, 3, 4, 65535]]], np.uint16)
    tifffile.imwrite("in.tif", pixels, photometric="rgb", iccprofile=SRGB)
    ok("in.tif", "-o", output)
    assert np.array_equal(imagecodecs.imread(output), pixels)
    with Image.open(output) as made:
        assert made.info["icc_profile"] == SRGB


def test_a_profile_that_no_longer_applies_is_dropped(ok, data):
    with Image.open(ok(next(data.glob("formats/icc/Kiara*")), "-o", ".")["output"]) as made:
        assert (made.mode, made.info.get("icc_profile")) == ("RGB", None)


@pytest.mark.parametrize(
    "encode",
    [
        lambda pixels: b"P6 16 12 65535\n" + pixels.astype(">u2").tobytes(),
        lambda pixels: b"P3\n# words\n16 12\n65535\n" + " ".join(map(str, pixels.ravel())).encode(),
        lambda pixels: imagecodecs.jpeg2k_encode(pixels, reversible=True),
    ],
)
def test_formats_where_pillow_would_lose_depth(encode):
    Path("in").write_bytes(encode(DEEP[..., :3].copy()))
    assert np.array_equal(pages("in"), [DEEP[..., :3]])


def test_deep_avif_and_animated_png():
    Path("in.avif").write_bytes(imagecodecs.avif_encode(DEEP[..., :3] >> 6, 100, bitspersample=10))
    assert np.abs(pages("in.avif")[0].astype(int) - DEEP[..., :3]).max() < 64
    Path("in.png").write_bytes(imagecodecs.apng_encode(np.stack((DEEP, DEEP[::-1]))))
    assert np.array_equal(pages("in.png"), [DEEP, DEEP[::-1]])


@pytest.mark.parametrize(
    ("name", "loop", "plays"), [("in.gif", 2, 3), ("in.gif", 0, 0), ("in.png", 2, 2), ("in.webp", 2, 2)]
)
def test_an_animation_has_one_model_and_keeps_its_frames_and_timing(ok, name, loop, plays):
    frames = [np.full((4, 6, 3), level, np.uint8) for level in (10, 20, 200)]
    save_frames(name, frames, duration=[30, 70, 1250], loop=loop, lossless=True)
    with Image.open(ok(name)["output"]) as made:
        shown = [
            (frame.convert("L").getpixel((0, 0)), frame.info["duration"])
            for frame in ImageSequence.Iterator(made)
        ]
        assert (shown, made.info["loop"]) == ([(15, 30), (15, 70), (200, 1250)], plays)


def test_previews_are_not_pages():
    save_frames("in.mpo", NOISE)
    save_frames("in.png", NOISE, default_image=True)
    with tifffile.TiffWriter("in.tif") as tiff:
        tiff.write(NOISE[0], metadata=None)
        tiff.write(NOISE[0, ::2, ::2], subfiletype=1, metadata=None)
    assert len(pages("in.mpo")) == len(pages("in.tif")) == 1
    assert np.array_equal(pages("in.png"), NOISE[1:])


@pytest.mark.parametrize("metadata", [None, {}])
def test_pages_of_differing_size_depth_and_colour_stay_in_order(ok, metadata):
    given = [np.full((5, 6), 1, "u1"), np.full((7, 8, 3), (9, 0, 0), "u2"), np.full((5, 6), 1, "u1")]
    with tifffile.TiffWriter("in.tif") as tiff:
        for page in given:
            tiff.write(page, metadata=metadata)
    with tifffile.TiffFile(ok("in.tif")["output"]) as tiff:
        made = [(page.shape, page.asarray()[0, 0].tolist()) for page in tiff.pages]
    assert made == [((5, 6, 3), [257] * 3), ((7, 8, 3), [9, 0, 0]), ((5, 6, 3), [257] * 3)]


def test_pages_on_different_scales_are_refused(cli):
    for dtype in ("u1", "f4"):
        tifffile.imwrite("in.tif", np.zeros((5, 5), dtype), append=True)
    assert cli("in.tif").failed("float32 and uint8")


@pytest.mark.parametrize("kind", [{"imagej": True}, {"ome": True}, {"imagej": True, "truncate": True}])
def test_a_hyperstack_keeps_its_axes_and_its_channels_are_bands(ok, kind):
    stack = np.zeros((2, 3, 2, 5, 6), np.uint16)
    stack[1, 2, 1] = 900
    tifffile.imwrite("in.tif", stack, metadata={"axes": "TZCYX"}, **kind)
    entry = ok("in.tif", "--labels", "labels.tif")
    assert [row["center"] for row in entry["classes"]] == [[0, 0], [0, 900]]
    assert np.array_equal(tifffile.imread("labels.tif"), stack[:, :, 1] > 0)
    assert np.array_equal(tifffile.imread("in.segmented.tif"), stack)


@pytest.mark.parametrize("compression", [None, "tiff_lzw"])
@pytest.mark.parametrize("count", [1, 2])
def test_pages_copied_out_of_an_imagej_stack_with_its_description(compression, count):
    grey = NOISE[:count, ..., 0]
    first, *rest = map(Image.fromarray, grey)
    description = "ImageJ=1.53\nimages=5\nslices=5\n"
    first.save(
        "in.tif", description=description, compression=compression, save_all=count > 1, append_images=rest
    )
    assert np.array_equal(pages("in.tif"), grey)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (5, 1), (2, 5, 1), (3, 5, 3), (4, 1, 4), (1, 5, 5)])
def test_thin_grey_stacks_are_not_taken_for_colour(ok, shape):
    given = np.indices(shape).sum(axis=0).astype("i2") % 2
    with tifffile.TiffWriter("in.tif") as tiff:
        for page in given.reshape(-1, *shape[-2:]):
            tiff.write(page, metadata=None)
    assert np.array_equal(pages(ok("in.tif")["output"]), given.reshape(-1, *shape[-2:]))


@pytest.mark.parametrize(
    ("stored", "options", "shown"),
    [
        (np.array([[0, 65535]], "u2"), {"photometric": "miniswhite"}, [[65535, 0]]),
        (np.array([[[50, 0, 100, 100]]], "u1"), {"extrasamples": ["assocalpha"]}, [[[128, 0, 255, 100]]]),
        (np.array([[[0, 65535, 65535, 0]]], "u2"), {"photometric": "separated"}, [[[65535, 0, 0]]]),
        (np.array([[[76, 85, 255]]], "u1"), {"photometric": "ycbcr", "subsampling": (1, 1)}, [[[254, 0, 0]]]),
        (np.array([[[255, 128, 128]]], "u1"), {"photometric": "icclab"}, [[[255, 255, 255]]]),
        (np.full((8, 8, 3), (254, 0, 0), "u1"), {"compression": "jpeg"}, [[[254, 0, 0]] * 8] * 8),
        (
            np.array([[0, 1]], "u1"),
            {
                "colormap": np.full((3, 256), 257, "u2"),
                "photometric": "palette",
                "extratags": [(42113, "s", 0, "0", False)],
            },
            [[[1, 1, 1, 0], [1, 1, 1, 255]]],
        ),
    ],
)
def test_tiff_colour_models(stored, options, shown):
    tifffile.imwrite("in.tif", stored, **options)
    assert pages("in.tif")[0].tolist() == shown


def test_a_tiffs_mask_page_is_transparency(ok):
    with tifffile.TiffWriter("in.tif") as tiff:
        tiff.write(NOISE[0], metadata=None)
        tiff.write(NOISE[0, ..., 0] > 99, subfiletype=4, photometric="mask", metadata=None)
    entry = ok("in.tif")
    assert (entry["pages"], entry["left_out"]) == (1, (NOISE[0, ..., 0] <= 99).sum())


def test_a_nodata_tag_with_too_few_digits(ok):
    pixels = np.array([[np.finfo("f4").min, 1, 2]], "f4")
    tifffile.imwrite("in.tif", pixels, extratags=[(42113, "s", 0, "-3.40282e+38", False)])
    assert ok("in.tif")["left_out"] == 1


def test_files_that_are_not_images(cli):
    Path("empty.png").touch()
    Path("words.png").write_text("These are only words.\n" * 9)
    Path("page.eps").write_text("%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n")
    os.mkfifo("pipe.png")
    causes = {
        "absent.png": "No such file",
        "empty.png": "is empty",
        "words.png": "not an image",
        "page.eps": "not an image",
        "pipe.png": "not a regular",
    }
    for name, cause in causes.items():
        assert cli(name).failed(name, cause)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        *(
            (f"in.{suffix}", lambda name: Image.fromarray(NOISE[0]).save(name))
            for suffix in ("png", "jpg", "bmp", "ppm", "webp", "tif")
        ),
        *(
            (f"in.{suffix}", lambda name: save_frames(name, NOISE))
            for suffix in ("png", "gif", "webp", "tif")
        ),
        ("in.jpg", lambda name: Image.fromarray(NOISE[0]).save(name, progressive=True)),
        ("in.tif", lambda name: tifffile.imwrite(name, NOISE, compression="lzw")),
        ("in.tif", lambda name: tifffile.imwrite(name, NOISE, imagej=True)),
        ("in.tif", lambda name: tifffile.imwrite(name, NOISE, imagej=True, truncate=True)),
        ("in.tif", lambda name: tifffile.imwrite(name, NOISE, truncate=True)),
    ],
)
def test_a_file_cut_anywhere_is_refused_or_still_whole(cli, monkeypatch, name, write):
    monkeypatch.setattr(logging.getLogger("tifffile"), "disabled", True)  # Nothing may rest on its log.
    write(name)
    whole, content = pages(name), Path(name).read_bytes()
    for length in range(len(content) - 1, 0, -7):
        os.truncate(name, length)
        try:
            read = pages(name)
        except ValueError as error:
            assert "truncated" in str(error), length
        else:
            assert np.array_equal(read, whole), length
    Path(name).write_bytes(content[: len(content) // 2])
    assert cli(name).failed(name, "truncated")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (bytes(128) + b"DICM" + bytes(99), ("DICOM", "pydicom")),
        (b"\x5c\1" + bytes(342) + b"n+1\0" + bytes(99), ("NIfTI", "nibabel")),
        (gzip.compress(b"\x5c\1" + bytes(342) + b"n+1\0" + bytes(99)), ("NIfTI", "nibabel")),
        (b"\x1c\2\0\0n+2\0" + bytes(999), ("NIfTI", "nibabel")),
    ],
    ids=["dcm", "nii", "nii.gz", "nii2"],
)
def test_another_format_is_named(cli, content, words):
    Path("scan").write_bytes(content)
    done = cli("scan")
    assert done.failed(*words)
    assert "truncated" not in done.err


@pytest.mark.parametrize(
    "fault",
    [
        lambda *_: [][0],
        lambda *_: np.moveaxis(np.zeros(1), 3, 4),
        lambda *_: imagecodecs.png_decode(b"", no_such_keyword=1),
    ],
)
@pytest.mark.parametrize(("name", "reader"), [("in.png", read_pillow), ("in.tif", read_tiff)])
def test_our_own_fault_is_not_blamed_on_the_file(cli, monkeypatch, fault, name, reader):
    Image.fromarray(NOISE[0]).save(name)
    monkeypatch.setattr(reader, "alike", fault)
    done = cli(name)
    assert done.failed("segmeans itself failed", reader.__name__)
    assert "damaged" not in done.err


def test_faint_alpha_is_clear(ok):
    pixels = np.full((8, 8, 4), (0, 0, 0, 1), np.uint8)
    pixels[:4, :4] = 200, 30, 30, 255
    Image.fromarray(pixels).save("in.png")
    assert ok("in.png", "-k", 1)["classes"][0]["center"] == [200, 30, 30]


def test_a_tiff_with_strips_missing(cli):
    tifffile.imwrite("in.tif", NOISE[0], compression="zlib", rowsperstrip=4, metadata=None)
    with tifffile.TiffFile("in.tif", mode="r+") as tiff:
        tiff.pages[0].tags["ImageLength"].overwrite(24)
    assert cli("in.tif").failed("missing")


def test_a_one_bit_png_with_a_transparent_level():
    Image.fromarray(np.array([[False, True]])).save("in.png", transparency=1)
    assert pages("in.png")[0].tolist() == [[[0, 255], [255, 0]]]


def test_a_png_with_a_wrong_checksum(cli, photo):
    content = bytearray(Path("photo.png").read_bytes())
    content[-13] ^= 1
    Path("photo.png").write_bytes(content)
    assert cli("photo.png").failed("damaged")


@pytest.mark.parametrize("suffix", ["tif", "gif", "png", "webp"])
def test_max_pixels_counts_every_page(cli, ok, suffix):
    save_frames(f"in.{suffix}", NOISE)
    assert cli(f"in.{suffix}", "--max-pixels", 575).failed("576", "--max-pixels")
    ok(f"in.{suffix}", "--max-pixels", 576)


def test_pillows_own_limit_does_not_apply(ok, photo, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    ok("photo.png")
    assert Image.MAX_IMAGE_PIXELS == 10


def write_bombs():
    """Small files that declare over a billion pixels, the stacks only when their pages are added up."""

    def encoded(name, **options):
        buffer = io.BytesIO()
        Image.new("RGB", (8, 8)).save(buffer, name, **options)
        return bytearray(buffer.getvalue())

    png = encoded("PNG", save_all=True, append_images=[Image.new("RGB", (8, 8), "red")], disposal=1)
    png[16:24] = struct.pack(">II", 50_000, 50_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    jpeg = encoded("JPEG")
    size = jpeg.index(b"\xff\xc0") + 5
    jpeg[size : size + 4] = struct.pack(">HH", 60_000, 60_000)
    gif = encoded("GIF", save_all=True, append_images=[Image.new("RGB", (8, 8), "red")])
    gif[6:10] = struct.pack("<HH", 30_000, 30_000)
    for name, content in {
        "a.png": png,
        "a.jpg": jpeg,
        "a.gif": gif,
        "a.ppm": b"P6 50000 50000 65535\n0",
    }.items():
        Path(name).write_bytes(content)
    for name, count, tile, tags in (
        ("stack.tif", 5, None, ("ImageWidth", "ImageLength", "RowsPerStrip")),
        ("tile.tif", 1, (16, 16), ("TileWidth", "TileLength")),
    ):
        tifffile.imwrite(name, np.zeros((count, 8, 8), "u1"), tile=tile, compression="zlib", metadata=None)
        with tifffile.TiffFile(name, mode="r+") as tiff:
            for page in list(tiff.pages):
                for tag in tags:
                    page.tags[tag].overwrite(64_000 if tile else 30_000)
    return ["a.png", "a.jpg", "a.gif", "a.ppm", "stack.tif", "tile.tif"]


CAPPED = """
import resource, sys
import segmeans.cli.batch
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**28,) * 2)
sys.exit(segmeans.cli.main())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is set from /proc")
def test_huge_declared_sizes_are_refused_under_a_memory_cap():
    names = write_bombs()
    done = subprocess.run([sys.executable, "-c", CAPPED, *names], capture_output=True, text=True, timeout=300)
    assert done.returncode == 1
    for name, line in zip(names, done.stderr.splitlines(), strict=True):
        assert name in line
        assert "--max-pixels" in line
