"""Which files to read, and what to call their outputs."""

import os
import re
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from .formats.reading import IMAGES, VIDEOS
from .outputs import folded, identity
from .report import Report

_MEDIA = {*IMAGES.split(), *VIDEOS.split()}
_ENDINGS = {
    "output": ".segmented",
    **{role: f".segmented.{role}" for role in ("labels", "overview", "outlines")},
}
_GEOJSON = (".geojson", ".json")
_OWN_NAME = re.compile(r"\.segmented(\.labels|\.overview)?\.\w+$")


class Target(NamedTuple):
    """An output's path. Unless the user `named` the file, it lacks a suffix, which the content decides."""

    path: Path
    named: bool

    def resolve(self, suffix: str) -> Path:
        return self.path if self.named else self.path.with_name(self.path.name + suffix)


class Job(NamedTuple):
    """An input, and its targets under the names of their options."""

    source: Path
    targets: dict[str, Target]

    @property
    def video(self) -> bool:
        return self.source.suffix.lower() in VIDEOS.split()

    @property
    def named(self) -> list[Path]:
        """The outputs whose paths are known before the input is read."""
        return [target.path for target in self.targets.values() if target.named]


def find_sources(options: Namespace, report: Report) -> tuple[list[Path], list[Path]]:
    """The inputs, and the entries of folders that were passed over.

    The inputs are the files named, and the images and videos in the folders named. None is listed twice.
    """
    helpers = {identity(Path(path)) for path in (options.mask, options.marks) if path} - {None}

    def wanted(path: Path) -> bool:
        media = path.suffix.lower() in _MEDIA and not os.path.isdir(path)
        return media and not _OWN_NAME.search(path.name) and not (helpers and identity(path) in helpers)

    sources: list[Path] = []
    others: list[Path] = []
    for given in map(Path, options.inputs):
        if not os.path.isdir(given):
            sources.append(given)
            continue
        with report.catching(given):
            before = len(sources)
            for path in sorted(given.iterdir()):
                if not path.name.startswith("."):
                    (sources if wanted(path) else others).append(path)
            if len(sources) == before:
                raise ValueError("the folder has no images or videos directly in it")
    once: dict[tuple[str, str], Path] = {}
    for path in sources:
        once.setdefault((os.path.realpath(path.parent), path.name), path)
    return list(once.values()), others


def plan(sources: list[Path], options: Namespace) -> list[Job]:
    """Give each source outputs of its own."""
    jobs = [Job(source, {}) for source in sources]
    for role, ending in _ENDINGS.items():
        given = getattr(options, role)
        if given is None and role != "output":
            continue
        if given is not None and _is_file(given, len(sources)):
            if len(sources) > 1:
                raise ValueError(
                    f"--{role} names the file {given}, but there are {len(sources)} inputs; name a folder"
                )
            if role == "outlines" and Path(given).suffix.lower() not in _GEOJSON:
                raise ValueError(f"--outlines writes GeoJSON, but names {given}; name it .geojson")
            targets = [Target(Path(given), True)] * len(sources)
        else:
            stems = _distinct_stems(sources, [Path(given or source.parent) for source in sources])
            targets = [Target(stem.with_name(stem.name + ending), False) for stem in stems]
        for job, target in zip(jobs, targets, strict=True):
            job.targets[role] = target
    if options.save_model and not options.shared:
        if len(jobs) == 1 and not jobs[0].video:
            jobs[0].targets["model"] = Target(Path(options.save_model), True)
        elif jobs and not (options.palette or options.thresholds or options.marks):
            raise ValueError(
                "--save-model needs --shared: each input, and each frame, has a model of its own"
            )
    return jobs


def table_path(given: str) -> Path:
    """Where --objects writes."""
    path = Path(given) if _is_file(given, 1) else Path(given, "objects.csv")
    if path.suffix.lower() != ".csv":  # As in `--objects *.tif`, where an input is taken for the table.
        raise ValueError(f"--objects writes CSV, but names {given}; name it .csv")
    return path


def _is_file(given: str, inputs: int) -> bool:
    if given.endswith(("/", os.sep)) or os.path.isdir(given):
        return False
    suffix = Path(given).suffix.lower()
    return os.path.exists(given) or suffix in (*_MEDIA, *_GEOJSON) or (bool(suffix) and inputs == 1)


def _distinct_stems(sources: list[Path], folders: list[Path]) -> list[Path]:
    """Each source's output path, without an ending.

    Names that would clash keep their suffix, then gain their folder's name, and at last a number.
    """
    stems = [
        folder / (source.stem if source.stem.strip(".") else source.name)
        for source, folder in zip(sources, folders, strict=True)
    ]
    for longer in ("{name}", "{folder}.{name}", "{folder}.{name}.{number}"):
        keys = list(map(folded, stems))
        counts = Counter(keys)
        for i, source in enumerate(sources):
            if counts[keys[i]] > 1:
                folder = os.path.basename(os.path.abspath(source.parent))
                stems[i] = folders[i] / longer.format(name=source.name, folder=folder, number=i + 1)
    return stems
