"""The text of the performance page, whose prose is in page.md, and of the README's headline table."""

import re
from collections.abc import Sequence
from pathlib import Path

from .. import table
from ..machine import hardware, instruction_limits, instruction_set, software
from ..peers import PEERS
from ..table import Result

Sections = dict[str, list[Result]]

_PACKAGES = ("numba", "numpy", "scipy", "opencv-python-headless", "scikit-image", "scikit-learn", "faiss-cpu")
_PACKAGES += ("pillow", "ihist", "ckwrap", "connected-components-3d", "doxapy")
_FIGURES = re.compile(r"(?<=<!-- figures -->\n).*?(?=<!-- /figures -->)", re.DOTALL)


def headlines(sections: Sections) -> list[Result]:
    """The README's rows that were measured."""
    return [
        result for results in sections.values() for result in results if result.row.readme and result.reading
    ]


def _table(results: Sequence[Result]) -> str:
    text = table.markdown(table.HEADINGS, map(table.cells, results))
    return text.replace("MISSED", "**missed**").replace("FAILED", "**failed**")


def _limits() -> str:
    """A paragraph on the settings that narrowed anyone's instruction set, if there are any."""
    exports = "".join(f'export {name}="{value}"\n' for name, value in instruction_limits().items())
    if not exports:
        return ""
    text = "**Instructions.** These settings limited the instructions used. Other libraries had no limit."
    return f"\n{text}\n\n```sh\n{exports}```\n"


def page(sections: Sections, command: str) -> str:
    template = Path(__file__).with_name("page.md").read_text("utf-8")
    return template.format(
        command=command,
        hardware=hardware(),
        instructions=instruction_set(),
        software=software(*_PACKAGES),
        tally=table.tally([result for results in sections.values() for result in results]),
        sections="\n\n".join(f"### {title}\n\n{_table(results)}" for title, results in sections.items()),
        limits=_limits(),
        peers=table.markdown(("Against", "Call"), [(name, peer.recipe) for name, peer in PEERS.items()]),
    )


def with_headlines(readme: str, results: Sequence[Result]) -> str:
    """The README with a new table between its two markers, if it has them."""
    lines = []
    for row, reading in results:
        ours, theirs = reading.seconds
        error = f"{reading.errors[0] / reading.errors[1]:.3f}" if reading.errors and reading.errors[1] else ""
        times = table.duration(ours), row.against, table.duration(theirs), f"{table.number(theirs / ours)}×"
        lines.append((row.readme, *times, error))
    headings = ("1080p, one thread", "segmeans", "Peer", "Its time", "Speed-up", "Our error / its error")
    return _FIGURES.sub(lambda _: f"{table.markdown(headings, lines)}\n\nOn {hardware()}.\n", readme)
