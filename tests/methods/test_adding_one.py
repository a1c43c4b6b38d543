"""A new method needs only `summarise`, `add` and `solve`, whichever rule it labels by."""

import pickle

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from skimage.data import coffee

import segmeans as sm
from segmeans.methods import KMeans, Method

PHOTO = coffee()[::4, ::4].copy()


class Borrowed(Method):
    """The three steps of k-means, in a class that video and Dask know nothing of."""

    def __init__(self, space):
        self.steps = KMeans(space)

    def summarise(self, pixels, k, source):
        return self.steps.summarise(pixels, k, source)

    def add(self, a, b, k):
        return self.steps.add(a, b, k)

    def solve(self, summary, k, source):
        return self.steps.solve(summary, k, source)


@pytest.mark.parametrize("space", ["native", "lab"])
def test_video_dask_and_storage_follow(space):
    method = Borrowed(space)
    result, segmenter = sm.segment(PHOTO, 4, method=method), sm.Segmenter(4, method=method)
    others = [segmenter(PHOTO), segmenter(PHOTO), sm.segment(da.from_array(PHOTO), 4, method=method)]
    others += [pickle.loads(pickle.dumps(sm.fit([PHOTO], 4, method=method))).segment(PHOTO)]
    for other in others:
        assert_array_equal(other.labels, result.labels)


@pytest.mark.parametrize("space", ["native", "lab"])
def test_ids_stay_when_two_classes_change_places_in_brightness(space):
    segmenter = sm.Segmenter(2, method=Borrowed(space))
    for red, blue in (180, 200), (200, 180):
        result = segmenter(np.uint8([[[red, 0, 0], [0, 0, blue]]]))
        assert result.labels.tolist() == [[0, 1]] and result.centers.tolist() == [[red, 0, 0], [0, 0, blue]]
