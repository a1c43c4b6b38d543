"""The units and axes that a table is measured in, and that results are written with."""

import csv

import numpy as np
import pytest
import tifffile

pytestmark = pytest.mark.usefixtures("cli")

BLOCK = np.pad(np.full((3, 4), 200, np.uint8), 5, constant_values=20)  # One object of 12 pixels.


def measure(ok, *words):
    ok("in.tif", "--objects", "t.csv", "-o", "out.tif", *words)
    with open("t.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def area(ok):
    (row,) = measure(ok)
    return pytest.approx(float(row["area"])), row["unit"]


def written_for_imagej():
    with tifffile.TiffFile("out.tif") as tiff:
        return tiff.imagej_metadata


def written_as_ome():
    with tifffile.TiffFile("out.tif") as tiff:
        images = tifffile.xml2dict(tiff.ome_metadata)["OME"]["Image"]
    pixels = (images[0] if isinstance(images, list) else images)["Pixels"]
    return {name: value for name, value in pixels.items() if name.startswith(("Physical", "Time"))}


@pytest.mark.parametrize(
    ("resolution", "tag_unit", "metadata", "expected"),
    [
        (40_000, "centimeter", {"unit": "um"}, (0.75, "µm")),
        (4, "centimeter", {"unit": "cm"}, (0.75, "cm")),
        (4, "inch", {"unit": "micron"}, (0.75, "µm")),
        (72, "inch", {"unit": "mm"}, (12, "mm")),
        (4, "none", {"unit": "um", "yunit": "sec"}, (12, "pixel")),
        (4, "none", {"unit": "um", "yunit": "furlong"}, (12, "pixel")),
        (4, "none", {"unit": "um", "yunit": "nanometer"}, (0.00075, "µm")),
        (4, "none", {"unit": "inch", "yunit": "ft"}, (9, "inch")),
        (300, "inch", {"finterval": 2}, (12, "pixel")),
    ],
)
def test_imagejs_units_are_read(ok, resolution, tag_unit, metadata, expected):
    options = {"resolution": (resolution, resolution), "resolutionunit": tag_unit, "metadata": metadata}
    tifffile.imwrite("in.tif", BLOCK, imagej=True, **options)
    assert area(ok) == expected


def test_a_volume_whose_depth_is_no_length_is_measured_in_pixels(ok):
    metadata = {"axes": "ZYX", "unit": "um", "spacing": 5, "zunit": "sec"}
    tifffile.imwrite("in.tif", np.stack([BLOCK] * 2), imagej=True, resolution=(4, 4), metadata=metadata)
    assert area(ok) == (24, "pixel")
    assert (written_for_imagej()["spacing"], written_for_imagej()["zunit"]) == (5, "sec")


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        ((500, "pm"), (2, "nm"), (12e6, "pm")),
        ((2, "nm"), (500, "pm"), (12, "nm")),
        ((1, "in"), (50.8, "mm"), (24, "in")),
        ((2, "ly"), (2, "ly"), (48, "ly")),
        ((2, "µm"), (2, "reference frame"), (12, "pixel")),
        ((2, "pixel"), (2, "pixel"), (12, "pixel")),
    ],
)
def test_omes_units_are_read(ok, x, y, expected):
    names = "PhysicalSizeX", "PhysicalSizeXUnit", "PhysicalSizeY", "PhysicalSizeYUnit"
    tifffile.imwrite("in.tif", BLOCK, ome=True, metadata=dict(zip(names, (*x, *y), strict=True)))
    assert area(ok) == expected
    assert written_as_ome()["PhysicalSizeXUnit"] == x[1]


def test_a_volume_in_pm_and_nm(ok):
    sizes = {"PhysicalSizeX": 500, "PhysicalSizeY": 500, "PhysicalSizeZ": 2}
    units = {"PhysicalSizeXUnit": "pm", "PhysicalSizeYUnit": "pm", "PhysicalSizeZUnit": "nm"}
    tifffile.imwrite("in.tif", np.stack([BLOCK] * 2), ome=True, metadata={"axes": "ZYX", **sizes, **units})
    assert area(ok) == (24 * 500 * 500 * 2000, "pm")


@pytest.mark.parametrize("time_unit", ["seconds", "hour", "msec"])
def test_imagejs_words_are_kept_for_imagej(ok, time_unit):
    metadata = {"axes": "TYX", "unit": "inch", "yunit": "sec", "finterval": 2, "tunit": time_unit}
    tifffile.imwrite("in.tif", np.stack([BLOCK] * 2), imagej=True, metadata=metadata)
    measure(ok)
    made = {"tunit": "seconds"} | written_for_imagej()  # Seconds go unsaid.
    assert [made[key] for key in ("unit", "yunit", "finterval", "tunit")] == ["inch", "sec", 2, time_unit]


