"""`import segmeans.compat.cv2 as cv2` in place of `import cv2`."""

import pickle
import subprocess
import sys

import cv2 as theirs
import numpy as np
import pytest
from skimage import data

import segmeans as sm
import segmeans.compat.cv2 as ours

FLOATS = np.zeros((4, 4), np.float32)

WITHOUT_OPENCV = """
import pickle, sys
import segmeans.compat.cv2 as cv2
from segmeans.compat.cv2 import threshold
assert threshold([[1.0, 3.0]], 2, 1, cv2.THRESH_BINARY)[1].tolist() == [[0, 1]]
assert "cv2" not in sys.modules

sys.modules["cv2"] = cv2
assert not hasattr(cv2, "imread")

sys.modules["cv2"] = None
from segmeans.compat.cv2 import *
cv2.setNumThreads(1)
try:
    kmeans(None, 2, None, None, 1, 0)
except error as problem:
    assert isinstance(pickle.loads(pickle.dumps(problem)), ValueError)
    cv2.cvtColor
"""


def count_coins(cv2, path):
    grey = cv2.GaussianBlur(cv2.cvtColor(cv2.imread(path), cv2.COLOR_BGR2GRAY), (5, 5), 0)
    level, mask = cv2.threshold(grey, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5)))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4, ltype=cv2.CV_32S)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    drawn = cv2.drawContours(mask, contours, -1, 128)
    return cv2.__version__, level, labels.tolist(), stats[:, cv2.CC_STAT_AREA].tolist(), drawn.tolist()


def test_a_whole_program(tmp_path):
    path = str(tmp_path / "coins.png")
    theirs.imwrite(path, data.coins())
    assert count_coins(ours, path) == count_coins(theirs, path)


def test_every_name_is_opencvs_but_for_the_drop_ins():
    names = [name for name in dir(theirs) if not name.startswith("_")]
    assert names == dir(ours)
    assert {name for name in names if getattr(ours, name) != getattr(theirs, name)} == {
        *("adaptiveThreshold", "connectedComponents", "connectedComponentsWithStats", "kmeans"),
        *("setNumThreads", "threshold", "thresholdWithMask"),
    }
    assert not hasattr(ours, "cvtColour")


def test_a_star_import_hides_nothing_of_pythons_or_numpys():
    names = {}
    exec("from numpy import *; from segmeans.compat.cv2 import *; found = pow(2, 3), sqrt(4)", names)
    assert names["found"] == (8, 2)
    assert (names["threshold"], names["error"]) == (ours.threshold, theirs.error)


@pytest.mark.parametrize("catching", [ours, theirs])
@pytest.mark.parametrize(
    "call",
    [
        lambda: ours.threshold(FLOATS, 0, 1, ours.THRESH_OTSU),
        lambda: ours.cvtColor(FLOATS, ours.COLOR_BGR2GRAY),
        lambda: ours.createCLAHE().apply(FLOATS),
    ],
)
def test_one_except_catches_both_libraries(catching, call):
    with pytest.raises(catching.error):
        call()


def test_our_errors_are_described_as_opencvs_are_and_pickle():
    with pytest.raises(ours.error) as caught:
        ours.threshold(FLOATS, 0, 1, ours.THRESH_OTSU)
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert all(isinstance(error, kind) for kind in (ValueError, TypeError, theirs.error))
        assert (error.code, error.func, error.msg) == (theirs.Error.StsBadArg, "threshold", str(error))
        assert error.err.startswith("src has shape")


@pytest.mark.parametrize(("asked", "threads"), [(3, 3), (0, 1), (-1, 5)])
def test_threads_are_set_in_both_libraries(monkeypatch, asked, threads):
    passed_on = []
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    monkeypatch.setattr(theirs, "setNumThreads", passed_on.append)
    before = sm.set_threads(2)
    ours.setNumThreads(asked)
    assert (sm.set_threads(before), passed_on) == (threads, [asked])


def test_without_opencv_the_error_says_what_is_missing():
    done = subprocess.run([sys.executable, "-c", WITHOUT_OPENCV], capture_output=True, text=True)
    message = done.stderr.splitlines()[-1]
    assert message.startswith("AttributeError: segmeans.compat.cv2 has no 'cvtColor'")
    assert "pip install opencv-python" in message
