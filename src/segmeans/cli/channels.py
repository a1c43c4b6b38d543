"""--channel, and what a page's channels are called."""

from dataclasses import replace

import numpy as np

from .formats.maps import gdal_notes_of
from .formats.picture import Page

_COLOURS = ("red", "green", "blue")


def channel_names(page: Page) -> list[str]:
    """A distinct name for each channel: the file's, or else its number from 0."""
    names = [name or str(at) for at, name in enumerate(_own_names(page))]
    return names if len(set(names)) == len(names) else [f"{at}:{name}" for at, name in enumerate(names)]


def list_channels(page: Page) -> str:
    """The channels, for a message."""
    return ", ".join(f"{at} ({name})" if name else str(at) for at, name in enumerate(_known_as(page)))


def one_channel(page: Page, wanted: str) -> Page:
    """The channel of this number or name, as a grey page that remembers the whole one."""
    if wanted in map(str, range(page.channels)):
        matches = [int(wanted)]
    else:
        matches = [at for at, name in enumerate(_known_as(page)) if name.casefold() == wanted.casefold()]
    if len(matches) != 1:
        problem = "several channels called" if matches else "no channel"
        raise ValueError(f"it has {problem} {wanted!r}; pass --channel with one of {list_channels(page)}")
    if page.grey:
        return page
    at = matches[0]
    pixels, notes = np.ascontiguousarray(page.pixels[..., at]), gdal_notes_of(page.gdal_notes, at)
    names = page.names[at : at + 1]
    return replace(page, pixels=pixels, bands=False, profile=None, names=names, gdal_notes=notes, whole=page)


def _own_names(page: Page) -> list[str]:
    """The file's name for each channel, or "". Readers fill such a gap with the channel's number from 1."""
    return ["" if name == str(at) else name for at, name in enumerate(page.names, 1)] or [""] * page.channels


def _known_as(page: Page) -> list[str]:
    """The name by which --channel knows each channel, or "" if it has only a number."""
    names = _own_names(page)
    return [name or colour for name, colour in zip(names, _COLOURS, strict=True)] if page.colour else names
