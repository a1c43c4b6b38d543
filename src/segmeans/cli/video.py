"""One video, from reading it to writing its outputs."""

from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from .classes import tally
from .foreground import two_tone
from .formats import write_video, writing
from .formats.picture import Page, Picture
from .formats.read_video import Clip, open_clip
from .formats.write_video import Film
from .objects import Census
from .outputs import Outputs
from .overview import draw_overview
from .plan import Job
from .report import describe
from .segmenting import Settings


def process_video(
    job: Job, settings: Settings, outputs: Outputs, census: Census | None
) -> tuple[dict[str, Path], dict[str, Any]]:
    """Returns the paths written, and what was found. Objects go to `census`."""
    foreground = settings.options.foreground
    if settings.options.regions:
        raise ValueError("it is a video, and --regions is for one image")
    with open_clip(job.source, settings.options.max_pixels) as clip, ExitStack() as stack:
        sound: list[Any] = []
        frames = clip.frames(sound.append)
        first = next(frames)
        settings = settings.at_depth_of(first.page)
        like = settings.suited(first.page)
        written = Page(np.zeros(like.size, np.uint8)) if foreground else like
        paths = _paths(job, clip, written)
        drafts = stack.enter_context(outputs.drafts(*paths.values()))
        files = {role: drafts[path] for role, path in paths.items()}
        film = stack.enter_context(
            Film(files["output"], paths["output"].suffix.lower(), clip, written, sound=True)
        )
        labels = None

        segment, classes, total = settings.segmenter(like), None, clip.stream.frames
        bar = tqdm(chain([first], frames), total=total or None, unit="frame", leave=False, disable=None)
        for index, frame in enumerate(stack.enter_context(bar)):
            page = settings.suited(frame.page)
            result = segment(page, settings.keep(page))
            own = tally(result, foreground)
            classes = classes + own if classes else own
            shown = Page(two_tone(result)) if foreground else replace(page, pixels=result.render(fill=0))
            film.add_frame(frame._replace(page=shown))
            objects = census.add([page], [result], {"frame": index})[0] if census else None
            if "labels" in files:
                plain = Page(result.labels if objects is None else objects)
                if plain.pixels.itemsize > 2:
                    raise ValueError("a frame has more than the 65,535 objects that --labels can number")
                labels = labels or stack.enter_context(
                    Film(files["labels"], ".mkv", clip, plain, sound=False)
                )
                labels.add_frame(frame._replace(page=plain))
            while sound:
                film.add_sound(sound.pop(0))
            if index in (0, total // 2):
                sample = page, result, own, f"frame {index + 1}", objects
        for packet in sound:
            film.add_sound(packet)
        if "overview" in files:
            name = writing.FORMATS[paths["overview"].suffix.lower()]
            with files["overview"].open("wb") as file:
                writing.write_picture(file, draw_overview(*sample), name)
        if census and "outlines" in files:
            census.outlines.write(files["outlines"])
    assert classes is not None
    if not settings.model:  # The thresholds moved from frame to frame.
        classes = replace(classes, thresholds=None)
    return paths, describe(classes, like, index + 1)


def _paths(job: Job, clip: Clip, like: Page) -> dict[str, Path]:
    suffixes = {"labels": ".mkv", "overview": ".png", "outlines": ".geojson"}
    suffixes["output"] = write_video.best_suffix(clip, like)
    paths = {role: target.resolve(suffixes[role]) for role, target in job.targets.items()}
    for role, path in paths.items():
        if role == "overview":
            writing.check_format(path, Picture([Page(np.zeros((1, 1), np.uint8))]), writing.FORMATS)
        elif role != "outlines":
            write_video.check_format(path, clip, like, lossless=role == "labels")
    return paths
