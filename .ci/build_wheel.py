"""Build a wheel that carries the kernels of every job, compiled for x86-64-v3 and for uint8 and uint16.

    build_wheel.py FOLDER

Compiled code suits only the Python and the Numba that made it, so the wheel is tagged for this Python and
asks for this Numba.
"""

import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from pathlib import Path

import numba

import segmeans
from segmeans._kernels.runtime.cache import PRECOMPILED, WHEEL_CPU, WHEEL_FEATURES
from segmeans._kernels.runtime.compile import target_has

ROOT = Path(__file__).resolve().parents[1]
DTYPES = ("uint8", "uint16")


def build(kind: str, project: Path, folder: Path) -> None:
    command = [sys.executable, "-m", "build", f"--{kind}", "--outdir", folder, project]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        sys.exit(done.stdout)


def unpack_source(scratch: Path) -> Path:
    """A copy of the project that holds only what its source distribution does."""
    build("sdist", ROOT, scratch)
    (archive,) = scratch.glob("*.tar.gz")
    with tarfile.open(archive) as opened:
        opened.extractall(scratch, filter="data")
    return scratch / archive.name.removesuffix(".tar.gz")


def add_kernels(project: Path, cache: Path) -> None:
    """Fill an empty cache for the wheel's processor, and move it into the package."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment["PYTHONPATH"] = str(project / "src")
    environment["NUMBA_CACHE_DIR"] = str(cache)
    environment["NUMBA_CPU_NAME"] = WHEEL_CPU
    environment["NUMBA_CPU_FEATURES"] = WHEEL_FEATURES
    subprocess.run(
        [sys.executable, "-P", "-m", "segmeans", "--warm-up", *DTYPES], env=environment, check=True
    )
    (filled,) = cache.iterdir()
    filled.rename(project / "src" / PRECOMPILED.relative_to(Path(segmeans.__file__).parents[1]))


def pin_versions(project: Path) -> None:
    settings = project / "pyproject.toml"
    text, found = re.subn(r'"numba>=[\d.]+"', f'"numba=={numba.__version__}"', settings.read_text())
    assert found == 1
    settings.write_text(text)
    # The kernels link to no library until they are loaded, so they suit even the oldest manylinux.
    platform = sysconfig.get_platform().replace("linux", "manylinux2014")
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    (project / "setup.cfg").write_text(f"[bdist_wheel]\npython_tag = {python}\nplat_name = {platform}\n")


def main(folder: str) -> None:
    if not all(target_has(feature.removeprefix("+")) for feature in WHEEL_FEATURES.split(",")):
        sys.exit(f"Building the wheel runs its kernels, so it needs a processor that supports {WHEEL_CPU}.")
    with tempfile.TemporaryDirectory() as scratch:
        project = unpack_source(Path(scratch))
        add_kernels(project, Path(scratch, "cache"))
        pin_versions(project)
        build("wheel", project, Path(folder))
    print(f"The wheel is in {folder}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
