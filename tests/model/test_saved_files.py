"""Files that earlier releases saved. They must load and label the same for ever: add to them, never edit."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import segmeans as sm
from segmeans._arguments import METHODS
from segmeans._model.rules import RULES
from segmeans._model.schema import VERSION

SAVED = Path(__file__).parent / "saved"
MODELS = sorted(SAVED.glob("version-*/*.json"))
PICKLES = sorted(SAVED.glob("version-*/*.pickle"))


def picture(kind):
    """What the files were fitted on, made without a random generator, whose stream may change."""
    rows, columns, channels = np.indices((6, 16, 3))
    colour = ((rows * 37 + columns * (5 + 6 * channels) + rows * columns * channels) % 256).astype(np.uint8)
    return {"grey": colour[..., 1], "rgb": colour, "planes": np.moveaxis(colour, -1, 0) * np.uint16(16)}[kind]


@pytest.mark.parametrize("path", MODELS + PICKLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_saved_file_labels_as_it_did(path):
    expected = json.loads((SAVED / "expected.json").read_bytes())[f"{path.parent.name}/{path.stem}"]
    model = pickle.loads(path.read_bytes()) if path in PICKLES else sm.Model.load(path)
    result = model.segment(picture(expected["picture"]))
    assert [
        "".join("." if label == 255 else str(label) for label in row) for row in result.labels
    ] == expected["labels"]
    np.testing.assert_array_equal(result.centers, np.array(expected["centers"], float), strict=True)


def test_a_result_that_an_earlier_release_pickled_is_whole():
    result, image = pickle.loads((SAVED / "result-0.1.0.pickle").read_bytes()), picture("rgb")
    again = result.model.segment(image)
    for name in ("labels", "centers", "fractions"):
        np.testing.assert_array_equal(getattr(result, name), getattr(again, name))
    np.testing.assert_array_equal(result.render(), again.render())
    assert result.explained is None


def test_every_method_has_a_file_in_the_current_format():
    methods = {sm.Model.load(path).method for path in MODELS if path.parent.name == f"version-{VERSION}"}
    assert methods == set(METHODS) - {"auto"} | {"centers", "thresholds", "learned"}
    assert {json.loads(path.read_bytes()).get("rule") for path in MODELS} >= set(RULES)
