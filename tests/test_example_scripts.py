import ast
import re
import runpy
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import segmeans as sm

COLOURS = np.uint8([[10, 10, 60], [200, 30, 30], [240, 240, 240]])


@pytest.fixture
def run(monkeypatch, capsys):
    def run(script, *args):
        monkeypatch.setattr(sys, "argv", [script, *map(str, args)])
        runpy.run_path(str(Path(__file__).parents[1] / "examples" / script), run_name="__main__")
        return capsys.readouterr().out

    return run


def stripes(shift):
    return np.roll(np.tile(np.arange(96) // 32, (64, 1)), shift, axis=1)


@pytest.fixture
def film(tmp_path):
    path = tmp_path / "film.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 25, (96, 64))
    for frame in range(12):
        writer.write(COLOURS[stripes(16 * frame)])
    writer.release()
    return path


def test_video_loop_reports_every_frame_and_a_rate(run, film, monkeypatch):
    clock = iter(range(1 << 30))
    monkeypatch.setattr("time.perf_counter", lambda: next(clock) / 10)
    printed = run("video_loop.py", film, "-k", 3)
    assert re.search(r"\d fps   classes:  33%  33%  33%", printed)
    assert re.search(r"12 frames at [\d.]+ fps", printed)


def test_video_loop_shows_the_classes_until_q(run, film, monkeypatch):
    shown = []
    monkeypatch.setattr(cv2, "imshow", lambda _, picture: shown.append(picture))
    monkeypatch.setattr(cv2, "waitKey", lambda _: ord("q") if len(shown) == 3 else -1)
    assert "3 frames" in run("video_loop.py", film, "-k", 3, "--show")
    assert np.abs(shown[2].astype(int) - COLOURS[stripes(32)]).max() < 12


def boxes_printed(printed):
    return [ast.literal_eval(boxes) for boxes in re.findall(r"^frame \d+: (.*)", printed, re.MULTILINE)]


def test_video_loop_prints_and_outlines_the_things_of_one_colour(run, film, monkeypatch):
    shown = []
    monkeypatch.setattr(cv2, "imshow", lambda _, picture: shown.append(picture))
    monkeypatch.setattr(cv2, "waitKey", lambda _: -1)
    boxes = boxes_printed(run("video_loop.py", film, "--find", "#1e1ec8", "--show"))
    assert boxes[0] == {1: [0, 32, 64, 64]} and boxes[3] == {2: [0, 0, 64, 16], 1: [0, 80, 64, 96]}
    assert len(boxes) == len(shown) == 12
    assert np.abs(shown[0][30, 48].astype(int) - COLOURS[1]).max() < 12


# Each time that a bottle stands in view: its cap's column, and the first and last frames with no hand on it.
STANDS = [
    (96, 0, 170),
    (315, 0, 485),
    (535, 0, 925),
    (105, 405, 485),
    (321, 740, 1188),
    (89, 870, 1188),
    (541, 1100, 1188),
]


@pytest.mark.parametrize("words", [(), ("--within", 0.25)])
def test_video_loop_gives_a_bottle_one_id_each_time_that_it_stands(run, data, words):
    frames = boxes_printed(
        run("video_loop.py", data / "video/bottle-detection.mp4", "--find", "#061478", *words)
    )
    ids = []
    for column, first, last in STANDS:
        there = {
            tuple(number for number, (_, left, _, right) in boxes.items() if left < column < right)
            for boxes in frames[first : last + 1]
        }
        ((number,),) = there  # One cap in every frame, and always the same.
        ids.append(number)
    assert len(set(ids)) == len(STANDS)
    assert [len(frames[at]) for at in (0, 300, 600, 800, 900, 1000)] == [3, 2, 1, 2, 3, 2]
    np.testing.assert_allclose(frames[600][ids[2]], [108, 523, 132, 549], atol=6)


def test_video_loop_names_a_missing_file(run, tmp_path, capsys):
    with pytest.raises(SystemExit):
        run("video_loop.py", tmp_path / "none.mp4")
    assert "cannot open" in capsys.readouterr().err


def test_fit_and_apply_gives_a_colour_one_label_in_every_image(run, tmp_path):
    truth = {"a.png": stripes(0), "a.bmp": np.maximum(stripes(5), 1), "grey.png": np.full((4, 4), 2)}
    for name, labels in truth.items():
        Image.fromarray(COLOURS[labels]).convert("L" if "grey" in name else "RGB").save(tmp_path / name)
    run("fit_and_apply.py", *(tmp_path / name for name in truth), "-k", 3, "-o", tmp_path / "out")
    model = tmp_path / "out/model.json"
    np.testing.assert_array_equal(sm.Model.load(model).centers, COLOURS)
    run("fit_and_apply.py", tmp_path / "a.bmp", "--model", model, "-o", tmp_path / "again")
    for folder, name in [*(("out", name) for name in truth), ("again", "a.bmp")]:
        with Image.open(tmp_path / folder / f"{name}.labels.png") as labels:
            np.testing.assert_array_equal(labels, truth[name])

    saved = model.read_bytes()
    with pytest.raises(SystemExit):
        run("fit_and_apply.py", tmp_path / "grey.png", "-o", tmp_path / "out")
    assert model.read_bytes() == saved
