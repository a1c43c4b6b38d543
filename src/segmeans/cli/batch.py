"""A whole run: every input in turn, with one failure never stopping the rest."""

import os
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

import segmeans as sm

from .foreground import FOREGROUND
from .formats.picture import Page
from .formats.reading import open_input, read_picture
from .marks import read_marks
from .objects import Census, rarest, write_table
from .outputs import Outputs
from .plan import Job, find_sources, plan, table_path
from .report import Report, Stopped, note, printable
from .segmenting import Settings, as_mask, conform, given_model
from .stills import process_still


def run(options: Namespace) -> int:
    """Returns the exit status."""
    report = Report(options.json)
    sources, passed_over = find_sources(options, report)
    others = [Path(path) for path in (options.mask, options.model, options.marks) if path]
    outputs = Outputs([*sources, *others], options.force)
    try:
        jobs, given = plan(sources, options), given_model(options)
        table = table_path(options.objects) if options.objects else None
    except ValueError as error:
        options.refuse(printable(str(error)))
    if passed_over:
        more = len(passed_over) - 3
        note(f"passed over {', '.join(map(str, passed_over[:3]))}" + f" and {more} more" * (more > 0))

    with suppress(Stopped):
        settings = _load(options, given, report)
        if options.marks and jobs:
            settings = _learn(jobs[0], settings, report)
        if options.label is not None and options.label >= settings.k:
            options.refuse(f"--class is {options.label}; pass a label from 0 to {settings.k - 1}")
        if table:  # The table is written last, so check now that it can be.
            with report.catching(table, stop=True):
                outputs.check(table)
        if options.shared or (options.save_model and not any("model" in job.targets for job in jobs)):
            settings = _share(jobs, settings, outputs, report)
        _process(jobs, settings, table, outputs, report)
    report.close()
    return int(report.failed)


def _process(
    jobs: list[Job], settings: Settings, table: Path | None, outputs: Outputs, report: Report
) -> None:
    """Segment each input and write its outputs, and then the `table` of all their objects."""
    options, censuses = settings.options, {}
    label = FOREGROUND if options.foreground else options.label
    counting = bool(table or options.outlines)
    undecided = counting and label is None
    if undecided and settings.model and len(jobs) > 1:
        label, undecided = _rarest_class(jobs, settings), False
    for job in _progress(jobs, "segmenting"):
        with report.catching(job.source):
            outputs.check(*job.named, *([table] if table else []))
            chosen = _rarest_class([job], settings) if undecided and job.video else label
            census = Census(options, chosen) if counting else None
            process = _video().process_video if job.video else process_still
            paths, found = process(job, settings, outputs, census)
            if census:
                censuses[job.source] = census.tables
                found |= census.summary
            report.success(job.source, paths, found)
    if table and censuses:
        name_files = len(jobs) > 1 or any(map(os.path.isdir, options.inputs))
        with report.catching(table):
            with outputs.drafts(table) as drafts:
                write_table(drafts[table], censuses, name_files)
            report.table_written(table)


def _load(options: Namespace, model: sm.Model | None, report: Report) -> Settings:
    masks = None
    if options.mask:
        with report.catching(path := Path(options.mask), stop=True):
            masks = [as_mask(page) for page in read_picture(path, options.max_pixels).pages]
            if not any(mask.any() for mask in masks):
                raise ValueError("the mask is black or transparent everywhere, so it would leave nothing")
    if options.model:
        with report.catching(path := Path(options.model), stop=True):
            open_input(path).close()
            model = sm.Model.load(path)
    return Settings(options, masks, model)


