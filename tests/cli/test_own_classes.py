"""--palette, --thresholds and --normalize; indexed files and GIFs."""

import os

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageSequence

import segmeans as sm

pytestmark = pytest.mark.usefixtures("photo")

NOISE = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)


def read(name, mode="RGBA"):
    """The mode that a file is stored in, and its pixels as they are shown."""
    with Image.open(name) as image:
        return image.mode, np.asarray(image.convert(mode))


def test_a_palette_keeps_its_order(ok):
    entry = ok("photo.png", "--palette", "#ffffff, #c8102e", "--save-model", "m.json")
    assert [(row["hex"], row["share"]) for row in entry["classes"]] == [("#ffffff", 0.75), ("#c8102e", 0.25)]
    assert read(entry["output"], "RGB")[1][0, 0].tolist() == [200, 16, 46]
    assert ok("photo.png", "--model", "m.json", "--force")["classes"] == entry["classes"]


@pytest.mark.parametrize(("space", "within"), [("native", 11), ("lab", 9), ("chroma", 0.1)])
def test_a_palette_suits_16_bit_colour(cli, ok, photo, space, within):
    tifffile.imwrite("deep.tif", photo * np.uint16(257))
    words = "--palette", "#5a0a1e,#000000", "--within", within, "--space", space
    entry = ok("deep.tif", *words, "--save-model", "m.json")
    assert [(row["hex"], row["count"]) for row in entry["classes"]] == [("#5a0a1e", 48), ("#000000", 0)]
    assert sm.Model.load("m.json").segment(photo).counts.tolist() == [48, 0]
    assert ok("deep.tif", "--model", "m.json", "--force")["classes"] == entry["classes"]
    both = cli("deep.tif", "photo.png", *words, "--objects", "t.csv", "--json", "--force").files
    assert [(one["unmatched"], one["object_class"]) for one in both] == [(144, 1)] * 2


def test_a_given_model_is_saved_once_for_several_inputs(cli):
    Image.fromarray(NOISE).save("noise.png")
    assert cli("photo.png", "noise.png", "--thresholds", 100, "--save-model", "m.json").status == 0
    assert sm.Model.load("m.json").thresholds.tolist() == [100]


def test_an_image_is_not_taken_for_the_name_of_a_table(cli, snapshot):
    Image.fromarray(NOISE).save("noise.png")
    before = snapshot()
    assert cli("--force", "--objects", "noise.png", "photo.png").failed(".csv", "noise.png", status=2)
    assert snapshot() == before


def test_a_saved_model_of_plain_numbers_suits_any_depth(ok):
    sm.Model.from_centers([[100, 200, 250], [0, 0, 0]]).save("m.json")
    assert [row["count"] for row in ok("photo.png", "--model", "m.json")["classes"]] == [144, 48]


def test_within_finds_one_colour(cli, ok):
    words = "photo.png", "--palette", "#5a0a1e", "--within", 11, "--force"
    entry = ok(*words, "--objects", "t.csv", "--overview", "o.png")
    assert (entry["classes"][0]["share"], entry["unmatched"], entry["left_out"]) == (0.25, 144, 0)
    assert (entry["objects"], read(entry["output"])[1][0, [0, 9], 3].tolist()) == (1, [255, 0])
    assert "match none: 144" in cli(*words).out
    assert ok(*words, "--within", 9)["unmatched"] == 192


def test_the_overview_gives_no_colour_to_what_matches_none(ok):
    ok("photo.png", "--palette", "#ffffff,#5a0a14", "--within", 1, "--overview", "o.png")
    bar = read("o.png", "RGB")[1][-100, 20:-20]
    assert {tuple(colour) for colour in bar.tolist()} == {(90, 10, 20), (204,) * 3, (240,) * 3}


def test_thresholds_give_a_stack_one_set_of_means(cli, ok):
    stack = np.array([[[-1000, -900, 0, 0, 0]], [[-800, 60, 60, 60, 60]]], np.int16)
    tifffile.imwrite("ct.tif", stack)
    entry = ok("ct.tif", "--thresholds", "-500,200", "--overview", "o.png")
    assert [row["center"] for row in entry["classes"]] == [-900, pytest.approx(240 / 7), None]
    assert np.array_equal(tifffile.imread(entry["output"]), np.where(stack < -500, -900, 34))
    assert cli("ct.tif", "--thresholds=-500,200", "--force").out.splitlines()[-1].split() == [
        "2",
        "-",
        "0.0%",
    ]


def test_thresholds_cut_colour_by_its_luma(ok):
    assert [row["count"] for row in ok("photo.png", "--thresholds", "100,250")["classes"]] == [48, 144, 0]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("--palette #ff,#000000", "#ff"),
        ("--palette=", "''"),
        ("--palette #ffffff --within -1", "within"),
        ("--palette #ffffff -k 3", "-k"),
        ("--thresholds 5,1", "thresholds"),
        ("--thresholds nan", "thresholds"),
        ("--within 5", "--palette"),
        ("--normalize --method eam", "--normalize"),
    ],
)
def test_wrong_arguments_are_named(cli, words, named):
    done = cli("photo.png", *words.split())
    assert (done.status, named in done.err.splitlines()[-1], os.listdir()) == (2, True, ["photo.png"])


