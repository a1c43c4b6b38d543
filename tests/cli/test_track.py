"""--track."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.cli.test_objects import column, read_clip, rows, write_clip

pytestmark = pytest.mark.usefixtures("cli")

WORDS = "--objects", "t.csv", "--track"
TRACKS = [1, 2, 1, 2, 2, 1, 2, 1]


def passing():
    """Four frames. One square goes down and another up, so their labels swap. The first grazes the edge."""
    frames = np.zeros((4, 30, 40), np.uint8)
    for t, frame in enumerate(frames):
        left = 0 if t == 1 else 2
        frame[3 + 5 * t : 8 + 5 * t, left : left + 5] = frame[18 - 5 * t : 23 - 5 * t, 30:35] = 200
    return frames


def test_a_video_gains_a_column_and_nothing_else_changes(ok):
    write_clip(passing())
    ok("in.mkv", "--objects", "plain.csv", "--labels", "plain.mkv")
    ok("in.mkv", *WORDS, "--labels", "l.mkv", "--outlines", "o.geojson", "--force")
    assert list(rows()[0])[:3] == ["frame", "label", "track"] and column("track") == TRACKS
    assert [{name: row[name] for name in row if name != "track"} for row in rows()] == rows("plain.csv")
    assert np.array_equal(read_clip("l.mkv", "gray16le"), read_clip("plain.mkv", "gray16le"))
    features = json.loads(Path("o.geojson").read_text())["features"]
    assert [feature["properties"]["track"] for feature in features] == TRACKS


@pytest.mark.parametrize("axes", ["TYX", "TZYX", "ZTYX", "QYX"])
def test_time_series_and_plain_pages(ok, axes):
    frames = np.stack([passing()] * 2, axes.index("Z")) if "Z" in axes else passing()
    tifffile.imwrite("in.tif", frames, photometric="minisblack", metadata={"axes": axes})
    ok("in.tif", *WORDS)
    assert column("track") == TRACKS


def test_each_position_and_each_file_has_its_own_tracks(cli):
    frames = np.stack([passing(), passing()[:, :, ::-1]], axis=1)  # The positions take turns.
    for name in "a.tif", "b.tif":
        tifffile.imwrite(name, frames, photometric="minisblack", metadata={"axes": "TRYX"})
    assert cli("a.tif", "b.tif", *WORDS).status == 0
    for position in "01":
        assert [int(row["track"]) for row in rows() if row["position"] == position] == TRACKS * 2


def test_a_track_lasts_while_its_object_is_dropped(ok):
    frames = passing()[[0, 1, 1, 1, 1, 2]]
    tifffile.imwrite("in.tif", frames, imagej=True, metadata={"axes": "TYX"})
    ok("in.tif", *WORDS, "--drop-edge")
    assert column("track") == [1, 2, 2, 2, 2, 2, 2, 1]


def test_there_must_be_objects_and_frames_to_follow(cli):
    Image.fromarray(passing()[0]).save("in.png")
    tifffile.imwrite("in.tif", passing(), imagej=True, metadata={"axes": "ZYX"})
    assert cli("in.png", *WORDS).failed("one image", "--track")
    assert cli("in.tif", *WORDS).failed("one volume", "--track")
    done = cli("in.tif", "--track")
    assert done.status == 2 and "--track needs --objects or --outlines" in done.err
