"""Print segmeans beside its peers: time, mean squared error, and whether each target is met."""

import argparse
import sys
import traceback
from collections.abc import Callable

from . import jobs, settings, table
from .measure import threads
from .rows import Row
from .table import Result


def make_parser(front_end: str, description: str | None) -> argparse.ArgumentParser:
    parser = settings.parser(front_end, description)
    parser.add_argument("--quick", action="store_true", help="one call each, few photographs: rough figures")
    return parser


def measure(only: str, wanted: Callable[[Row], bool] = lambda row: True) -> dict[str, list[Result]]:
    """Measure the wanted rows that match `only`, printing each as it comes.

    A row that fails is reported, and the rest go on.
    """
    rows = [(title, row) for title, row in jobs.select(only) if wanted(row)]
    if not rows:
        raise SystemExit(f"No job matches {only!r}.")
    sections: dict[str, list[Result]] = {}
    skipped = []
    for title, row in rows:
        try:
            with threads(1):
                result = Result(row, row.measure())
        except settings.Unavailable as reason:
            skipped.append(str(reason))
            continue
        except Exception:
            traceback.print_exc()
            result = Result(row, None)
        if title not in sections:
            print(f"\n{table.line([title.upper(), *table.HEADINGS[1:]])}")
        sections.setdefault(title, []).append(result)
        print(table.line(table.cells(result)), flush=True)
    print(f"\n{table.tally([result for results in sections.values() for result in results])}")
    if skipped:
        print(f"Rows skipped: {len(skipped)}, as {'; '.join(dict.fromkeys(skipped))}.")
    return sections


def main(argv: list[str] | None = None) -> int:
    sections = measure(settings.parse(make_parser("compare", __doc__), argv).only)
    return int(any(result.reading is None for results in sections.values() for result in results))


if __name__ == "__main__":
    sys.exit(main())
