"""Segment two sample photographs, print the times, and write a before-and-after picture."""

import argparse
import statistics
import timeit
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage import data

import segmeans as sm

SIDE, GAP, CAPTION = 220, 6, 24


def segment_and_time(name: str, image: np.ndarray, k: int) -> np.ndarray:
    """Print how long segmenting takes once it is compiled, and return each pixel as its class's centre."""
    result = sm.segment(image, k)
    seconds = statistics.median(timeit.repeat(lambda: sm.segment(image, k), number=1, repeat=51))
    shares = " ".join(f"{share:.0%}" for share in result.fractions)
    print(f"{name:9} {image.shape[1]}×{image.shape[0]}  k={k}  {seconds * 1e3:5.2f} ms  classes: {shares}")
    return result.render()


def side_by_side(panels: dict[str, np.ndarray]) -> Image.Image:
    """The pictures in a row, each over its caption."""
    sheet = Image.new("RGB", (len(panels) * (SIDE + GAP) - GAP, SIDE + CAPTION), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for index, (caption, pixels) in enumerate(panels.items()):
        left = index * (SIDE + GAP)
        sheet.paste(Image.fromarray(pixels).resize((SIDE, SIDE), Image.Resampling.BOX), (left, 0))
        pen.text((left + SIDE // 2, SIDE + CAPTION // 2), caption, "black", font, anchor="mm")
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "picture", nargs="?", type=Path, default=Path("build/demo.png"), help="where to write"
    )
    picture = parser.parse_args().picture

    print("The first run compiles the kernels, which takes some seconds; later runs load them.")
    panels = {}
    for name, image, k in (("camera", data.camera(), 3), ("astronaut", data.astronaut(), 5)):
        panels[name] = image
        panels[f"segment({name}, {k})"] = segment_and_time(name, image, k)
    picture.parent.mkdir(parents=True, exist_ok=True)
    side_by_side(panels).quantize(256).save(picture, optimize=True)  # A palette halves the file.
    print(f"Wrote {picture}")


if __name__ == "__main__":
    main()
