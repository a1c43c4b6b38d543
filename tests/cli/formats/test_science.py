"""Maps and microscopy: holes, bands, display tables, axes and calibration."""

import struct
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile

import segmeans as sm
from segmeans.cli.formats.reading import read_picture

pytestmark = pytest.mark.usefixtures("cli")

RAMP = np.arange(256, dtype=np.uint16) * 257
PLACE = [(33550, "d", 3, (10, 10, 0), False), (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0), False)]


def halves(left, right, dtype):
    return np.array([[left] * 16 + [right] * 16] * 32, dtype)


def read(name):
    return read_picture(Path(name), 10**9)


def centers(entry):
    return [row["center"] for row in entry["classes"]]


def heights():
    return halves(1000, 1200, "f4")


def write_tiles(tiles, shape=(32, 32), dtype="f4", **options):
    tifffile.imwrite("in.tif", iter(tiles), shape=shape, dtype=dtype, tile=(16, 16), metadata=None, **options)


def lerc_nan():
    valid = np.indices((16, 16))[0] >= 8
    tiles = [imagecodecs.lerc_encode(np.full((16, 16), level, "f4"), masks=valid) for level in (1000, 1200)]
    write_tiles(tiles * 2, compression="lerc")


def sparse(compression=None):
    tiles = [heights()[:16, :16], heights()[:16, 16:], None, None]
    write_tiles(tiles, compression=compression, extratags=[(42113, "s", 0, "-3.4e+38", False)])


def mask_after_overviews():
    with tifffile.TiffWriter("in.tif") as tiff:
        tiff.write(heights(), metadata=None)
        tiff.write(heights()[::2, ::2], subfiletype=1, metadata=None)
        tiff.write(np.indices((32, 32))[0] >= 16, subfiletype=4, photometric="mask", metadata=None)


def mask_beside():
    tifffile.imwrite("in.tif", heights())
    tifffile.imwrite("in.tif.msk", np.uint8(255) * (np.indices((32, 32))[0] >= 16))


@pytest.mark.parametrize(
    "write", [lerc_nan, sparse, lambda: sparse("lerc"), mask_after_overviews, mask_beside]
)
def test_a_maps_holes_are_left_out(ok, write):
    write()
    entry = ok("in.tif")
    assert (centers(entry), entry["left_out"]) == ([1000, 1200], 512)
    made = tifffile.imread(entry["output"])  # GDAL heeds no alpha beside floats, so holes must be no-data.
    assert (made.shape, (made >= 1000).sum()) == ((32, 32), 512)


def test_lerc_with_holes_in_one_band_and_with_alpha():
    bands, valid = np.arange(512, dtype="f4").reshape(2, 16, 16), np.ones((2, 16, 16), bool)
    valid[0, :4] = False
    options = {"compression": "lerc", "planarconfig": "contig"}
    tile = imagecodecs.lerc_encode(bands, masks=valid, planar=True)
    write_tiles([tile], (12, 10, 2), photometric="minisblack", **options)
    expected = np.dstack(np.where(valid, bands, np.nan))[:12, :10]
    assert np.array_equal(read("in.tif").pages[0].pixels, expected, equal_nan=True)

    tile = imagecodecs.lerc_encode(np.full((16, 16, 3), 7, "u1"), masks=valid[0])
    write_tiles([tile], (16, 16, 4), "u1", photometric="rgb", **options)
    assert np.array_equal(read("in.tif").pages[0].present(), valid[0])


@pytest.mark.parametrize(
    ("dtype", "missing", "left_out"), [("i2", -9999, 64), ("u2", 65535, 64), ("u2", 0, 0)]
)
def test_nodata_in_one_band(ok, dtype, missing, left_out):
    pixels = halves([100] * 5, [900] * 5, dtype)
    pixels[:2, :, 3] = missing
    tag = (42113, "s", 0, str(missing), False)
    tifffile.imwrite("in.tif", pixels, photometric="minisblack", planarconfig="contig", extratags=[tag])
    assert ok("in.tif")["left_out"] == left_out


