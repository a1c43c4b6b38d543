"""--size, --min-contrast and clear layers."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from tests.foreground.scenes import dice, discs, letters, noisy

pytestmark = pytest.mark.usefixtures("cli")


def found(ok, *words):
    ok("in.png", "--foreground", "--labels", "l.png", "--force", *words)
    with Image.open("l.png") as labels:
        return np.asarray(labels) == 1


def test_min_contrast(ok):
    strong = np.arange(300) < 150
    Image.fromarray(noisy(100 + discs() * np.where(strong, 60, 40), 1).astype(np.uint8)).save("in.png")
    assert_array_equal(found(ok), discs())
    assert_array_equal(found(ok, "--min-contrast", 50), discs() & strong)


def test_size(ok):
    cells, specks = discs(radius=20), discs(radius=2.5)
    Image.fromarray(noisy(20 + 60 * cells + 100 * specks, 2).astype(np.uint8)).save("in.png")
    assert dice(found(ok, "--size", 40), cells) > 0.97
    assert dice(found(ok, "--size", 5), specks) > 0.9


@pytest.mark.parametrize("mode", ["LA", "RGBA"])
@pytest.mark.parametrize("shade", [0, 255])
def test_strokes_on_a_clear_layer_keep_their_shade(ok, mode, shade):
    layer = np.dstack([np.full((256, 256), shade), 255 * letters()]).astype(np.uint8)
    Image.fromarray(layer).convert(mode).save("in.png")
    entry = ok("in.png", "--foreground")
    with Image.open(entry["output"]) as made:
        assert_array_equal(np.asarray(made), letters() == bool(shade))
    assert entry["left_out"] == 0
