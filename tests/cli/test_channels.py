"""--channel, --pixel-size and --drop-edge."""

import codecs
from pathlib import Path

import av
import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.cli.test_objects import blocks, column, read, rows

pytestmark = pytest.mark.usefixtures("cli")


def well(name="in.ome.tif", names=("GFP", "DAPI")):
    """Only the second channel holds the blocks."""
    other = np.full((20, 30), 7, np.uint8)
    other[:, 18:] = 250
    metadata = {"axes": "CYX", "Channel": {"Name": list(names)}}
    tifffile.imwrite(name, np.stack([other, blocks()]), metadata=metadata)


@pytest.mark.parametrize("channel", ["DAPI", "dapi", "1"])
def test_one_channel_is_segmented_and_all_are_measured(ok, channel):
    well()
    entry = ok("in.ome.tif", "--channel", channel, "--objects", "t.csv", "--overview", "o.png")
    assert (column("area"), column("intensity_mean-GFP")) == ([12, 1, 24], [7, 250, 7])
    assert column("intensity_sum-DAPI") == [2400, 200, 4800] and entry["bands"] == ["DAPI"]
    assert np.array_equal(read(entry["output"]), blocks())
    assert np.ptp(read("o.png")[40:400, 16:576].astype(int), axis=2).any()  # Outlines on the grey original.


@pytest.mark.parametrize(
    ("names", "channel", "endings"),
    [
        (("488", "405"), "405", ["488", "405"]),
        (("", "µ-DAPI"), "µ-DAPI", ["0", "µ-DAPI"]),
        (("same", "same"), "1", ["0:same", "1:same"]),
    ],
)
def test_odd_names(ok, names, channel, endings):
    well(names=names)
    assert ok("in.ome.tif", "--channel", channel, "--objects", "t.csv")["objects"] == 3
    assert [name for name in rows()[0] if "mean" in name] == [f"intensity_mean-{each}" for each in endings]
    assert Path("t.csv").read_bytes().startswith(codecs.BOM_UTF8) != channel.isascii()


def test_the_name_of_a_colour_picture_is_not_that_of_its_red(ok):
    pixels = np.dstack([blocks(), blocks(light=20), blocks(light=20)])
    tifffile.imwrite("in.ome.tif", pixels, metadata={"axes": "YXS", "Channel": {"Name": ["Brightfield"]}})
    assert "bands" not in ok("in.ome.tif", "--channel", "red", "--objects", "t.csv")
    assert column("intensity_mean-0") == [200] * 3


@pytest.mark.parametrize(("labels", "ending"), [(["GFP", "DAPI"] * 2, "DAPI"), (list("abcd"), "1")])
def test_labels_that_repeat_in_each_slice_name_a_hyperstacks_channels(ok, labels, ending):
    stack = np.stack([[blocks(light=20), blocks()]] * 2)
    tifffile.imwrite("in.tif", stack, imagej=True, metadata={"axes": "ZCYX", "Labels": labels})
    ok("in.tif", "--channel", ending, "--objects", "t.csv")
    assert column(f"intensity_mean-{ending}") == [200] * 3


def test_the_overview_of_a_large_image_marks_every_small_object(ok):
    pixels = np.zeros((40, 3000), np.uint8)
    pixels[20, 50::97] = 200
    Image.fromarray(pixels).save("in.png")
    assert ok("in.png", "--objects", "t.csv", "--overview", "o.png")["objects"] == 31
    original = read("o.png")[40:47, 16:576]
    assert np.count_nonzero(np.ptp(original, axis=2)) == 31


def test_a_channel_that_is_not_chosen_or_not_there_gets_a_list(cli):
    well(), well("twice.ome.tif", "aa")
    assert cli("in.ome.tif", "--foreground").failed("--channel", "0 (GFP), 1 (DAPI)")
    assert cli("in.ome.tif", "--channel", 2).failed("no channel '2'", "0 (GFP), 1 (DAPI)")
    assert cli("twice.ome.tif", "--channel", "a").failed("several channels")
    assert cli("in.ome.tif", "--foreground", "--channel", "DAPI").status == 0


