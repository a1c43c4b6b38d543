"""A real ImageJ, without Bio-Formats, opens what we write.

On Debian: apt install imagej default-jdk-headless
"""

import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import tifffile
from PIL import Image

from segmeans.cli.formats.reading import read_picture

JAR = Path("/usr/share/java/ij.jar")
HEIGHT, WIDTH = 405, 701  # A page has several strips, and 1-bit rows do not end on a byte.

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (JAR.exists() and shutil.which("javac")), reason="ImageJ or the JDK is absent"),
    pytest.mark.usefixtures("cli"),
]


class Seen(NamedTuple):
    lengths: tuple  # Along T, Z and C.
    steps: list  # Along X, Y, Z and T.
    units: list
    pixels: np.ndarray  # Flat, with one channel of a page after another.


@pytest.fixture(scope="module")
def imagej(tmp_path_factory):
    """Open files in ImageJ, and return what it sees in each."""
    folder = tmp_path_factory.mktemp("java")
    source = Path(__file__).with_name("ReadWithImageJ.java")
    subprocess.run(["javac", "-cp", JAR, "-d", folder, source], check=True)

    def seen(name):
        lines = Path(f"{name}.txt").read_text("utf-8").splitlines()
        pixels = np.fromfile(f"{name}.raw", ">f4")
        return Seen(tuple(map(int, lines[:3])), list(map(float, lines[3:7])), lines[7:], pixels)

    def run(*names):
        java = ["java", "-Djava.awt.headless=true", "-cp", f"{JAR}:{folder}", source.stem]
        done = subprocess.run([*java, *map(str, names)], capture_output=True, text=True, timeout=120)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        return [seen(name) for name in names]

    return run


def scene(axes, dtype):
    """A bright square on a dark field, which is somewhere else in each plane."""
    lengths = {"T": 2, "Z": 4, "I": 5, "C": 2, "Y": HEIGHT, "X": WIDTH, "S": 3}
    pixels = np.full([lengths[axis] for axis in axes], 20, dtype)
    for number, index in enumerate(np.ndindex(pixels.shape[: axes.index("Y")])):
        pixels[index][10:22, 5 + 2 * number : 17 + 2 * number] = 180
    return pixels


def stored(name):
    """A TIFF's values in ImageJ's order. ImageJ shows one bit as 0 and 255, and skips 8-bit alpha."""
    with tifffile.TiffFile(name) as tiff:
        planes = [np.moveaxis(np.atleast_3d(page.asarray()), 2, 0) for page in tiff.pages]
    pixels = np.array(planes)
    pixels = pixels[:, :3] if pixels.dtype == np.uint8 else pixels
    return pixels.ravel() * (255 if pixels.dtype == bool else 1)


def results(ok, imagej, *words):
    """What ImageJ sees of the result and of the labels, whose pixels it must read exactly."""
    Image.fromarray(np.indices((HEIGHT, WIDTH))[0] > 3).save("mask.png")
    ok(*words, "-o", "out.tif", "--labels", "labels.tif")
    both = imagej("out.tif", "labels.tif")
    for name, seen in zip(("out.tif", "labels.tif"), both, strict=True):
        assert len(np.unique(stored(name))) > 1
        np.testing.assert_array_equal(seen.pixels, stored(name))
    return both


JOBS = ["", "--foreground", "--mask mask.png", "--objects t.csv --indexed"]


@pytest.mark.parametrize("words", JOBS)
@pytest.mark.parametrize(
    ("axes", "dtype"),
    [("YX", "u1"), ("ZYX", "u2"), ("TYX", "i2"), ("CYX", "f4"), ("TZCYX", "u2"), ("TZYXS", "u1")],
)
def test_a_calibrated_hyperstack_keeps_its_axes_and_scale(ok, imagej, axes, dtype, words):
    metadata = {"axes": axes, "unit": "um", "spacing": 2, "finterval": 3, "tunit": "hour"}
    tifffile.imwrite("in.tif", scene(axes, dtype), imagej=True, resolution=(4, 5), metadata=metadata)
    (given,) = imagej("in.tif")
    result, labels = results(ok, imagej, "in.tif", *words.split())
    assert result.lengths == (labels.lengths if words == "--foreground" else given.lengths)
    assert labels.lengths == (*given.lengths[:2], 1)
    for seen in result, labels:
        assert (seen.steps, seen.units) == ([0.25, 0.2, 2, 3], ["micron"] * 3 + ["hour"])


