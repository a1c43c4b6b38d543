import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

from segmeans.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def files(self):
        return json.loads(self.out)["files"]

    def failed(self, *words, status=1):
        """Whether there was just one problem, on one line with these words."""
        return self.status == status and self.err.count("\n") == 1 and all(word in self.err for word in words)


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Run the command in an empty folder. What C libraries print is captured too."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        capfd.readouterr()
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capfd.readouterr())

    return run


@pytest.fixture
def ok(cli):
    """Run the command on one input, which must go well, and return its entry in the JSON."""

    def run(*words):
        done = cli("--json", *words)
        assert (done.status, done.err) == (0, "")
        (entry,) = done.files
        return entry

    return run


@pytest.fixture
def photo(cli):
    """The pixels of photo.png: a quarter is dark red, and the rest light blue."""
    pixels = np.full((12, 16, 3), (100, 200, 250), np.uint8)
    pixels[:, :4] = (90, 10, 20)
    Image.fromarray(pixels).save("photo.png")
    return pixels


@pytest.fixture
def snapshot(tmp_path):
    """The content of every file in the folder, hidden ones included."""
    return lambda: {
        str(path.relative_to(tmp_path)): path.read_bytes()
        for path in Path(tmp_path).rglob("*")
        if path.is_file()
    }
