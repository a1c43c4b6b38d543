"""Fit one model to many images, so that a label means the same colour in all of them.

pip install pillow
python examples/fit_and_apply.py photos/*.jpg -k 6 -o labelled
python examples/fit_and_apply.py more/*.jpg --model labelled/model.json -o more-labelled
"""

import argparse
from pathlib import Path

from PIL import Image, ImageOps

import segmeans as sm


def read(path: Path) -> Image.Image:
    """Upright, and in colour unless it is deeper than 8 bits, so that grey files can join colour ones."""
    with Image.open(path) as stored:
        image = ImageOps.exif_transpose(stored)
    return image if image.mode.startswith(("I", "F")) else image.convert("RGBA")


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit one model to many images, and label each with it.")
    parser.add_argument("images", nargs="+", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new folder for the results")
    parser.add_argument("-k", type=int, default=5, help="classes (default: 5)")
    parser.add_argument("--model", type=Path, help="apply this saved model rather than fit one")
    args = parser.parse_args()
    if args.output.exists():
        parser.error(f"{args.output} exists; name a new folder")
    if len({path.name for path in args.images}) < len(args.images):
        parser.error("two images have the same name, so their labels would too")

    try:
        # `fit` reads an iterator once, so only one image is in memory at a time.
        model = sm.Model.load(args.model) if args.model else sm.fit(map(read, args.images), args.k)
        args.output.mkdir(parents=True)
        model.save(args.output / "model.json")
        for path in args.images:
            result = model.segment(read(path))
            Image.fromarray(result.labels).save(args.output / f"{path.name}.labels.png")
            print(path.name, *(f"{share:6.1%}" for share in result.fractions))
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
