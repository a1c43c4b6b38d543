"""The pictures that the network learns from."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from training import scenes
from training.camera import photograph
from training.chance import SIDE, Chance
from training.contests import Contest
from training.scenes.scene import LEFT_OUT


@pytest.mark.parametrize(
    "kind", scenes.LAST | scenes.MENDED | scenes.MENDED_LAST, ids=lambda kind: kind.__name__
)
def test_each_kind_of_scene_is_photographed_repeatably(kind):
    for seed in range(12):
        one, two = (photograph(chance, kind(chance)) for chance in (Chance(seed), Chance(seed)))
        assert one.pixels.shape[1:] in [(SIDE, SIDE, 1), (SIDE, SIDE, 3)] and one.pixels.dtype.kind == "u"
        assert one.truth.shape == (SIDE, SIDE) and one.truth.max() <= LEFT_OUT
        assert_array_equal(one.pixels, two.pixels)


def test_every_third_image_is_kept_out_of_training(tmp_path):
    for number in range(6):
        truth = np.zeros((40, 40), np.uint8)
        truth[: number + 1] = 255
        Image.fromarray(truth).save(tmp_path / f"{number}_mask.png")
        Image.fromarray(truth // 2).save(tmp_path / f"{number}.png")
    assert [source.truth[:, 0, 0].sum() // 255 for source in Contest(tmp_path, (1, 2)).sources] == [
        1,
        2,
        4,
        5,
    ]
