import cv2
import pytest


@pytest.fixture(params=[25, pytest.param(1, marks=pytest.mark.slow)], ids=["some", "all"])
def photographs(request, data):
    """BSDS, as OpenCV reads it."""
    paths = sorted((data / "bsds").rglob("*.jpg"))
    assert len(paths) == 100
    return [cv2.imread(str(path)) for path in paths[:: request.param]]
