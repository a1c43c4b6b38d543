"""Measure the published rows, then rewrite docs/performance.md, its charts and the README's table."""

import contextlib
import traceback
from functools import partial
from pathlib import Path

from .. import compare, settings
from ..measure import threads
from . import charts, page
from .published import is_published


def main(argv: list[str] | None = None) -> None:
    parser = compare.make_parser("performance", __doc__)
    parser.add_argument("--out", type=Path, help="write under this folder, not in the checkout")
    arguments = settings.parse(parser, argv)
    root = settings.BUILD / "performance"  # Rough or partial figures never replace the published ones.
    with contextlib.suppress(settings.Unavailable):
        if settings.data("bsds") and not (arguments.quick or arguments.only):
            root = settings.ROOT
    root = arguments.out or root
    images = root / "docs" / "images"
    images.mkdir(parents=True, exist_ok=True)

    sections = compare.measure(arguments.only, is_published)
    command = "make performance ARGS=--quick" if arguments.quick else "make performance"
    (root / "docs" / "performance.md").write_text(page.page(sections, command), "utf-8")
    drawings = {"error": charts.time_against_error, "growth": charts.growth}
    if headlines := page.headlines(sections):
        readme = page.with_headlines((settings.ROOT / "README.md").read_text("utf-8"), headlines)
        (root / "README.md").write_text(readme, "utf-8")
        drawings["peers"] = partial(charts.against_peers, headlines)
    for name, draw in drawings.items():
        picture = images / f"performance-{name}.png"
        try:
            with threads(1):
                draw().savefig(picture)
        except Exception:
            traceback.print_exc()
            print(f"FAILED to redraw {picture}")
    print(f"Wrote {root / 'docs' / 'performance.md'}")


if __name__ == "__main__":
    main()
