"""The first call in a new process."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from .measure import seconds


def first_calls(image: np.ndarray, k: int, count: int) -> list[float]:
    """Seconds from start to exit of `count` processes in turn. The first finds the cache empty."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "image.npy")
        np.save(path, image)
        program = f"import numpy, segmeans; segmeans.segment(numpy.load({str(path)!r}), {k})"
        command = [sys.executable, "-c", program]
        environment = {**os.environ, "NUMBA_CACHE_DIR": folder}
        return [seconds(lambda: subprocess.run(command, env=environment, check=True)) for _ in range(count)]