def test_a_band_beside_rgb_is_clustered(ok):
    pixels = halves((1, 2, 3, 10), (1, 2, 3, 200), "u1")
    tifffile.imwrite("in.tif", pixels, photometric="rgb", extrasamples=["unspecified"])
    assert centers(ok("in.tif")) == [[1, 2, 3, 10], [1, 2, 3, 200]]
    assert np.array_equal(tifffile.imread("in.segmented.tif"), pixels)


@pytest.mark.parametrize(
    ("values", "dtype", "options"),
    [
        ([20, 180], "u1", {"imagej": True, "colormap": np.outer([0, 1, 0], RAMP).astype("u2")}),
        ([20, 180], "u1", {"ome": True, "colormap": np.outer([1, 1, 0], RAMP).astype("u2")}),
        ([20, 180], "u1", {"description": "ImageJ=1.54f\n", "metadata": None, "photometric": "miniswhite"}),
        ([12.5, 400], "f4", {"photometric": "miniswhite"}),
        ([-5, 400], "i2", {"photometric": "miniswhite"}),
    ],
)
def test_a_display_table_does_not_change_measurements(ok, values, dtype, options):
    tifffile.imwrite("in.tif", halves(*values, dtype), **options)
    assert centers(ok("in.tif")) == values


def test_an_indexed_picture_from_imagej_is_still_colour():
    colours = np.random.default_rng(0).integers(0, 256, (3, 256), np.uint16)
    tifffile.imwrite("in.tif", halves(20, 180, "u1"), imagej=True, colormap=colours * 256)
    assert np.array_equal(read("in.tif").pages[0].pixels[0, 0], colours[:, 20])


@pytest.mark.parametrize(
    ("axes", "shape", "photometric"),
    [
        ("YXC", (32, 48, 5), "minisblack"),
        ("YXC", (32, 48, 3), "rgb"),
        ("XYC", (48, 32, 5), "minisblack"),
        ("CYX", (3, 32, 48), "rgb"),
        ("ZYXC", (2, 32, 48, 5), "minisblack"),
        ("YXZC", (32, 48, 2, 5), "minisblack"),
        ("ZCYXS", (2, 5, 32, 48, 1), "minisblack"),
        ("ZCYX", (2, 5, 32, 48), "minisblack"),
    ],
)
def test_named_axes_are_followed(axes, shape, photometric):
    stored = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    tifffile.imwrite("in.tif", stored, photometric=photometric, metadata={"axes": axes})
    expected = np.moveaxis(stored, [axes.index(axis) for axis in "YXC"], (-3, -2, -1))
    expected = expected.reshape(-1, *expected.shape[-3:])
    assert np.array_equal([page.pixels for page in read("in.tif").pages], expected)


@pytest.mark.parametrize("tile", [(16, 16), None])
def test_a_slides_thumbnail_is_not_a_page(tile):
    options = {"description": "Aperio Image Library v12\n32x32|AppMag = 20", "metadata": None}
    with tifffile.TiffWriter("in.svs") as tiff:
        tiff.write(np.zeros((32, 32, 3), "u1"), tile=tile, **options)
        tiff.write(np.zeros((8, 8, 3), "u1"), **options)
    assert [page.size for page in read("in.svs").pages] == [(32, 32)]


def write_voxels(source, axes="ZYX"):
    stack = np.broadcast_to(halves(20, 180, "u2"), (*(2, 3, 5)[3 - len(axes[:-2]) :], 32, 32))
    if source == "imagej":
        options = {"resolution": (4, 4), "metadata": {"axes": axes, "unit": "\\u00B5m", "spacing": 2}}
    else:
        sizes = {
            "PhysicalSizeX": 0.25,
            "PhysicalSizeY": 0.25,
            "PhysicalSizeZ": 2000,
            "PhysicalSizeZUnit": "nm",
        }
        options = {"metadata": {"axes": axes, **sizes}}
    tifffile.imwrite("in.tif", stack, **{source: True}, **options)
    return stack