def test_normalize_and_the_names_of_bands(cli):
    bands = np.dstack((NOISE[..., 0] * 10.0, np.indices((64, 64))[0] // 32)).astype("f4")
    item = '<Item name="DESCRIPTION" sample="{}" role="description">{}</Item>'
    notes = f"<GDALMetadata>{item.format(0, 'red')}{item.format(1, 'NDVI')}</GDALMetadata>"
    tifffile.imwrite("in.tif", bands, planarconfig="contig", extratags=[(42112, "s", 0, notes, False)])
    done = cli("--normalize", "in.tif", "--labels", "l.tif")
    assert done.out.splitlines()[1].split() == ["label", "red", "NDVI", "share"]
    expected = sm.segment(bands, method=sm.methods.KMeans(normalize="zscore")).labels
    assert np.array_equal(tifffile.imread("l.tif"), expected)
    assert (expected == bands[..., 1]).mean() in (0, 1)
    assert cli("in.tif", "--normalize", "zscore", "--json", "--force").files[0]["bands"] == ["red", "NDVI"]


@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize("words", ["-k 8", "-k 3 --mask mask.png", "-k 256", "--regions 3"])
def test_an_indexed_png_or_a_gif_shows_the_same(ok, mode, words):
    Image.fromarray(NOISE).convert(mode).save("in.png")
    Image.fromarray(NOISE[..., 0] > 50).save("mask.png")
    for name, more in ("plain.png", ()), ("indexed.png", ("--indexed",)), ("out.gif", ()):
        ok("in.png", "-o", name, *words.split(), *more)
        assert np.array_equal(read(name)[1], read("plain.png")[1])
    assert read("indexed.png")[0] == "P"


def test_what_a_palette_cannot_hold(cli, ok):
    Image.fromarray(np.dstack((NOISE, NOISE[..., 0] | 16))).save("soft.png")
    Image.fromarray(NOISE).save("many.png")
    for words, mode in (("soft.png",), "RGBA"), (("many.png", "-k", 257), "RGB"):
        assert cli(*words, "-o", "out.gif").failed("GIF cannot hold")
        assert read(ok(*words, "--indexed")["output"])[0] == mode


@pytest.mark.parametrize("name", ["l.png", "l.tif"])
@pytest.mark.parametrize("words", [(), ("--objects", "t.csv", "--class", 1)])
def test_indexed_labels_keep_their_numbers_and_gain_colours(ok, name, words):
    Image.fromarray(np.uint8([[0, 50, 0, 50, 200, 9]])).save("in.png")
    ok("in.png", "-k", 3, "--nodata", 9, "--labels", name, "--indexed", *words)
    expected = [0, 1, 0, 2, 0, 0] if words else [0, 1, 0, 1, 2, 255]
    assert (read(name)[0], read(name, "P")[1][0].tolist()) == ("P", expected)
    assert len(np.unique(read(name, "RGB")[1][0], axis=0)) == len(set(expected))


@pytest.mark.parametrize("name", ["out.gif", "out.png"])
@pytest.mark.parametrize("plays", [0, 1, 3])
def test_an_animation_keeps_its_frames_holes_and_timing(ok, name, plays):
    frames = np.zeros((3, 4, 6, 4), np.uint8)
    for index, frame in enumerate(frames):
        frame[:, index], frame[:, 5] = (200, 0, 0, 255), (0, 0, 90, 255)
    first, *rest = map(Image.fromarray, frames)
    first.save("in.png", save_all=True, append_images=rest, duration=[30, 70, 1250], loop=plays)
    ok("in.png", "-o", name, "--indexed")
    with Image.open(name) as made:
        assert made.info.get("loop") == (plays if name == "out.png" else {0: 0, 1: None, 3: 2}[plays])
        shown = [
            (np.asarray(one.convert("RGBA")), one.info["duration"]) for one in ImageSequence.Iterator(made)
        ]
    assert [duration for _, duration in shown] == [30, 70, 1250]
    assert np.array_equal([pixels * (pixels[..., 3:] > 0) for pixels, _ in shown], frames)


@pytest.mark.parametrize(
    ("name", "count", "duration", "total"),
    [
        ("in.png", 12, 1000 / 60, 200),
        ("in.png", 13, 1000 / 120, 110),
        ("in.png", 2, 4, 20),
        ("in.png", 3, 0, 300),  # Browsers show these two at ten frames a second.
        ("in.gif", 3, 10, 300),
    ],
)
def test_a_gif_has_no_delay_that_browsers_would_stretch(ok, name, count, duration, total):
    first, *rest = (Image.fromarray(np.uint8(255) * (np.arange(16) == at)[None]) for at in range(count))
    first.save(name, save_all=True, append_images=rest, duration=duration)
    with Image.open(ok(name, "-o", "out.gif")["output"]) as made:
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(made)]
    assert (min(delays) >= 20, sum(delays)) == (True, total)
    assert max(delays) <= max(40, total / count)
