"""What the command prints: tables or JSON on stdout, and one line on stderr for each problem."""

import json
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from tqdm import tqdm

from .classes import Classes
from .formats.picture import Page
from .interrupts import check_interrupt


def describe(classes: Classes, page: Page, pages: int) -> dict[str, Any]:
    """A file's entry in the JSON, less its paths."""
    hexes = classes.hexes(page)
    rows = [
        {
            "label": label,
            "center": None if np.isnan(classes.centers[label]).any() else classes.centers[label].tolist(),
            **({"name": ("background", "foreground")[label]} if classes.foreground else {}),
            **({} if hexes is None else {"hex": hexes[label] or None}),
            "count": int(classes.counts[label]),
            "share": float(share),
            **({} if classes.boxes is None else {"box": np.asarray(classes.boxes[label]).tolist()}),
        }
        for label, share in enumerate(classes.shares)
    ]
    return {
        "width": page.size[1],
        "height": page.size[0],
        "pages": pages,
        "dtype": page.pixels.dtype.name,
        "k": len(rows),
        "classes": rows,
        "thresholds": None if classes.thresholds is None else classes.thresholds.tolist(),
        **({"bands": list(page.names)} if page.names else {}),
        "left_out": classes.pixels - classes.compared,
        **({"unmatched": unmatched} if (unmatched := classes.compared - int(classes.counts.sum())) else {}),
        "ignored_label": classes.ignored,
    }


class Stopped(Exception):
    """No input can be segmented, for a reason that has been reported."""


class Report:
    """The outcome of each input."""

    def __init__(self, as_json: bool) -> None:
        self.failed = False
        self._json = as_json
        self._entries: list[dict[str, Any]] = []

    def success(self, source: Path, paths: dict[str, Path], found: dict[str, Any]) -> None:
        entry = {"input": str(source), **{role: str(path) for role, path in paths.items()}, **found}
        if self._json:
            self._entries.append(entry)
        else:
            heading = f"{source} -> {', '.join(map(str, paths.values()))}"
            self._say(heading, *_table(entry))

    def table_written(self, table: Path) -> None:
        """The table holds the objects of every input that succeeded."""
        for entry in self._entries:
            if "error" not in entry:
                entry["table"] = str(table)
        if not self._json:
            self._say(f"objects -> {table}")

    def failure(self, source: Path, error: Exception) -> None:
        check_interrupt()  # A library may have turned an interrupt into this error.
        self.failed = True
        self._entries.append({"input": str(source), "error": cause(error)})
        note(f"{source}: {cause(error)}")

    @contextmanager
    def catching(self, source: Path, *, stop: bool = False) -> Iterator[None]:
        """Report a failure, and go on, unless it is to `stop` the whole run."""
        try:
            yield
        except Exception as error:
            self.failure(source, error)
            if stop:
                raise Stopped from None

    def close(self) -> None:
        if self._json:
            self._say(*json.dumps({"files": self._entries}, indent=2, allow_nan=False).splitlines())

    def _say(self, *lines: str) -> None:
        """The files matter more than the tables, so the run goes on when nothing can be printed."""
        if error := _print(sys.stdout, *lines):
            self.failed = True
            if not isinstance(error, BrokenPipeError):  # As after `| head`, which has seen enough.
                note(f"cannot print the results: {cause(error)}")


def note(message: str) -> None:
    _print(sys.stderr, f"segmeans: {message}")


def cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory for it"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) if isinstance(error, ValueError | TypeError) else f"{type(error).__name__}: {error}"


def printable(text: str) -> str:
    """The text with an escape sequence for each line break, control character or undecodable byte."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def _print(stream: TextIO | None, *lines: str) -> OSError | None:
    """Returns the error if the stream fails. Later output is then discarded, so it fails only once."""
    if stream is None:  # The command was started with the stream closed.
        return None
    encoding = stream.encoding or "utf-8"
    text = "\n".join(map(printable, lines)).encode(encoding, "backslashreplace").decode(encoding)
    try:
        tqdm.write(text, stream)
        stream.flush()
    except OSError as error:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        return error
    return None


def _table(entry: dict[str, Any]) -> list[str]:
    rows = entry["classes"]
    columns = {"label": [str(row["label"]) for row in rows], **_centres(rows, entry.get("bands", ()))}
    columns["share"] = [f"{row['share']:.1%}" if not 0 < row["share"] < 0.001 else "<0.1%" for row in rows]
    if thresholds := entry["thresholds"]:
        whole = np.dtype(entry["dtype"]).kind != "f"  # Then a class's last level is an exact limit.
        limits = [str(math.floor(value)) for value in thresholds] if whole else _numbers(thresholds)
        columns["threshold"] = [f"<= {limit}" for limit in limits] + [""]
    if rows and "box" in rows[0]:
        columns["top left bottom right"] = [" ".join(map(str, row["box"])) for row in rows]
    padded = [
        [cell.rjust(max(map(len, [name, *cells]))) for cell in [name, *cells]]
        for name, cells in columns.items()
    ]
    lines = ["  " + "  ".join(cells).rstrip() for cells in zip(*padded, strict=True)] if rows else []
    if entry["left_out"]:
        lines.append(f"  pixels left out: {entry['left_out']:,} (label {entry['ignored_label']})")
    if "unmatched" in entry:
        lines.append(f"  pixels that match none: {entry['unmatched']:,} (label {entry['ignored_label']})")
    if "objects" in entry:
        of = "" if entry["object_class"] is None else f" (class {entry['object_class']})"
        lines.append(f"  objects: {entry['objects']:,}{of}")
    return lines


def _centres(rows: list[dict[str, Any]], bands: list[str]) -> dict[str, list[str]]:
    """The table's column of centres, or one for each band that the file names."""
    blank = np.full(max((np.size(row["center"]) for row in rows), default=1), math.nan)
    centers = [blank if row["center"] is None else np.ravel(row["center"]) for row in rows]
    if rows and "name" in rows[0]:
        return {"class": [row["name"] for row in rows]}
    if rows and "hex" in rows[0]:
        return {"centre": [row["hex"] or "-" for row in rows]}
    if rows and len(bands) == np.size(centers[0]):
        taken = len({*bands, "label", "share", "threshold"}) < len(bands) + 3
        names = [f"{at + 1}:{name}" if taken else name for at, name in enumerate(bands)]
        return dict(zip(names, map(_numbers, np.reshape(centers, (len(rows), -1)).T.tolist()), strict=True))
    return {"centre": _numbers(centers)}


def _numbers(values: list[Any]) -> list[str]:
    """The values as text, with six digits, or as many as it takes to tell them apart."""
    for digits in range(6, 18):
        cells = [" ".join(f"{part:.{digits}g}" for part in np.ravel(value)) for value in values]
        if len(set(cells)) == len({str(np.ravel(value).tolist()) for value in values}):
            break
    return ["-" if cell.startswith("nan") else cell for cell in cells]
