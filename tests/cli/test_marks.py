"""--marks."""

import re
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageDraw

import segmeans as sm
from segmeans.cli.formats.picture import Page
from segmeans.cli.marks import read_marks
from tests.learn.scenes import rough_discs, stroked

IMAGE, TRUTH = rough_discs(channels=(3,))
MARKS = stroked(TRUTH + 1).astype(np.uint8)
BLUE, YELLOW, GREY = (0, 0, 255), (255, 255, 0), (128, 128, 128)


@pytest.fixture(autouse=True)
def image(cli):
    Image.fromarray(IMAGE).save("in.png")


def read(path):
    with Image.open(path) as file:
        return np.asarray(file)


def painted(*strokes):
    """A clear layer with a soft stroke for each (mask, colour), each laid over those before it."""
    from scipy.ndimage import gaussian_filter

    layer = Image.new("RGBA", TRUTH.shape[::-1])
    for mask, colour in strokes:
        paint = Image.new("RGBA", layer.size, colour)
        paint.putalpha(Image.fromarray((gaussian_filter(mask * 1.0, 1) * 255).round().astype(np.uint8)))
        layer.alpha_composite(paint)
    return layer.convert("RGBa").convert("RGBA")  # As programs that premultiply have rounded it.


BANDS = np.indices(TRUTH.shape)[0] % 24 < 6


@pytest.mark.parametrize(("saved", "given"), [(MARKS, MARKS), (TRUTH, TRUTH), (TRUTH * np.uint8(255), TRUTH)])
def test_a_label_image_or_a_whole_truth(ok, saved, given):
    Image.fromarray(saved).save("marks.png")
    ok("in.png", "--marks", "marks.png", "--labels", "l.png", "--overview", "look.png", "--indexed")
    assert_array_equal(read("l.png"), sm.learn(IMAGE, given).segment(IMAGE).labels)


def test_soft_strokes_that_touch_label_a_folder(cli):
    Path("all").mkdir()
    other, truth = rough_discs(seed=1, channels=(3,))
    Image.fromarray(other).save("all/b.png")
    Image.fromarray(IMAGE).save("all/a.png")
    painted((BANDS & TRUTH, YELLOW), (BANDS & ~TRUTH, BLUE)).save("all/0-marks.png")
    words = "--labels", "out/", "-o", "out/", "--save-model", "m.json", "--objects", "o.csv", "--json"
    done = cli("all", "--marks", "all/0-marks.png", *words)
    assert done.status == 0
    assert "#0000ff is class 1, #ffff00 is class 2\n" in done.err
    assert [entry["object_class"] for entry in done.files] == [2, 2]
    assert done.files[0]["classes"][0] == {"label": 0, "center": None, "hex": None, "count": 0, "share": 0}
    objects = read("out/b.segmented.labels.png")
    assert ((objects > 0) == truth).mean() > 0.95
    assert_array_equal(sm.Model.load("m.json").segment(other).labels == 2, objects > 0)


def test_a_small_dab_of_a_colour_between_two_others_is_a_class(cli):
    dab = np.zeros_like(TRUTH)
    dab[12:18, 10:18] = True
    painted((BANDS & TRUTH, YELLOW), (BANDS & ~TRUTH, BLUE), (dab, GREY)).save("marks.png")
    printed = re.findall(r"#(\w{6}) is class", cli("in.png", "--marks", "marks.png").err)
    # Premultiplying has rounded most of the dab's pixels by a level.
    assert_allclose([list(bytes.fromhex(code)) for code in printed], [BLUE, GREY, YELLOW], atol=1)


def test_colours_on_black_are_strokes(cli):
    Image.fromarray(np.uint8([(0, 0, 0), BLUE, YELLOW])[MARKS]).save("marks.png")
    assert cli("in.png", "--marks", "marks.png", "--labels", "l.png").status == 0
    assert_array_equal(read("l.png"), sm.learn(IMAGE, MARKS).segment(IMAGE).labels)


def test_a_label_image_may_have_many_classes_and_reach_white():
    marks = np.zeros((100, 60), np.uint8)
    marks[2:87:5, 10:50] = np.arange(15, 256, 15)[:, None]
    assert_array_equal(read_marks([Page(marks)]).planes[0], marks)


