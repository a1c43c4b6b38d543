"""Measure everything, then rewrite docs/performance.md, its charts and the README's headline table."""

from pathlib import Path

from ..compare.command import make_parser, measure, open_session
from ..measure import threads
from ..references import BUILD
from . import charts, page

ROOT = Path(__file__).resolve().parents[2]


def main(argv: list[str] | None = None) -> None:
    parser = make_parser("python -m benchmarks.performance", __doc__)
    parser.add_argument("--out", type=Path, help="write under this folder, not in the checkout")
    arguments = parser.parse_args(argv)
    session = open_session(arguments)
    # Rough or partial figures never replace the published ones.
    draft = arguments.quick or arguments.only or not session.data
    root = arguments.out or (BUILD / "performance" if draft else ROOT)
    images = root / "docs" / "images"
    images.mkdir(parents=True, exist_ok=True)

    sections = measure(session, arguments.only)
    headlines = page.headline_rows(sections)
    command = "make performance" + " ARGS=--quick" * arguments.quick
    (root / "docs" / "performance.md").write_text(page.page(sections, command), "utf-8")
    if headlines:
        readme = page.with_headlines((ROOT / "README.md").read_text("utf-8"), headlines)
        (root / "README.md").write_text(readme, "utf-8")
        charts.against_peers(headlines).savefig(images / "performance-peers.png")
    with threads(1):
        charts.time_against_error(session).savefig(images / "performance-error.png")
        charts.growth(session).savefig(images / "performance-growth.png")
    print(f"Wrote {root / 'docs' / 'performance.md'}")


if __name__ == "__main__":
    main()
