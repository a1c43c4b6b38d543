"""The foreground of a buffer that changes."""

import numpy as np
import pytest

import segmeans as sm
from tests.changing.harness import frames, masks, while_changing
from tests.foreground.scenes import discs

SHAPE = (67, 131)


@pytest.mark.parametrize(("dtype", "channels"), [("u1", ()), ("u1", (4,)), ("f8", ()), ("f8", (3,))])
def test_foreground(dtype, channels):
    images = frames(dtype, SHAPE + channels)
    images.append(np.where(discs(SHAPE).reshape(SHAPE + (1,) * len(channels)), images[1], images[2]))

    def call(image, mask):
        return sm.foreground(image), sm.foreground(image, mask=mask, size=100, min_contrast=1)

    results = np.array(while_changing(call, images, masks(SHAPE), rounds=15))
    assert results.view(np.uint8).max() <= 1
