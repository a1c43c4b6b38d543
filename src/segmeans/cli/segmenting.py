"""Segmenting pages with the library, as the options ask."""

import math
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

import segmeans as sm

from .._model import source_of
from .._model.rules import NearestFeature
from .arguments import METHOD_OPTIONS
from .channels import list_channels, one_channel
from .foreground import find_foreground
from .formats.picture import Page, Picture, both


@dataclass(frozen=True)
class Settings:
    """The options, with the files that they name loaded."""

    options: Namespace
    masks: list[np.ndarray] | None = None
    model: sm.Model | None = None

    @property
    def k(self) -> int:
        return self.model.k if self.model else self.options.k

    @property
    def method(self) -> Any:
        given = {name: value for name in METHOD_OPTIONS if (value := getattr(self.options, name))}
        method: Any = self.options.method
        return replace(sm.methods.find_method(method, 3), **given) if given else method  # type: ignore[type-var]

    def keywords(self, page: Page) -> dict[str, Any]:
        """How the library is to read this page."""
        nodata, channels = self._nodata(page.whole or page), page.channels
        if isinstance(nodata, tuple) and page.whole:
            nodata = None  # It describes the whole pixel, and `keep` applies it.
        if page.bands and self.options.space not in (None, "native"):
            raise ValueError(f"it has {channels} bands, not colours; pass --space native, or no --space")
        names = None if page.grey else "bands" if page.bands else "rgb"
        return {"nodata": nodata, "channel_axis": None if page.grey else -1, "channels": names}

    def keep(self, page: Page, index: int = 0, pages: int = 1) -> np.ndarray | None:
        """The pixels of a page that neither its file nor --mask leaves out."""
        present = page.present()
        if page.whole:  # Every channel is measured, so what is missing from the whole pixel stays so.
            has_data = page.whole.has_data(self._nodata(page.whole))
            present = both(present, both(page.whole.present(), None if has_data.all() else has_data))
        if self.masks is None:
            return present
        if len(self.masks) not in (1, pages):
            raise ValueError(
                f"the mask has {len(self.masks)} pages; pass a mask with one, or one for each page"
            )
        mask = self.masks[index % len(self.masks)]
        if mask.shape != page.size:
            raise ValueError("it is {1}x{0} pixels, but the mask is {3}x{2}".format(*page.size, *mask.shape))
        return both(present, mask)

    def _nodata(self, page: Page) -> Any:
        nodata = self.options.nodata
        if isinstance(nodata, tuple) and len(nodata) != page.channels:
            raise ValueError(f"--nodata has {len(nodata)} values, but its pixels have {page.channels}")
        return nodata

    def chosen(self, page: Page) -> Page:
        """The page, or the one channel of it that is to be segmented."""
        if self.options.channel is not None:
            return page if page.whole else one_channel(page, self.options.channel)
        if self.options.foreground and page.bands and len(page.names) > 1:
            raise ValueError(
                f"--foreground would mix its channels; pass --channel with one of {list_channels(page)}"
            )
        return page

    def fit(self, like: Page, pages: Iterable[tuple[Page, np.ndarray | None]]) -> sm.Model:
        """One model for pages `like` this one, each with the pixels to keep."""
        images = (page.pixels if keep is None else page.masked(keep) for page, keep in pages)
        return sm.fit(images, self.options.k, method=self.method, **self.keywords(like))

    def segmenter(self, like: Page) -> Callable[[Page, np.ndarray | None], sm.Segmentation]:
        """A function that segments a frame, given its pixels to keep. All frames are `like` this page."""
        options, keywords = self.options, self.keywords(like)
        if options.foreground:
            return lambda page, keep: find_foreground(options, keywords, [page], [keep])[0]
        if self.model:
            segment: Any = partial(self.model.segment, **keywords)
        else:
            segment = sm.Segmenter(options.k, method=self.method, **keywords)
        return lambda page, keep: segment(page.pixels, mask=keep)

    def at_depth_of(self, page: Page) -> "Settings":
        """The settings with a palette of 8-bit colours scaled up, if the page is 16-bit colour.

        The palette may come from --palette or from a saved model. It is not scaled for 16-bit grey, which
        may hold counts that have no value for white.
        """
        page = page.whole or page
        if not (self.model and self.model.method == "centers" and page.colour):
            return self
        classifier = self.model._classifier
        layout, dtype, _ = classifier.source
        if not (layout.colour and dtype == np.uint8 and page.pixels.dtype == np.uint16):
            return self
        rule = classifier.rule
        space = rule.recipe.space if isinstance(rule, NearestFeature) else "native"
        within = None if rule.within == math.inf else rule.within
        if within and space == "native":  # Distances in the other spaces do not depend on depth.
            within *= 257
        colours = classifier.centers.astype(np.uint16) * np.uint16(257)
        return replace(self, model=sm.Model.from_centers(colours, space=space, within=within))

    def suited(self, page: Page) -> Page:
        """The `chosen` page, as the given model needs it."""
        page = self.chosen(page)
        if self.model is None or (source := source_of(self.model)) is None:
            return page
        layout, dtype, _ = source
        if self.model.method == "centers" and dtype != np.uint8:  # Plain numbers say nothing of depth.
            dtype = page.pixels.dtype
        return conform(page, dtype, layout.depth, layout.colour)


