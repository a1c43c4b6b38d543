"""--outlines, read back as JSON and, where it is installed, by GDAL."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile

from tests.cli.test_objects import blocks, column, read, write_clip

pytestmark = pytest.mark.usefixtures("cli")
needs_gdal = pytest.mark.skipif(not shutil.which("gdal_rasterize"), reason="needs Debian's gdal-bin")


def collection(name="o.geojson"):
    return json.loads(Path(name).read_text("ascii"), parse_constant=pytest.fail)


def each(name, member="properties"):
    return [feature[member].get(name) for feature in collection()["features"]]


def gdal(*words):
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert not done.stderr
    return done.stdout


def area(ring):
    x, y = (np.array(ring) - ring[0]).T
    return (x[:-1] @ y[1:] - y[:-1] @ x[1:]) / 2


def write_map(pixels, tags, system=32633, point=False, **options):
    keys = 1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1 + point, 3072, 0, 1, system
    tags = [(code, "d", len(values), values) for code, values in tags.items()]
    tifffile.imwrite("in.tif", pixels, extratags=[*tags, (34735, "H", len(keys), keys)], **options)


NORTH_UP = {33550: (10, 20, 0), 33922: (2, 1, 0, 500_000, 4_000_000, 0)}
SHEARED = {34264: (10, 3, 0, 500_000, 2, 20, 0, 4_000_000, *[0] * 7, 1)}


def test_outlines_are_x_and_y_from_the_corner_with_the_tables_measures(ok):
    blocks("in.png")
    assert ok("in.png", "--outlines", "o.geojson", "--objects", "t.csv")["outlines"] == "o.geojson"
    polygons = each("coordinates", "geometry")
    assert {*map(tuple, polygons[0][0])} == {(3, 2), (7, 2), (7, 5), (3, 5)}
    assert [list(map(area, rings)) for rings in polygons] == [[12], [1], [25, -1]]
    assert each("name") == ["1", "2", "3"] and set(each("objectType")) == {"detection"}
    assert each("solidity") == column("solidity") == [own["solidity"] for own in each("measurements")]
    assert "crs" not in collection()


def test_each_input_has_a_file_of_its_own(cli, snapshot):
    blocks("in/a.png"), blocks("in/blank.png", light=20)
    before = snapshot()
    assert cli("in", "--outlines", "o.geojson").failed("name a folder", status=2)
    assert cli("--outlines", "in/a.png", "in/blank.png", "--force").failed("name it .geojson", status=2)
    assert snapshot() == before
    assert cli("in", "--outlines", "out/", "--min-area", 2).status == 0
    names = "out/a.segmented.outlines.geojson", "out/blank.segmented.outlines.geojson"
    assert [len(collection(name)["features"]) for name in names] == [2, 0]
    assert cli("in/a.png", "-o", "x.png", "--outlines", names[0]).failed("--force")


def test_a_volume_is_outlined_slice_by_slice_and_a_video_frame_by_frame(ok):
    planes = np.stack([blocks(light=20), blocks(), blocks()])
    tifffile.imwrite("in.tif", planes, imagej=True, metadata={"axes": "ZYX"})
    ok("in.tif", "--outlines", "o.geojson")
    assert each("label") == [1, 2, 3] * 2 and each("area") == [24, 2, 48] * 2
    assert each("slice") == [plane["z"] for plane in each("plane", "geometry")] == [1, 1, 1, 2, 2, 2]
    write_clip(planes)
    ok("in.mkv", "--outlines", "o.geojson", "--thresholds", 99, "--force")
    assert each("frame") == [plane["t"] for plane in each("plane", "geometry")] == [1, 1, 1, 2, 2, 2]


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize(("point", "corner"), [(False, [500_010, 3_999_980]), (True, [500_005, 3_999_990])])
def test_a_map_is_outlined_in_its_own_coordinates(ok, point, corner, byteorder):
    write_map(blocks(), NORTH_UP, point=point, byteorder=byteorder)
    with tifffile.TiffFile(ok("in.tif", "--outlines", "o.geojson")["output"]) as result:
        assert result.pages[0].tags.valueof(33922) == NORTH_UP[33922]
    polygons = each("coordinates", "geometry")
    assert corner in polygons[0][0] and [sum(map(area, rings)) for rings in polygons] == each("area")
    assert collection()["crs"]["properties"]["name"] == "urn:ogc:def:crs:EPSG::32633"


@needs_gdal
@pytest.mark.parametrize("point", [False, True])
@pytest.mark.parametrize("tags", [NORTH_UP, SHEARED])
def test_gdal_finds_valid_polygons_on_the_labelled_pixels(ok, tags, point):
    noise = np.random.default_rng(0).random((40, 50)) < np.linspace(0.2, 0.8, 50)
    write_map(noise * np.uint8(200), tags, point=point)
    ok("in.tif", "--outlines", "o.geojson", "--class", 1, "--labels", "l.tif")
    assert set(each("type", "geometry")) == {"Polygon", "MultiPolygon"}
    query = "select sum(ST_IsValid(geometry)) = count(*) as valid from o"
    assert "valid (Integer) = 1" in gdal("ogrinfo", "o.geojson", "-dialect", "sqlite", "-sql", query)
    write_map(np.zeros(noise.shape, np.uint16), tags, point=point)
    gdal("gdal_rasterize", "-a", "label", "o.geojson", "in.tif")
    assert np.array_equal(tifffile.imread("in.tif"), read("l.tif"))


@needs_gdal
def test_gdal_reads_names_as_text_and_takes_no_map_for_longitudes(ok):
    name = '=α "1"\\'
    metadata = {"axes": "CYX", "Channel": {"Name": ["DAPI", name]}}
    tifffile.imwrite("in.ome.tif", np.stack([blocks()] * 2), metadata=metadata)
    ok("in.ome.tif", "--outlines", "o.geojson")
    fields = gdal("ogrinfo", "-al", "-so", "o.geojson")
    assert "name: String" in fields and f"intensity_mean-{name}: Real" in fields
    write_map(blocks(), NORTH_UP, system=32767)
    ok("in.tif", "--outlines", "o.geojson", "--force")
    assert "WGS" not in gdal("ogrinfo", "-al", "-so", "o.geojson")