@pytest.mark.parametrize("source", ["imagej", "ome"])
@pytest.mark.parametrize("axes", ["YX", "ZYX", "TZCYX"])
def test_voxel_sizes_are_kept(ok, source, axes):
    stack = write_voxels(source, axes)
    entry = ok("in.tif", "--labels", ".")
    assert np.array_equal(tifffile.imread(entry["output"]), stack)
    for role in ("output", "labels"):
        with tifffile.TiffFile(entry[role]) as tiff:
            assert tiff.series[0].axes == (axes if role == "output" else axes.replace("C", ""))
            if source == "imagej":
                assert (tiff.imagej_metadata["unit"], tiff.imagej_metadata["spacing"]) == ("micron", 2)
                assert tiff.pages[0].resolution == (4, 4)
            else:
                pixels = tifffile.xml2dict(tiff.ome_metadata)["OME"]["Image"]["Pixels"]
                assert [pixels[f"PhysicalSize{axis}"] for axis in "XYZ"] == [0.25, 0.25, 2]


@pytest.mark.parametrize("axes", ["ZYX", "TZCYX"])
def test_a_result_with_pixels_left_out_keeps_its_voxels(ok, axes):
    write_voxels("imagej", axes)
    given, made = read("in.tif"), read(ok("in.tif", "--nodata", 20)["output"])
    assert (made.stacks, made.pages[0].scale.spacing(3)) == (given.stacks, ([2, 0.25, 0.25], "µm"))
    assert made.pages[0].present().sum() == 512


@pytest.mark.parametrize(("levels", "marker"), [((20, 180), 0), ((0, 1), 2)])
def test_grey_left_out_of_a_tiff_is_a_level_that_no_class_has(ok, levels, marker):
    tifffile.imwrite("in.tif", halves(*levels, "u1"))
    tifffile.imwrite("mask.tif", np.uint8(np.indices((32, 32))[0] >= 16))
    with tifffile.TiffFile(ok("in.tif", "--mask", "mask.tif", "-o", "out.tif")["output"]) as tiff:
        assert tiff.pages[0].tags.valueof(42113) == str(marker)
        assert tiff.asarray()[[0, 0, 31, 31], [0, 31, 0, 31]].tolist() == [marker, marker, *levels]


@pytest.mark.parametrize("words", [(), ("--foreground",)])
@pytest.mark.parametrize(
    ("dtype", "missing", "left_out"), [("i2", -9999, 96), ("u2", 65535, 96), ("u1", 0, 32), ("f4", -0.1, 96)]
)
def test_a_tag_and_an_option_leave_out_what_the_library_does(ok, dtype, missing, left_out, words):
    pixels = halves([10] * 2, [90] * 2, dtype)
    pixels[0], pixels[1:3, :, 1] = missing, missing
    options = {"photometric": "minisblack", "planarconfig": "contig"}
    tifffile.imwrite("in.tif", pixels, **options)
    tifffile.imwrite("tagged.tif", pixels, extratags=[(42113, "s", 0, str(missing), False)], **options)
    assert (sm.segment(pixels, nodata=missing).labels == 255).sum() == left_out
    assert ok("in.tif", "--nodata", missing, *words)["left_out"] == left_out
    assert ok("tagged.tif", *words)["left_out"] == left_out


def test_a_maps_scale_offset_names_and_rpcs_are_kept(ok):
    kept = [
        '<Item name="SCALE" sample="0" role="scale">0.01</Item>',
        '<Item name="OFFSET" sample="0" role="offset">-5</Item>',
        '<Item name="DESCRIPTION" sample="0" role="description">Höhe &amp; more</Item>',
    ]
    stale = '<Item name="STATISTICS_MEAN" sample="0">7</Item>'
    notes = f"<GDALMetadata>{''.join(kept)}{stale}</GDALMetadata>"
    tags = [*PLACE, (42112, "s", 0, notes.encode(), False), (50844, "d", 92, list(range(92)), False)]
    tifffile.imwrite("in.tif", halves(20, 180, "u2"), extratags=tags)
    entry = ok("in.tif", "--labels", ".")
    for role, expected in ("output", notes.replace(stale, "")), ("labels", None):
        with tifffile.TiffFile(entry[role]) as tiff:
            assert tiff.pages[0].tags.valueof(42112) == expected
            assert list(tiff.pages[0].tags[50844].value) == list(range(92))


