"""What is measured. Each public module here has a `TITLE` and a list of `ROWS`, and is found by itself.

Old commits are measured too, so reach the package only as `sm.name`, and only once a row is measured.
"""

import importlib
import pkgutil
import re

from ..rows import Row

# The order of the sections. Modules not listed come last, in order of name.
_FIRST = ["grey", "colour", "pillar", "foreground", "objects", "regions", "streams", "compat", "dropins"]


def sections() -> dict[str, list[Row]]:
    """The rows under each title."""
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    found: dict[str, list[Row]] = {}
    for name in dict.fromkeys(name for name in _FIRST + names if name in names):
        module = importlib.import_module(f"{__name__}.{name}")
        found.setdefault(module.TITLE, []).extend(module.ROWS)
    return found


def select(only: str = "") -> list[tuple[str, Row]]:
    """The rows whose "title: job" matches a regular expression, each with its title."""
    return [
        (title, row)
        for title, rows in sections().items()
        for row in rows
        if re.search(only, f"{title}: {row.job}", re.IGNORECASE)
    ]


def front(only: str = "") -> list[Row]:
    """The rows of the dashboard's front page."""
    return [row for _, row in select(only) if row.front]