def _learn(job: Job, settings: Settings, report: Report) -> Settings:
    """The settings with the model that --marks teaches. Its pages belong to the input's first pages."""
    with report.catching(path := Path(settings.options.marks), stop=True):
        planes, paints = read_marks(read_picture(path, settings.options.max_pixels).pages)
    with report.catching(job.source, stop=True):
        pages = list(islice(_pages(job, settings), len(planes)))
    with report.catching(path, stop=True):
        if len(pages) < len(planes):
            raise ValueError(f"it has {len(planes)} pages, but {job.source} has {len(pages)}")
        for page, _ in pages:
            if page.size != planes.shape[1:]:
                sizes = ("{1}x{0}".format(*size) for size in (planes.shape[1:], page.size))
                raise ValueError(
                    "it is {1} pixels, but the first input, {0}, is {2}".format(job.source, *sizes)
                )
        images = [page.pixels if keep is None else page.masked(keep) for page, keep in pages]
        model = sm.learn(images, list(planes), **settings.keywords(pages[0][0]))
    if paints:
        numbered = ", ".join(f"{paint} is class {number}" for number, paint in enumerate(paints, 1))
        note(printable(f"in the marks on {job.source}, {numbered}"))
    return replace(settings, model=model)


def _rarest_class(jobs: list[Job], settings: Settings) -> int | None:
    """The class with fewest pixels in all of these inputs, which takes a pass of its own."""
    counts = np.zeros(settings.k, np.int64)
    for job in _progress(jobs if settings.k > 1 else [], "choosing the class"):
        with suppress(Exception):  # The error recurs, and is reported, when the input is segmented.
            segment = None
            for page, keep in _pages(job, settings):
                if segment is None:
                    own = settings.at_depth_of(page)
                    segment = own.segmenter(own.suited(page))
                found = segment(own.suited(page), keep).counts
                counts[: len(found)] += found
    return rarest(counts, settings.model)


def _share(jobs: list[Job], settings: Settings, outputs: Outputs, report: Report) -> Settings:
    """The settings with one model for all the inputs, given or fitted, and saved if that was asked for."""
    path = settings.options.save_model and Path(settings.options.save_model)
    with report.catching(path or Path("--shared"), stop=True):
        if path:
            outputs.check(path, *(named for job in jobs for named in job.named))
        model = settings.model or _fit_all(jobs, settings, report)
        if model and path:
            with outputs.drafts(path) as drafts:
                model.save(drafts[path])
    return replace(settings, model=model)  # None only when every input has failed and left `jobs`.


class _Refit(BaseException):
    """The fit must start again: a colour input has followed grey ones, or a video has failed midway."""


def _fit_all(jobs: list[Job], settings: Settings, report: Report) -> sm.Model | None:
    """Inputs that cannot be read, or are unlike the first, are reported and dropped from `jobs`."""
    colour = False

    def pages() -> Iterator[tuple[Page, np.ndarray | None]]:
        nonlocal colour
        like = None
        for job in _progress(list(jobs), "fitting"):
            begun = False
            try:
                for page, keep in _pages(job, settings):
                    if like and like.grey and page.colour and page.pixels.dtype == like.pixels.dtype:
                        colour = True
                        raise _Refit
                    page = page.in_colour() if colour else page
                    if like:
                        page = conform(page, like.pixels.dtype, like.channels, like.colour)
                    settings.keywords(page)
                    like, begun = page, True
                    yield page, keep
            except Exception as error:
                report.failure(job.source, error)
                jobs.remove(job)
                if begun:
                    raise _Refit from None

    while True:
        with suppress(_Refit):
            stream = pages()
            first = next(stream, None)
            return settings.fit(first[0], chain([first], stream)) if first else None


def _pages(job: Job, settings: Settings) -> Iterator[tuple[Page, np.ndarray | None]]:
    """Each page or frame of an input, with the pixels to keep."""
    if job.video:
        with _video().open_clip(job.source, settings.options.max_pixels) as clip:
            for frame in clip.frames():
                page = settings.chosen(frame.page)
                yield page, settings.keep(page)
    else:
        pages = list(map(settings.chosen, read_picture(job.source, settings.options.max_pixels).pages))
        yield from [(page, settings.keep(page, index, len(pages))) for index, page in enumerate(pages)]


def _video() -> Any:
    if not find_spec("av"):
        raise ValueError("video needs PyAV: pip install 'segmeans[video]'")
    from . import video

    return video


def _progress(jobs: list[Job], doing: str) -> Iterable[Job]:
    """A bar, for several inputs on a terminal."""
    return tqdm(jobs, doing, unit="file", leave=False, disable=None if len(jobs) > 1 else True)