def given_model(options: Namespace) -> sm.Model | None:
    """The model that --palette or --thresholds describes."""
    if options.palette:
        colours = np.array(options.palette, np.uint8)
        return sm.Model.from_centers(colours, space=options.space or "native", within=options.within)
    return sm.Model.from_thresholds(options.thresholds) if options.thresholds else None


def conform(page: Page, dtype: np.dtype, channels: int, colour: bool) -> Page:
    """The page with the channels that a model needs. Another depth is refused, as models never rescale."""

    def scale(dtype: np.dtype) -> str:
        return "floats" if dtype.kind == "f" else "8 bits" if dtype.itemsize == 1 else "integers"

    if scale(page.pixels.dtype) != scale(dtype):
        raise ValueError(f"it has {page.pixels.dtype.name} pixels, but the model is for {dtype.name} ones")
    page = page.in_colour() if colour else page
    if (has := page.channels) != channels:
        raise ValueError(f"it has {has} channel{'s' * (has > 1)}, but the model is for {channels}")
    return page


def as_mask(page: Page) -> np.ndarray:
    """Where a page is neither black, transparent nor missing."""
    pixels = np.atleast_3d(page.pixels)
    keep, present = (pixels != 0).any(axis=2) & ~np.isnan(pixels).any(axis=2), page.present()
    return keep if present is None else keep & present


def segment_picture(picture: Picture, settings: Settings) -> tuple[Picture, list[Any]]:
    """The picture as it was segmented, and a `Segmentation` or `Regions` for each page."""
    settings = settings.at_depth_of(picture.pages[0])
    options, model = settings.options, settings.model
    pages = [settings.suited(page) for page in picture.pages]
    keeps = [settings.keep(page, index, len(pages)) for index, page in enumerate(pages)]
    picture, first, keywords = replace(picture, pages=pages), pages[0], settings.keywords(pages[0])
    if options.regions:
        if len(pages) > 1:
            raise ValueError(f"it has {len(pages)} pages, and --regions is for one image")
        return picture, [sm.regions(first.pixels, options.regions, mask=keeps[0], **keywords)]
    if options.foreground:
        return picture, picture.map_volumes(
            lambda volume: find_foreground(options, keywords, volume.pick(pages), volume.pick(keeps))
        )
    if model is None and len(pages) == 1:
        segment: Any = partial(sm.segment, k=options.k, method=settings.method)
    else:
        segment = (model or settings.fit(first, zip(pages, keeps, strict=True))).segment
    pairs = zip(pages, keeps, strict=True)
    return picture, [segment(page.pixels, mask=keep, **keywords) for page, keep in pairs]