@pytest.mark.parametrize(
    ("unit", "time_unit", "symbols"),
    [("inch", "hour", ["in", "in", "h"]), ("micron", "seconds", ["µm", "µm", "s"]), ("furlong", "beat", [])],
)
def test_imagejs_words_become_symbols_that_ome_allows(ok, monkeypatch, unit, time_unit, symbols):
    monkeypatch.setattr("segmeans.cli.formats.write_tiff._MOST_BYTES", 0)  # ImageJ has no BigTIFF.
    metadata = {"axes": "TYX", "unit": unit, "finterval": 2, "tunit": time_unit}
    tifffile.imwrite("in.tif", np.stack([BLOCK] * 2), imagej=True, resolution=(4, 4), metadata=metadata)
    measure(ok)
    made = sorted(written_as_ome().items())
    assert [value for name, value in made if name.endswith("Unit")] == symbols
    assert [value for name, value in made if not name.endswith("Unit")] == [0.25, 0.25, 2][: len(symbols)]


def test_omes_interval_is_kept_without_a_pixel_size(ok):
    interval = {"TimeIncrement": 5, "TimeIncrementUnit": "min"}
    tifffile.imwrite("in.tif", np.stack([BLOCK] * 2), ome=True, metadata={"axes": "TYX", **interval})
    assert [(row["area"], row["unit"]) for row in measure(ok)] == [("12", "pixel")] * 2
    assert written_as_ome() == interval


def test_pages_of_unknown_meaning_do_not_become_a_volume(ok):
    description = "ImageJ=1.53t\nimages=2\nunit=um\n"
    tifffile.imwrite("in.tif", np.stack([BLOCK] * 2), description=description, metadata=None)
    assert [row["page"] for row in measure(ok)] == ["0", "1"]
    assert "slices" not in written_for_imagej()


@pytest.mark.parametrize("axes", ["TYX", "TZYX", "ZTYX"])
def test_each_position_counts_its_own_frames(ok, axes):
    stack = np.broadcast_to(BLOCK, [*({"T": 3, "Z": 2}[axis] for axis in axes[:-2]), *BLOCK.shape])
    with tifffile.TiffWriter("in.tif", ome=True) as tiff:
        for _ in range(2):
            tiff.write(stack, photometric="minisblack", metadata={"axes": axes})
    places = [(int(row["position"]), int(row["frame"])) for row in measure(ok)]
    assert places == [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)]
    with tifffile.TiffFile("out.tif") as tiff:
        assert [(one.axes, one.shape) for one in tiff.series] == [(axes, stack.shape)] * 2


def test_positions_along_an_axis(ok):
    stack = np.broadcast_to(BLOCK, (3, 2, *BLOCK.shape))
    tifffile.imwrite("in.tif", stack, photometric="minisblack", metadata={"axes": "TRYX"})
    places = [(int(row["frame"]), int(row["position"])) for row in measure(ok)]
    assert places == list(np.ndindex(3, 2))


def write_map(keys, matrix=((10, 0), (0, -10)), name=""):
    directory = [1, 1, 1, len(keys), *(n for key, value in sorted(keys.items()) for n in (key, 0, 1, value))]
    transformation = np.eye(4)
    transformation[:2, :2] = matrix
    tags = [(34264, "d", 16, transformation.ravel(), False), (34735, "H", len(directory), directory, False)]
    tifffile.imwrite("in.tif", BLOCK, extratags=[*tags, (34737, "s", 0, f"{name}|", False)])


@pytest.mark.parametrize(
    ("matrix", "has_shape"),
    [([[10, 5], [0, -10]], False), ([[10, 0], [5, -10]], False), ([[6, 8], [8, -6]], True)],
)
def test_a_maps_area_is_the_determinant(ok, matrix, has_shape):
    write_map({1024: 1, 3076: 9001}, matrix)
    (row,) = measure(ok)
    assert (float(row["area"]), row["unit"]) == (pytest.approx(1200), "m")
    assert ("perimeter_crofton" in row, "axis_major_length" in row) == (has_shape, has_shape)


@pytest.mark.parametrize(
    ("keys", "name", "unit"),
    [
        ({3072: 3857, 3076: 9001}, "", "map unit"),  # Web Mercator.
        ({3072: 3395, 3076: 9001}, "", "map unit"),
        ({3072: 32767, 3075: 7, 3076: 9001}, "", "map unit"),
        ({3076: 9001}, "PCS Name = WGS_1984_Web_Mercator_Auxiliary_Sphere", "map unit"),
        ({3072: 32767, 3075: 1, 3076: 9001}, "Transverse_Mercator", "m"),
        ({3072: 32632}, "", "m"),  # UTM, as GeoTIFF 1.1 has it.
        ({3072: 25832}, "", "m"),
        ({3072: 2263}, "", "map unit"),  # It is in feet, which only its code says.
        ({3072: 2263, 3076: 9003}, "", "US survey ft"),
        ({1024: 2}, "", "degree"),
    ],
)
def test_a_maps_unit(ok, keys, name, unit):
    write_map({1024: 1} | keys, name=name)
    assert area(ok) == (1200, unit)
