"""--objects and --foreground."""

import codecs
import csv
import errno
import os
from pathlib import Path

import av
import numpy as np
import pytest
import tifffile
from PIL import Image

import segmeans as sm

pytestmark = pytest.mark.usefixtures("cli")


def rows(name="t.csv"):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(name, kind=float):
    return [kind(row[name]) for row in rows()]


def read(name):
    with Image.open(name) as image:
        return np.asarray(image)


def blocks(name=None, dark=20, light=200):
    """Light objects of 12 and 1 pixels, and a ring of 24 around a hole of 1."""
    pixels = np.full((20, 30), dark, np.uint8)
    pixels[2:5, 3:7] = pixels[8, 20] = pixels[12:17, 10:15] = light
    pixels[14, 12] = dark
    if name:
        Path(name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(name, "PNG")
    return pixels


def write_clip(frames):
    with av.open("in.mkv", "w") as container:
        stream = container.add_stream("ffv1", 10)
        codec = stream.codec_context
        codec.height, codec.width, codec.pix_fmt = *frames[0].shape, "gray"
        for frame in [*(av.VideoFrame.from_ndarray(frame, "gray") for frame in frames), None]:
            container.mux(stream.encode(frame))


def read_clip(name, layout):
    with av.open(name) as container:
        return [frame.to_ndarray(format=layout) for frame in container.decode()]


def test_the_table_and_the_labels_are_the_librarys(ok):
    pixels = blocks("in.png")
    entry = ok("in.png", "--objects", "t.csv", "--labels", "l.png")
    found = sm.objects(pixels > 100, pixels)
    assert (entry["objects"], entry["object_class"], entry["table"]) == (3, 1, "t.csv")
    assert np.array_equal(read("l.png"), found.labels)
    for name in found.table().keys() - {"value", "on_edge"}:
        assert column(name) == found.table()[name].tolist()
    assert (column("area"), column("unit", str)) == ([12, 1, 24], ["pixel"] * 3)


@pytest.mark.parametrize(
    ("words", "areas"),
    [
        ("--min-area 2", [12, 24]),
        ("--fill-holes", [12, 1, 25]),
        ("--class 0", [562, 1]),
        ("-k 3 --class 2", []),
    ],
)
def test_options(ok, words, areas):
    blocks("in.png")
    ok("in.png", "--objects", "t.csv", *words.split())
    assert column("area") == areas
    assert Path("t.csv").read_text().startswith('"label","area"')


def test_split_and_its_outlines(ok):
    y, x = np.indices((70, 140))
    Image.fromarray(np.minimum(np.hypot(y - 35, x - 50), np.hypot(y - 35, x - 74)) < 14).save("in.png")
    outlines = []
    for words, count in ((), 1), (("--split",), 2):
        assert (
            ok("in.png", "--objects", "t.csv", "--overview", "o.png", "--force", *words)["objects"] == count
        )
        outlines.append(read("o.png")[40:320, 592:].astype(int))
    assert np.ptp(outlines[0], axis=2).any()  # The only colour in a grey picture.
    assert np.ptp(outlines[1][140, 240:256], axis=1).any() > np.ptp(outlines[0][140, 240:256], axis=1).any()


def test_a_blank_image_has_no_objects(ok):
    blocks("in.png", light=20)
    assert ok("in.png", "--objects", "t.csv")["objects"] == 0


def test_a_filled_hole_of_nodata_is_not_measured(ok):
    pixels = blocks().astype("i2")
    pixels[14, 12] = -9999
    tifffile.imwrite("in.tif", pixels, extratags=[(42113, "s", 0, "-9999", False)])
    ok("in.tif", "--objects", "t.csv", "--fill-holes")
    assert (column("area"), column("intensity_mean")) == ([12, 1, 25], [200] * 3)


@pytest.mark.parametrize("words", [(), ("--foreground",), ("--palette", "#c8c8c8", "--within", 9)])
def test_an_object_that_the_mask_cuts_is_on_the_edge(ok, words):
    y, x = np.indices((64, 96))
    discs = np.minimum(np.hypot(y - 32, x - 24), np.hypot(y - 32, x - 64)) < 9
    Image.fromarray(np.where(discs, 200, 20).astype("u1")).save("in.png")
    Image.fromarray(x < 64).save("mask.png")
    ok("in.png", "--mask", "mask.png", "--objects", "t.csv", *words)
    assert column("on_edge", str) == ["False", "True"]


def test_an_object_beside_nodata_in_one_plane_of_a_volume_is_on_the_edge(ok):
    stack = np.full((5, 12, 20), 20, "i2")
    stack[1:4, 4:8, 3:7] = stack[1:4, 4:8, 12:16] = 200
    stack[2, :, 16:] = -1
    tifffile.imwrite("in.tif", stack, metadata={"axes": "ZYX"})
    ok("in.tif", "--nodata", -1, "--objects", "t.csv")
    assert column("on_edge", str) == ["False", "True"]


def test_more_objects_than_16_bits_hold(ok):
    Image.fromarray((np.indices((520, 520)) % 2 == 0).all(axis=0)).save("in.png")
    assert tifffile.imread(ok("in.png", "--objects", ".", "--labels", ".")["labels"]).max() == 67_600
    assert len(rows("objects.csv")) == 67_600


def test_a_folder_gives_one_table_of_the_files_that_could_be_read(cli):
    Image.fromarray(blocks("in/a.png")).convert("RGB").save("in/c.png")
    Path("in/b.png").write_text("words")
    assert cli("in", "--objects", "t.csv").failed("b.png")
    assert column("file", Path) == [Path("in/a.png")] * 3 + [Path("in/c.png")] * 3
    assert column("intensity_mean-2", str) == [""] * 3 + ["200.0"] * 3


def test_a_shared_model_has_one_class_for_all(cli):
    blocks("a.png", 200, 20), blocks("b.png"), blocks("c.png")
    for words, classes in ((), [0, 1, 1]), (("--shared", "--force"), [1, 1, 1]):
        done = cli("a.png", "b.png", "c.png", "--objects", "t.csv", "--json", *words)
        assert [entry["object_class"] for entry in done.files] == classes


def test_a_given_class_may_be_absent(ok):
    blocks("in.png")
    entry = ok("in.png", "--thresholds", 250, "--objects", "t.csv")
    assert (entry["object_class"], entry["objects"]) == (1, 0)


@pytest.mark.parametrize(("name", "unit"), [("a.tif", "nm"), ("a.tif", "um"), ("é.tif", "nm")])
def test_excel_on_windows_reads_the_same_letters(ok, name, unit):
    Path("in").mkdir()
    tifffile.imwrite(Path("in", name), blocks(), imagej=True, metadata={"unit": unit})
    ok("in", "--objects", "t.csv")
    content = Path("t.csv").read_bytes()
    marked = content.startswith(codecs.BOM_UTF8)
    text = content.decode("utf-8-sig" if marked else "cp1252")
    assert (name in text, unit.replace("u", "µ") in text, marked) == (True, True, not text.isascii())


def test_a_table_that_could_not_be_written_is_not_named(cli, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    blocks("in.png")
    words = "in.png", "--objects", "t.csv", "--force"
    assert cli(*words).out.endswith("objects -> t.csv\n")
    monkeypatch.setattr("segmeans.cli.batch.write_table", no_room)
    done = cli(*words, "--json")
    assert done.failed("cannot write t.csv")
    assert [("output" in entry, "table" in entry) for entry in done.files] == [(True, False), (False, False)]
    assert "t.csv" not in cli(*words).out


def test_text_from_a_file_stays_text(cli):
    names = ["=1+1.png", "+a.png", "-a.png", "@a.png", " =a.png", "1e5", 'a,"=1";=2.png', "001.png"]
    for name in names:
        blocks(name)
    tifffile.imwrite("unit.tif", blocks(), imagej=True, metadata={"unit": "@SUM(1)"})
    assert cli("--objects", "t.csv", "--", *names, "unit.tif").status == 0
    assert column("file", str)[::3] == [*(f"./{name}" for name in names[:6]), *names[6:], "unit.tif"]
    assert rows()[-1]["unit"] == "'@SUM(1)"


@pytest.mark.parametrize(
    ("axes", "place", "areas"), [("ZYX", None, [3]), ("TYX", "frame", [0.75] * 2), ("TZYX", "frame", [3] * 3)]
)
def test_stacks_are_measured_in_their_own_units(ok, axes, place, areas):
    stack = np.broadcast_to(blocks()[:7], (3, 2, 7, 30)[-len(axes) :])
    metadata = {"axes": axes, "unit": "um", "spacing": 2}
    tifffile.imwrite("in.tif", stack, imagej=True, resolution=(4, 4), metadata=metadata)
    entry = ok("in.tif", "--objects", "t.csv", "--labels", ".")
    assert (column("area"), set(column("unit", str))) == (areas, {"µm"})
    assert column(place) == list(range(len(areas))) if place else "frame" not in rows()[0]
    assert np.array_equal(tifffile.imread(entry["labels"]), stack > 100)


def test_each_series_is_a_volume_with_its_own_scale(ok):
    with tifffile.TiffWriter("in.ome.tif") as tiff:
        for depth in 1, 5:
            sizes = {"PhysicalSizeX": 1, "PhysicalSizeY": 1, "PhysicalSizeZ": depth}
            tiff.write([blocks()[:7]] * 2, metadata={"axes": "ZYX", **sizes})
    entry = ok("in.ome.tif", "--objects", "t.csv", "--labels", ".")
    assert (column("page"), column("area")) == ([0, 1], [24, 120])
    with tifffile.TiffFile(entry["labels"]) as tiff:
        assert [(one.axes, one.shape) for one in tiff.series] == [("ZYX", (2, 7, 30))] * 2


def test_a_map_is_measured_in_metres_and_plain_pages_one_by_one(ok):
    keys = (1, 1, 0, 2, 1024, 0, 1, 1, 3076, 0, 1, 9001)
    tifffile.imwrite(
        "map.tif", blocks(), extratags=[(33550, "d", 3, (10, 20, 0), 0), (34735, "H", 12, keys, 0)]
    )
    ok("map.tif", "--objects", "t.csv")
    assert [rows()[0][name] for name in ("area", "centroid-0", "unit")] == ["2400.0", "60.0", "m"]
    tifffile.imwrite("pages.tif", [blocks()] * 2)
    ok("pages.tif", "--objects", "t.csv", "--force")
    assert column("page") == [0, 0, 0, 1, 1, 1]


def test_a_video_has_a_frame_column_and_one_class(ok):
    write_clip([blocks(None, 200, 20), blocks(), blocks()])
    entry = ok("in.mkv", "--objects", "t.csv", "--labels", "l.mkv", "--overview", "o.png")
    assert (entry["object_class"], column("frame")) == (1, [0, 0, 1, 1, 1, 2, 2, 2])
    assert np.array_equal(read_clip("l.mkv", "gray16le")[2], sm.objects(blocks() > 100).labels)


def test_the_table_replaces_nothing(cli, snapshot):
    blocks("in.png")
    Path("t.csv").write_text("mine")
    before = snapshot()
    assert cli("in.png", "in.png", "--objects", "t.csv").failed("--force")
    os.link("in.png", "link.csv")
    assert cli("in.png", "--objects", "link.csv", "--force").failed("is an input")
    os.remove("link.csv")
    assert cli("in.png", "--objects", "x.csv", "--save-model", "x.csv").failed("another output")
    assert snapshot() == before


def page():
    """Strokes at half the brightness of unevenly lit paper, and where they are."""
    y, x = np.indices((128, 128))
    ink = (x % 16 >= 6) & (x % 16 < 9) & (y % 32 > 6) & (y % 32 < 26)
    paper = np.linspace(60, 240, 128) * np.where(ink, 0.5, 1)
    return np.rint(paper + np.random.default_rng(0).normal(0, 1, ink.shape)).astype(np.uint8), ink


@pytest.mark.parametrize("negative", [False, True])
def test_foreground_is_one_bit_in_the_pages_own_polarity(ok, negative):
    pixels, ink = page()
    pixels = ~pixels if negative else pixels
    Image.fromarray(pixels).save("in.png", dpi=(300, 300))
    entry = ok("in.png", "--foreground", "--objects", "t.csv", "--min-area", 9, "--overview", "o.png")
    with Image.open(entry["output"]) as made:
        assert (made.mode, round(made.info["dpi"][0])) == ("1", 300)
        assert np.array_equal(np.asarray(made) == negative, sm.foreground(pixels))
        assert ((np.asarray(made) == negative) != ink).mean() < 0.02
    assert (entry["objects"], entry["classes"][1]["name"]) == (32, "foreground")
    assert entry["thresholds"] is None


@pytest.mark.parametrize(
    ("level", "words", "shown"), [(230, (), 1), (9, (), 0), (9, ("--polarity", "dark"), 1)]
)
def test_a_blank_page_keeps_its_shade(ok, level, words, shown):
    blocks("in.png", level, level)
    assert (read(ok("in.png", "--foreground", *words)["output"]) == shown).all()


@pytest.mark.parametrize("suffix", ["tif", "gif", "webp", "jpg"])
def test_foreground_in_other_formats_with_pixels_left_out(ok, suffix):
    pixels = page()[0].astype("f4")
    pixels[:32], pixels[32:64] = np.nan, -1
    tifffile.imwrite("in.tif", pixels)
    entry = ok("in.tif", "--foreground", "--nodata", -1, "-o", f"out.{suffix}", "--labels", "l.png")
    assert entry["left_out"] == (read("l.png") == 255).sum() == 64 * 128
    with Image.open(entry["output"]) as made:
        assert np.array_equal(np.asarray(made.convert("L")) < 128, read("l.png") == 1)


@pytest.mark.parametrize(
    ("axes", "volumes"),
    [("ZYX", [(2,)]), ("TYX", [()] * 2), ("QYX", [()] * 2), ("CYX", [()]), ("ZRYX", [(2,)] * 2)],
)
def test_foreground_joins_pages_only_along_z(ok, monkeypatch, axes, volumes):
    shapes, foreground = [], sm.foreground

    def spy(image, **keywords):
        mask = foreground(image, **keywords)
        shapes.append(mask.shape[:-2])
        return mask

    monkeypatch.setattr(sm, "foreground", spy)
    stack = np.broadcast_to(page()[0], (2, 2, 128, 128)[-len(axes) :])
    tifffile.imwrite("in.tif", stack, metadata={"axes": axes})
    ok("in.tif", "--foreground")
    assert shapes == volumes


def test_foreground_of_a_calibrated_volume_and_of_a_video(ok):
    pixels, ink = page()
    metadata = {"axes": "ZYX", "unit": "um", "spacing": 2}
    tifffile.imwrite("in.tif", np.stack([pixels] * 2), imagej=True, metadata=metadata)
    made = tifffile.imread(ok("in.tif", "--foreground")["output"])
    assert (made.dtype, made.shape, (made == ink).mean() < 0.02) == (bool, (2, 128, 128), True)
    write_clip([pixels] * 2)
    ok("in.mkv", "--foreground", "-o", "out.mkv")
    assert np.array_equal(read_clip("out.mkv", "gray")[1], ~sm.foreground(pixels) * 255)


@pytest.mark.parametrize(
    "words",
    [
        "--split",
        "--class 0",
        "--polarity dark",
        "--size 20",
        "--min-contrast 9",
        "--foreground --size 0.5",
        "--foreground --min-contrast nan",
        "--objects t.csv --class 2",
        "--objects t.csv --regions 3",
        "--foreground -k 3",
        "--foreground --objects t.csv --class 0",
    ],
)
def test_wrong_arguments(cli, photo, words):
    assert cli("photo.png", *words.split()).status == 2
    assert os.listdir() == ["photo.png"]