@pytest.mark.parametrize(
    ("stored", "bits", "shown"),
    [
        (np.array([1000, -7], "i2"), 16, [1000, -7]),
        (np.array([[1000, -7, 0]] * 2, "i2"), 12, [[1000, -7, 0]] * 2),
        (np.array([4095, 0], "u2"), 12, [65535, 0]),
        (np.array([15, 0], "u1"), 4, [255, 0]),
    ],
)
def test_signed_deep_and_shallow_jpeg_2000(stored, bits, shown):
    Path("in.jp2").write_bytes(imagecodecs.jpeg2k_encode(stored[None], bitspersample=bits, reversible=True))
    assert read("in.jp2").pages[0].pixels.tolist() == [shown]


def test_jpeg_2000_beyond_16_bits_is_refused(cli):
    Path("in.jp2").write_bytes(imagecodecs.jpeg2k_encode(np.full((8, 8), 2**20 - 1, "u4"), bitspersample=20))
    assert cli("in.jp2").failed("20 bits")


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("mode", "stored", "layers", "shown"),
    [
        (3, (9, 8, 7, 0), None, [9, 8, 7]),
        (3, (9, 8, 7, 0, 0), 1, [9, 8, 7]),
        (3, (255, 204, 204, 51), -1, [255, 0, 0, 51]),
        (3, (9, 8, 7, 255, 0), -1, [9, 8, 7, 255]),
        (1, (9, 0), None, 9),
        (1, (204, 51), -1, [0, 51]),
        (4, (255, 0, 0, 255, 0), None, [255, 0, 0]),
    ],
)
def test_a_psds_spare_channel_is_not_transparency(packed, mode, stored, layers, shown):
    header = struct.pack(">4sH6xHIIHH8x", b"8BPS", 1, len(stored), 2, 4, 8, mode)
    header += bytes(4) if layers is None else struct.pack(">IIh4x", 10, 2, layers)
    rows = [bytes([253, value] if packed else [value] * 4) for value in stored for _ in range(2)]
    Path("in.psd").write_bytes(header + bytes([0, packed]) + b"\0\2" * len(rows) * packed + b"".join(rows))
    assert read("in.psd").pages[0].samples().tolist() == [[shown] * 4] * 2


@pytest.mark.parametrize(
    ("kind", "axes", "shape"),
    [
        ({}, "ICYX", (3, 2, 6, 7)),
        ({}, "CYX", (2, 6, 1)),
        ({}, "CYXS", (3, 6, 7, 2)),
        ({}, "ZTCYX", (2, 3, 2, 6, 7)),
        ({"ome": True}, "CYXS", (2, 6, 7, 3)),
        ({"ome": True}, "ZTCYX", (2, 3, 2, 6, 7)),
        ({"imagej": True}, "ZCYX", (3, 2, 6, 7)),
        ({"imagej": True}, "TYXS", (2, 6, 7, 3)),
    ],
)
def test_a_result_is_read_back_with_the_inputs_axes(ok, kind, axes, shape):
    stack = np.indices(shape).sum(axis=0).astype("u1") % 2
    photometric = "rgb" if shape[-1] == 3 else "minisblack"
    layout = {"photometric": photometric, "planarconfig": "contig" if "S" in axes else None}
    tifffile.imwrite("in.tif", stack, metadata={"axes": axes}, **layout, **kind)
    given, made = read("in.tif"), read(ok("in.tif")["output"])
    assert made.stacks == given.stacks
    assert np.array_equal([page.pixels for page in made.pages], [page.pixels for page in given.pages])
