"""Each commit in an environment of its own, which keeps its compiled kernels from one run to the next.

An environment holds that commit's wheel and nothing else. It borrows every dependency from this interpreter,
so making one takes seconds, and all commits are measured with the same Numba and the same peers.
"""

import contextlib
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import venv
from collections.abc import Iterator
from pathlib import Path

from .settings import ROOT, Unavailable

ENVIRONMENTS = ROOT / ".asv" / "commits" / sys.implementation.cache_tag


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, encoding="utf-8").strip()


def isolated() -> dict[str, str]:
    """The environment for a commit's process. It omits PYTHONPATH, which could hold another segmeans."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def folder(commit: str, kind: str) -> Path:
    """A folder of a commit's environment. `kind` is "scripts" or "purelib", as in `sysconfig`."""
    base = str(ENVIRONMENTS / commit)
    return Path(sysconfig.get_path(kind, "venv", {"base": base, "platbase": base}))


def build(commit: str) -> Path:
    """Build the environment for a full commit hash, unless it exists. Returns the path of its Python."""
    python, done = folder(commit, "scripts") / "python", ENVIRONMENTS / commit / "installed"
    if not done.exists():
        venv.create(ENVIRONMENTS / commit, clear=True, symlinks=os.name != "nt")
    lenders = site.getsitepackages()
    if site.ENABLE_USER_SITE:
        lenders.append(site.getusersitepackages())
    (folder(commit, "purelib") / "dependencies.pth").write_text("\n".join(lenders))
    if not done.exists():
        with tempfile.TemporaryDirectory() as scratch:
            git("archive", f"--output={scratch}/tree.zip", commit, "--", ".", ":!docs", ":!tests")
            shutil.unpack_archive(f"{scratch}/tree.zip", f"{scratch}/tree")
            options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--ignore-installed"]
            subprocess.run(
                [python, "-m", "pip", "install", *options, f"{scratch}/tree"], env=isolated(), check=True
            )
        done.touch()
    return python


@contextlib.contextmanager
def skipping_what_is_missing() -> Iterator[None]:
    """Raise `Unavailable` where an old commit lacks a name, a keyword or a choice. Other errors stay."""
    try:
        yield
    except AttributeError as error:
        owners = (getattr(error.obj, name, None) for name in ("__name__", "__module__"))
        if any(str(owner).startswith("segmeans") for owner in owners):
            raise Unavailable(str(error)) from error
        raise
    except ImportError as error:
        if str(error.name).startswith("segmeans"):
            raise Unavailable(str(error)) from error
        raise
    except TypeError as error:
        if "unexpected keyword argument" in str(error):
            raise Unavailable(str(error)) from error
        raise
    except ValueError as error:
        if "; pass one of '" in str(error):
            raise Unavailable(str(error)) from error
        raise
