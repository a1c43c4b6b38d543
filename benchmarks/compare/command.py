"""The arguments and the printed table, shared with the performance page."""

import argparse
from pathlib import Path

from . import run, table
from .rows import Row, Session


def make_parser(program: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(program, description=description)
    parser.add_argument("data", nargs="?", type=Path, help="the folder that holds bsds/, video/ and the rest")
    parser.add_argument(
        "--only", default="", metavar="PATTERN", help='a regular expression for "section: job"'
    )
    parser.add_argument("--quick", action="store_true", help="one call each, few photographs: rough figures")
    return parser


def open_session(arguments: argparse.Namespace) -> Session:
    if arguments.data and arguments.data.is_dir():
        return Session(arguments.data, arguments.quick)
    print("No data folder: the rows that need one are skipped.")
    return Session(None, arguments.quick)


def measure(session: Session, only: str) -> dict[str, list[Row]]:
    """Run the cases, printing each row as it comes. Returns the rows of each section."""
    sections: dict[str, list[Row]] = {}
    for section, row in run(session, only):
        if section not in sections:
            print(f"\n{table.line([section.upper(), *table.HEADINGS[1:]])}")
        sections.setdefault(section, []).append(row)
        print(table.line(table.cells(row)), flush=True)
    if not sections:
        raise SystemExit(f"No job matches {only!r}.")
    print(f"\n{table.tally([row for rows in sections.values() for row in rows])}")
    return sections