def test_a_shared_model_and_a_video_take_the_channel(cli, ok):
    well("a.ome.tif"), well("b.ome.tif")
    words = "--channel", "DAPI", "--objects", "t.csv"
    assert cli("a.ome.tif", "b.ome.tif", "--shared", "--save-model", "m.json", *words).status == 0
    assert column("area") == [12, 1, 24] * 2
    assert ok("a.ome.tif", "--model", "m.json", "--force", *words)["objects"] == 3
    with av.open("in.mkv", "w") as container:
        stream = container.add_stream("ffv1", 10, width=30, height=20, pix_fmt="bgr0")
        frame = av.VideoFrame.from_ndarray(np.dstack([blocks(light=20), blocks(), blocks(light=20)]), "rgb24")
        for each in frame, None:
            container.mux(stream.encode(each))
    for channel, count in ("red", 0), ("green", 3):
        assert ok("in.mkv", "--channel", channel, "--objects", "t.csv", "--force")["objects"] == count
    assert column("intensity_mean-0") == [20] * 3


def test_a_palette_counts_the_same_class_in_one_deep_file_and_in_several(cli):
    for name in "a.tif", "b.tif":
        tifffile.imwrite(name, np.dstack([blocks()] * 3) * np.uint16(257), photometric="rgb")
    words = "--channel", "red", "--palette", "#000000,#c8c8c8", "--objects", "t.csv"
    assert cli("a.tif", "b.tif", *words).status == 0
    assert column("area") == [12, 1, 24] * 2


def test_what_is_missing_from_the_whole_pixel_is_left_out(ok):
    pixels = np.dstack([blocks(), blocks(dark=1, light=9), blocks(dark=5, light=5)])
    pixels[2, 3] = 200, 0, 0
    Image.fromarray(pixels).save("in.png")
    ok("in.png", "--channel", "red", "--nodata", "200,0,0", "--objects", "t.csv")
    assert (column("area"), column("intensity_min-1")) == ([11, 1, 24], [9] * 3)


@pytest.mark.parametrize(
    ("size", "area", "unit"),
    [
        ("0.5", 3, "unit"),
        ("5e-1 um", 3, "µm"),
        ("2,3mm", 72, "mm"),
        ("0.5pixel", 3, "pixel"),
        ("2,1 pixel", 24, "pixel"),
        ("1pixel", 12, "pixel"),
        ("0.5px", 3, "px"),
    ],
)
def test_pixel_size_replaces_the_files(ok, size, area, unit):
    tifffile.imwrite("in.tif", blocks(), imagej=True, resolution=(7, 7), metadata={"unit": "inch"})
    ok("in.tif", "--objects", "t.csv", "--pixel-size", size)
    assert (column("area")[0], rows()[0]["unit"]) == (area, unit)


def test_a_volume_needs_the_step_between_its_slices(cli, ok):
    metadata = {"axes": "ZYX", "unit": "um", "spacing": 4}
    tifffile.imwrite("in.tif", np.stack([blocks()] * 2), imagej=True, resolution=(1, 1), metadata=metadata)
    words = "in.tif", "--objects", "t.csv", "--force", "--pixel-size"
    assert cli(*words, 0.5).failed("Z,Y,X")
    for size, volume in ("500nm", 24e9), ("3,0.5,0.5", 18), ("3,0.5,0.5pixel", 18):
        ok(*words, size)
        assert column("area")[0] == volume


@pytest.mark.parametrize("size", ["0", "um", "1,2,3,4", "nan", "1e999", "0,5um"])
def test_a_bad_pixel_size_is_refused(cli, size):
    done = cli("in.png", "--objects", "t.csv", "--pixel-size", size)
    assert done.status == 2 and "--pixel-size" in done.err


def test_drop_edge_keeps_the_other_objects_numbers(cli, ok):
    Image.fromarray(blocks()[2:]).save("in.png")
    assert ok("in.png", "--objects", "t.csv", "--drop-edge", "--labels", "l.png")["objects"] == 2
    assert column("label") == [2, 3] and np.unique(read("l.png")).tolist() == [0, 2, 3]
    assert "--drop-edge needs --objects or --outlines" in cli("in.png", "--drop-edge").err