@pytest.mark.parametrize("factor", [2, 3, 5])
def test_a_mask_with_soft_edges_is_a_whole_truth_however_few_its_shades(factor):
    large = Image.fromarray(rough_discs((300, 300))[1] * np.uint8(255))
    soft = np.asarray(large.reduce(factor))
    assert_array_equal(read_marks([Page(soft)]).planes[0], soft > 127)


def test_the_soft_edges_of_grey_strokes_do_not_become_classes():
    strokes = Image.new("L", (600, 300))
    for top, grey in (20, 128), (150, 255):
        ImageDraw.Draw(strokes).line([(20, top), (580, top + 70)], grey, 40)
    with pytest.raises(ValueError, match="soft edges"):
        read_marks([Page(np.asarray(strokes.reduce(4)))])


@pytest.mark.parametrize("blur", [0, 1, 2])
def test_on_black_a_dark_paint_is_a_class_and_a_soft_rim_is_not(blur):
    from scipy.ndimage import gaussian_filter

    layer = np.zeros((120, 200, 3))
    layer[10:24], layer[50:64, :150], layer[90:104, :100] = (255, 255, 255), BLUE, GREY
    marks = read_marks([Page(gaussian_filter(layer, (blur, blur, 0)).round().astype(np.uint8))])
    assert marks.paints == ["#0000ff", "#808080", "#ffffff"]
    assert marks.planes[0, [0, 17, 57, 97], 50].tolist() == [0, 3, 1, 2]
    assert set(np.unique(marks.planes[0, :35])) == {0, 3}


@pytest.mark.parametrize("names", [None, ["a", "b"]])
def test_the_table_of_bands_shows_an_empty_class(cli, names):
    metadata = {"axes": "CYX", **({"Channel": {"Name": names}} if names else {})}
    tifffile.imwrite("in.ome.tif", np.moveaxis(IMAGE[..., :2], 2, 0), metadata=metadata)
    Image.fromarray(MARKS).save("marks.png")
    done = cli("in.ome.tif", "--marks", "marks.png")
    assert (done.status, done.err) == (0, "")
    assert "nan" not in done.out


def test_the_first_frame_teaches_a_film(ok):
    av = pytest.importorskip("av")
    with av.open("in.mkv", "w") as file:
        stream = file.add_stream("ffv1", 10, width=200, height=150, pix_fmt="bgr0")
        for seed in range(3):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(rough_discs(seed=seed, channels=(3,))[0])))
        file.mux(stream.encode())
    Image.fromarray(MARKS).save("marks.png")
    entry = ok("in.mkv", "--marks", "marks.png", "--save-model", "m.json")
    model = sm.learn(IMAGE, MARKS)
    counts = sum(model.segment(rough_discs(seed=seed, channels=(3,))[0]).counts for seed in range(3))
    assert [row["count"] for row in entry["classes"]] == counts.tolist()
    assert_array_equal(sm.Model.load("m.json").centers, model.centers)


@pytest.mark.parametrize(
    ("marks", "words"),
    [
        (MARKS[:100], "it is 200x100 pixels, but the first input, in.png, is 200x150"),
        (MARKS.astype("f4"), "floats"),
        (MARKS & 1, "only one class"),
        (IMAGE | 1, "nothing is clear or black"),
        (np.uint8([(255, 255, 255), (0, 0, 0), BLUE])[MARKS], "on white"),
        (np.where(MARKS[..., None], np.uint8([BLUE, BLUE, (0, 0, 0)])[MARKS], IMAGE), "on a picture"),
        (np.asarray(painted((BANDS, BLUE))), "fewer than two colours"),
        (np.zeros((150, 200, 4), np.uint8), "fewer than two colours"),
    ],
)
def test_marks_that_cannot_teach_write_nothing(cli, snapshot, marks, words):
    Image.fromarray(marks).save("marks.tif")
    before = snapshot()
    assert cli("in.png", "--marks", "marks.tif").failed("marks.tif", words)
    assert snapshot() == before


def test_the_marks_are_never_replaced_and_take_no_k(cli):
    Image.fromarray(MARKS).save("marks.png")
    assert cli("in.png", "--marks", "marks.png", "--labels", "marks.png", "--force").status
    assert_array_equal(read("marks.png"), MARKS)
    assert "cannot be used with --marks" in cli("in.png", "--marks", "marks.png", "-k", 3).err
