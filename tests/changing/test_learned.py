"""A learned model on a buffer that changes."""

import numpy as np
import pytest

import segmeans as sm
from tests.changing.harness import frames, masks, while_changing

SHAPE = (67, 131)


@pytest.mark.parametrize(("dtype", "channels"), [("u1", ()), ("f8", (3,))])
def test_labelling(dtype, channels):
    lesson = np.random.default_rng(0).uniform(0, 255, SHAPE + channels).astype(dtype)
    model = sm.learn(lesson, np.indices(SHAPE)[0] % 2 + 1)

    def call(image, mask):
        try:
            return model.segment(image, mask=mask).labels
        except ValueError as error:  # A frame may be on another scale.
            assert "never rescales" in str(error)
            return np.ones(SHAPE, np.uint8)

    results = while_changing(call, frames(dtype, SHAPE + channels), masks(SHAPE), rounds=15)
    assert set(np.unique(results)) <= {1, 2, 255}
