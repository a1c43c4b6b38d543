import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import segmeans

PACKAGE = Path(segmeans.__file__).parent
PATIENCE = 600  # Seconds before a process counts as hung: enough to compile on a loaded machine.


class Python:
    """Runs scripts in fresh interpreters, with warnings as errors, in an empty folder."""

    def __init__(self, folder):
        self.folder, self.package, self._started = folder, PACKAGE, []
        self.environment = dict(os.environ)
        folder.mkdir()

    def install(self, target):
        """From now on use a copy of the package that has no compiled code."""
        self.package = shutil.copytree(
            PACKAGE, target / "segmeans", ignore=shutil.ignore_patterns("__pycache__")
        )
        for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"):
            self.environment.pop(name, None)
        self.environment["HOME"] = str(target / "home")

    def start(self, script):
        process = subprocess.Popen(
            [sys.executable, "-W", "error", "-c", textwrap.dedent(script)],
            cwd=self.folder,
            env=self.environment | {"PYTHONPATH": str(self.package.parent)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._started.append(process)
        return process

    def finish(self, process):
        """What it printed. It must end well, and say nothing on stderr."""
        output, errors = process.communicate(timeout=PATIENCE)
        assert (process.returncode, errors) == (0, ""), errors
        return output.strip()

    def __call__(self, script):
        return self.finish(self.start(script))

    def close(self):
        for process in self._started:
            with process:
                process.kill()


@pytest.fixture
def python(tmp_path):
    runner = Python(tmp_path / "work")
    yield runner
    runner.close()
