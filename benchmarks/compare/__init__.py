"""The side-by-side table: every target, with what was measured."""

import re
from collections.abc import Iterator

from ..measure import threads
from . import colour, grey, pillar, regions, resources, streams
from .rows import Case, Row, Session

SECTIONS: dict[str, list[Case]] = {
    "Grey": grey.CASES,
    "Colour": colour.CASES,
    "Pillar k-means": pillar.CASES,
    "Drop-ins and video": streams.CASES,
    "Regions": regions.CASES,
    "Scaling, memory and start-up": resources.CASES,
}


def run(session: Session, only: str = "") -> Iterator[tuple[str, Row]]:
    """Measure the cases whose "section: name" matches `only`, giving each row with its section."""
    for section, cases in SECTIONS.items():
        for case in cases:
            if re.search(only, f"{section}: {case.name}", re.IGNORECASE) and (session.data or not case.data):
                with threads(1):
                    rows = list(case.measure(session))
                for row in rows:
                    yield section, row._replace(job=case.name + row.job)