@pytest.mark.parametrize("words", JOBS)
@pytest.mark.parametrize("kind", [{"imagej": True}, {"ome": True}, {}])
def test_an_uncalibrated_hyperstack_keeps_its_axes(ok, imagej, kind, words):
    tifffile.imwrite("in.tif", scene("ZCYX", "u2"), metadata={"axes": "ZCYX"}, **kind)
    result, labels = results(ok, imagej, "in.tif", *words.split())
    assert (result.lengths, labels.lengths) == ((1, 4, 1 if words == "--foreground" else 2), (1, 4, 1))
    assert (result.steps, result.units[0]) == ([1, 1, 1, 0], "pixel")


@pytest.mark.parametrize("words", JOBS)
@pytest.mark.parametrize("positions", [1, 2])
def test_calibrated_ome_opens_as_a_plain_stack_with_its_pixel_size(ok, imagej, positions, words):
    with tifffile.TiffWriter("in.tif", ome=True) as tiff:
        for _ in range(positions):
            tiff.write(scene("TCYX", "u2"), metadata={"axes": "TCYX", "PhysicalSizeX": 0.25})
    for seen in results(ok, imagej, "in.tif", *words.split()):
        assert (seen.steps[:2], seen.units[0]) == (pytest.approx([0.25, 0.25]), "µm")


@pytest.mark.parametrize("words", JOBS)
@pytest.mark.parametrize(
    ("axes", "dtype"),
    [
        *(("YX", dtype) for dtype in ("u1", "u2", "i4", "f4")),
        *((axes, dtype) for axes in ("IYX", "YXS", "IYXS") for dtype in ("u1", "u2")),
    ],
)
def test_plain_pictures_and_pages(ok, imagej, axes, dtype, words):
    photometric = "rgb" if "S" in axes else "minisblack"
    tifffile.imwrite("in.tif", scene(axes, dtype), photometric=photometric, metadata=None)
    results(ok, imagej, "in.tif", *words.split())


@pytest.mark.parametrize("bands", [1, 3, 4])
def test_a_map(ok, imagej, bands):
    pixels = np.dstack([scene("YX", "u2")] * bands).squeeze()
    place = [(33550, "d", 3, (10, 10, 0), False)]
    tifffile.imwrite("in.tif", pixels, photometric="minisblack", planarconfig="contig", extratags=place)
    results(ok, imagej, "in.tif", "--mask", "mask.png")


def test_labels_of_32_bits(ok, imagej):
    dots = (np.indices((520, 520)) % 2 == 0).all(axis=0).astype("u1")
    tifffile.imwrite("in.tif", dots, imagej=True, resolution=(4, 4), metadata={"unit": "nm"})
    _, labels = results(ok, imagej, "in.tif", "--objects", "t.csv")
    assert (labels.pixels.max(), labels.steps[0], labels.units[0]) == (67_600, 0.25, "nm")


@pytest.mark.parametrize(
    ("resolution", "tag_unit", "metadata"),
    [
        (40_000, "centimeter", {"unit": "um"}),
        (4, "centimeter", {"unit": "micron"}),
        (4, "inch", {"unit": "mm"}),
        (72, "inch", {"unit": "mm"}),
        (4, "none", {"unit": "um", "yunit": "sec"}),
        (4, "none", {"unit": "inch", "finterval": 2, "tunit": "seconds"}),
    ],
)
def test_we_read_and_keep_the_scale_that_imagej_reads(ok, imagej, resolution, tag_unit, metadata):
    options = {"resolution": (resolution, 2 * resolution), "resolutionunit": tag_unit, "metadata": metadata}
    tifffile.imwrite("in.tif", scene("YX", "u1"), imagej=True, **options)
    given, made = imagej("in.tif", ok("in.tif")["output"])
    scale = read_picture(Path("in.tif"), 10**9).pages[0].scale
    assert [scale.x.size, scale.y.size] == pytest.approx(given.steps[:2])
    assert made.steps == pytest.approx(given.steps)
    assert made.units[:2] == [unit.replace("µm", "micron") for unit in given.units[:2]]
