"""One image file, from reading it to writing its outputs."""

from functools import reduce
from operator import add
from pathlib import Path
from typing import Any

from .classes import tally
from .formats.reading import read_picture
from .formats.writing import FORMATS, LOSSLESS, RESULT_FORMATS, best_suffix, check_format, write_picture
from .objects import Census, rarest
from .outputs import Outputs
from .overview import draw_overview
from .plan import Job
from .report import describe
from .results import black_and_white, indexed, labelled, rendered
from .segmenting import Settings, segment_picture

_FORMATS = {"output": RESULT_FORMATS, "labels": LOSSLESS, "overview": FORMATS}


def process_still(
    job: Job, settings: Settings, outputs: Outputs, census: Census | None
) -> tuple[dict[str, Path], dict[str, Any]]:
    """Returns the paths written, and what was found. Objects go to `census`."""
    options = settings.options
    picture, results = segment_picture(read_picture(job.source, options.max_pixels), settings)
    classes = reduce(add, (tally(result, options.foreground) for result in results))
    labels, blank = [result.labels for result in results], classes.ignored
    if census:
        if census.label is None:
            census.label = rarest(classes.counts, settings.model)
        labels, blank = census.add_picture(picture, results), 0

    if options.foreground:
        made = {"output": black_and_white(picture, results)}
    else:
        tiff = LOSSLESS.get(job.targets["output"].resolve(best_suffix(picture)).suffix.lower()) == "TIFF"
        made = {"output": rendered(picture, results, classes.centers, options.nodata, tiff)}
    if "labels" in job.targets:
        made["labels"] = labelled(picture, labels, blank, options.indexed)
    if "overview" in job.targets:
        at = len(results) // 2
        caption = f"page {at + 1} of {len(results)}" if at else "original"
        objects = labels[at] if census else None
        made["overview"] = draw_overview(picture.pages[at], results[at], classes, caption, objects)

    paths = {role: job.targets[role].resolve(best_suffix(one)) for role, one in made.items()}
    if "labels" in made and len(results) > 1:  # Most readers of an animated PNG see only its first frame.
        paths["labels"] = job.targets["labels"].resolve(".tif")
    suffix = paths["output"].suffix.lower()
    if not options.foreground and (suffix == ".gif" or (suffix == ".png" and options.indexed)):
        made["output"] = indexed(picture, results, classes.centers) or made["output"]
    formats = {role: check_format(paths[role], one, _FORMATS[role]) for role, one in made.items()}
    if "model" in job.targets:
        paths["model"] = job.targets["model"].path
    if "outlines" in job.targets:
        paths["outlines"] = job.targets["outlines"].resolve(".geojson")
    with outputs.drafts(*paths.values()) as drafts:
        for role, one in made.items():
            with drafts[paths[role]].open("wb") as file:
                write_picture(file, one, formats[role])
        if "model" in paths:
            (settings.model or results[0].model).save(drafts[paths["model"]])
        if census and "outlines" in paths:
            census.outlines.write(drafts[paths["outlines"]])
    return paths, describe(classes, picture.pages[0], len(results))
