"""The options that all the commands share. They live in the environment, so child processes inherit them."""

import argparse
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"


class Unavailable(NotImplementedError):
    """Something that a row needs is absent, so the row is skipped. asv skips on the base class."""


def data(name: str = "") -> Path:
    """A folder of the public data sets."""
    folder = Path(os.environ.get("SEGMEANS_DATA") or ROOT.parent / "shared" / "data", name)
    if not folder.is_dir():
        raise Unavailable(f"there is no data folder {name}".strip())
    return folder


def quick() -> bool:
    """Whether rough figures will do: single calls, on few photographs."""
    return bool(os.environ.get("SEGMEANS_QUICK"))


def parser(front_end: str, description: str | None) -> argparse.ArgumentParser:
    """The arguments that the front ends share. Read them with `parse`."""
    shared = argparse.ArgumentParser(f"python -m benchmarks.{front_end}", description=description)
    shared.add_argument("data", nargs="?", type=Path, help="the folder that holds bsds/, video/ and the rest")
    shared.add_argument("--only", default="", metavar="PATTERN", help="a regular expression that picks rows")
    return shared


def parse(parser: argparse.ArgumentParser, argv: list[str] | None = None) -> argparse.Namespace:
    """Read the arguments, and put the data folder and any `--quick` into effect."""
    arguments = parser.parse_args(argv)
    if arguments.data:
        os.environ["SEGMEANS_DATA"] = str(arguments.data.resolve())
    os.environ["SEGMEANS_QUICK"] = "1" if getattr(arguments, "quick", False) else ""
    return arguments
