"""The command's arguments. Only the standard library is imported, so that --help is instant."""

import argparse
import math
import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from .. import __version__
from .._arguments import JOBS, MAX_CLASSES, METHODS, SPACES

DTYPES = ("uint8", "uint16", "int16", "float32", "float64")  # Any other takes the kernels of one of these.
# Options that go to a method's class, and the methods that take them.
METHOD_OPTIONS = ("space", "max_value", "normalize")
_COLOUR_METHODS = [name for name, (kind, *_) in METHODS.items() if kind in ("KMeans", "Pillar")]

_EXAMPLES = """\
examples:
  segmeans photo.jpg -k 5                     writes photo.segmented.png
  segmeans photo.jpg -k 5 --overview look.png
  segmeans photo.jpg --regions 8
  segmeans scan.tif -k 3 --nodata -3024 --labels labels.tif
  segmeans photos/ -k 6 --shared -o out/ --save-model palette.json
  segmeans new.jpg --model palette.json --json
  segmeans scans/ --foreground -o out/
  segmeans cells.tif --foreground --split --objects cells.csv
  segmeans well.tif --channel DAPI --foreground --outlines well.geojson
  segmeans cells/ --marks strokes.png -o out/ --save-model cells.json
  segmeans logo.png --palette "#c8102e,#ffffff" --indexed
  segmeans clip.mp4 -k 4                      writes clip.segmented.mp4
  segmeans clip.mp4 --palette "#c8102e" --space chroma --within 0.1 --objects balls.csv --track
"""

# Options, and those that they would make meaningless.
_FITTING = ("k", "method", "max_value", "normalize", "shared")
_COUNTING = ("objects", "outlines")
_CONFLICTS = {
    "model": (*_FITTING, "space", "save_model"),
    "palette": (*_FITTING, "model"),
    "thresholds": (*_FITTING, "space", "model", "palette"),
    "marks": (*_FITTING, "space", "model", "palette", "thresholds", "regions", "foreground"),
    "regions": (*_FITTING, "space", "save_model", "model", "palette", "thresholds", *_COUNTING),
    "foreground": (*_FITTING, "space", "save_model", "model", "palette", "thresholds", "regions", "label"),
}
# Options, and the one that each means nothing without.
_NEEDS = {
    "within": "palette",
    "track": "objects",
    **dict.fromkeys(("label", "min_area", "fill_holes", "split", "drop_edge", "pixel_size"), "objects"),
    **dict.fromkeys(("polarity", "size", "min_contrast"), "foreground"),
}


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """The options, with defaults filled in. `refuse(message)` on them ends the command with status 2."""
    parser = _parser()
    words = list(argv)
    for i, (word, value) in reversed(list(enumerate(pairwise(words)))):
        if word in ("--nodata", "--thresholds") and re.match(r"-([\d.]|inf)", value):
            words[i : i + 2] = [f"{word}={value}"]  # argparse takes -3.4e38 for an option.
        elif word == "--normalize" and value != "zscore":
            words[i] += "=zscore"  # The next word is not its value.
    # Before Python 3.12.8, the intermixed parser forgets "--".
    options = parser.parse_args(words) if "--" in words else parser.parse_intermixed_args(words)
    if options.warm_up is not None:
        if len(words) > 1 + len(options.warm_up):
            parser.error("--warm-up takes no input and no other option")
        return options
    if not options.inputs:
        parser.error("the following arguments are required: INPUT")
    given = [name for name, value in vars(options).items() if value is not None and value is not False]
    for name in given:
        for other in _CONFLICTS.get(name, ()):
            if other in given:
                parser.error(f"{_flag(other)} cannot be used with {_flag(name)}")
        needed = _COUNTING if _NEEDS.get(name) == "objects" else [_NEEDS.get(name, name)]
        if not any(other in given for other in needed):
            parser.error(f"{_flag(name)} needs {' or '.join(map(_flag, needed))}")
        if name in METHOD_OPTIONS and options.method not in (None, *_COLOUR_METHODS):
            parser.error(f"{_flag(name)} is for kmeans and pillar, not {options.method}")
    options.k, options.method = options.k or 2, options.method or "auto"
    options.refuse = lambda message: parser.exit(2, f"segmeans: {message}\n")
    return options


def _flag(name: str) -> str:
    return {"k": "-k", "label": "--class"}.get(name, "--" + name.replace("_", "-"))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="segmeans",
        usage="%(prog)s [options] INPUT [INPUT ...]",
        description="Segment images and video by clustering, and print a table of the classes.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("inputs", nargs="*", type=_path, metavar="INPUT", help="an image, a video, or a folder of them")
    add(
        "--warm-up",
        nargs="*",
        choices=(*JOBS, *DTYPES),
        metavar="WHAT",
        help=f"only compile, on every core: every job, or those of {', '.join(JOBS)}; "
        f"for uint8, or those of {', '.join(DTYPES)}",
    )
    add("--version", action="version", version=f"%(prog)s {__version__}")

    add = parser.add_argument_group("segmenting").add_argument
    add("-k", type=_count(MAX_CLASSES), help="the number of classes (default: 2)")
    add("--method", choices=METHODS, help="default: auto, which is optimal for grey and kmeans for colour")
    add("--space", choices=SPACES, help="where kmeans and pillar compare colours")
    add("--max-value", type=_positive, metavar="V", help="the value of white, for colour spaces")
    add("--normalize", nargs="?", const="zscore", choices=["zscore"], help="give all channels equal weight")
    add("--regions", type=_count(MAX_CLASSES), metavar="N", help="find N connected regions, not classes")
    add("--shared", action="store_true", help="fit one model on all the inputs")
    add("--model", type=_path, metavar="FILE", help="apply a saved model instead of fitting")

    add = parser.add_argument_group("other ways to find classes").add_argument
    add("--marks", type=_path, metavar="FILE", help="learn the classes from strokes on the first input")
    add("--palette", type=_list(_colour), metavar="COLOURS", help='classes of your own, as "#c8102e,#ffffff"')
    add("--within", type=_number, metavar="D", help="leave out pixels farther than D from all those colours")
    add("--thresholds", type=_list(_number), metavar="V,V", help="cut the grey values here, as in -500,200")
    add(
        "--foreground",
        action="store_true",
        help="find what stands out from its surroundings, in black and white",
    )
    add("--polarity", choices=("auto", "dark", "bright"), help="what the foreground is (default: auto)")
    add("--size", type=_size, metavar="PIXELS", help="about how wide the foreground's things are")
    add("--min-contrast", type=_positive, metavar="V", help="things that stand out less are background")

    add = parser.add_argument_group("objects").add_argument
    add("--objects", type=_path, metavar="PATH", help="measure the objects of one class, as CSV")
    add("--outlines", type=_path, metavar="PATH", help="write their outlines and measures, as GeoJSON")
    add(
        "--class",
        type=_count(MAX_CLASSES - 1, least=0),
        dest="label",
        metavar="N",
        help="that class (default: the one with fewest pixels)",
    )
    add("--min-area", type=_count(math.inf, least=0), metavar="N", help="drop objects of fewer pixels")
    add("--fill-holes", action="store_true", help="count what an object encloses as part of it")
    add("--split", action="store_true", help="separate objects that touch")
    add("--drop-edge", action="store_true", help="drop objects that the image's edge or a mask may cut off")
    add("--track", action="store_true", help="follow objects from frame to frame, in a column of ids")
    add("--pixel-size", type=_pixel_size, metavar="V", help="measure in this size, as 0.65um or 2,0.5,0.5um")

    add = parser.add_argument_group("reading").add_argument
    add("--channel", type=_word, metavar="NAME|N", help="segment only this channel; the first is number 0")
    add("--mask", type=_path, metavar="FILE", help="leave out pixels that are black or transparent in FILE")
    add("--nodata", type=_nodata, metavar="V", help="leave out pixels of this value, or of R,G,B")
    add(
        "--max-pixels",
        type=_count(math.inf),
        default=10**9,
        metavar="N",
        help="refuse a file that declares more, over all its pages (default: 1e9)",
    )

    add = parser.add_argument_group("writing (PATH is a file or a folder)").add_argument
    add("-o", "--output", type=_path, metavar="PATH", help="the result (default: beside the input)")
    add("--labels", type=_path, metavar="PATH", help="also write the label image, losslessly")
    add("--overview", type=_path, metavar="PATH", help="also draw the original, the result and the classes")
    add("--save-model", type=_path, metavar="FILE", help="also write the model, as JSON")
    add("--indexed", action="store_true", help="write palette PNGs, and labels with a colour table")
    add("--json", action="store_true", help="print JSON instead of tables")
    add("--force", action="store_true", help="replace existing files, though never an input")
    return parser


def _number(text: str) -> float:
    """Whole numbers stay exact."""
    try:
        return int(text) if re.fullmatch(r"\s*[-+]?\d+\s*", text) else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number") from None


def _count(most: float, least: int = 1) -> Callable[[str], int]:
    def convert(text: str) -> int:
        value = _number(text)
        if not least <= value <= most or value % 1 != 0:
            wanted = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
            raise argparse.ArgumentTypeError(f"got {text!r}; pass a whole number {wanted}")
        return int(value)

    return convert


def _size(text: str) -> float:
    if not 1 <= _number(text) < math.inf:
        raise argparse.ArgumentTypeError(f"got {text!r}; pass a finite number of at least 1")
    return _number(text)


def _positive(text: str) -> float:
    if not 0 < _number(text) < math.inf:
        raise argparse.ArgumentTypeError(f"got {text!r}; pass a finite number above 0")
    return _number(text)


def _pixel_size(text: str) -> tuple[list[float], str]:
    """One size, or those along Y,X or Z,Y,X, and their unit. That is "" if none follows them."""
    parts = re.fullmatch(r"(.*[\d.])\s*([^\W\d_]*)\s*", text)
    if not parts or parts[1].count(",") > 2:
        raise argparse.ArgumentTypeError(f"got {text!r}; pass a size like 0.65um, or Z,Y,X like 2,0.5,0.5um")
    return list(map(_positive, parts[1].split(","))), parts[2]


def _word(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("it is empty")
    return text


def _colour(text: str) -> list[int]:
    if not re.fullmatch(r"\s*#?[0-9a-fA-F]{6}\s*", text):
        raise argparse.ArgumentTypeError(f"got {text!r}; pass colours like '#c8102e'")
    return list(bytes.fromhex(text.replace("#", "")))


def _list(convert: Callable[[str], object]) -> Callable[[str], list[object]]:
    return lambda text: [convert(part) for part in text.split(",")]


def _nodata(text: str) -> float | tuple[float, ...]:
    values = tuple(map(_number, text.split(",")))
    return values if len(values) > 1 else values[0]


def _path(text: str) -> str:
    """An unset shell variable must not come to mean the current folder, or no option at all."""
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return text
