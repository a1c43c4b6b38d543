"""The steps from a lazy mask or image to their objects."""

import functools
from typing import Any

from ..._dask import Tiling, refuse_out
from ..._pixels import is_dask
from ..options import Options, read_options
from .gathering import gather_clumps
from .inputs import lazy_image, lazy_mask
from .job import Job, Settings
from .joining import join_by_rims
from .result import LazyObjects


def lazy_objects(mask: Any, image: Any, given: tuple[Any, ...], channel_axis: Any, out: Any) -> LazyObjects:
    """`objects` of a mask and an image, of which one at least is lazy. `given` is for `read_options`."""
    refuse_out(out)
    checked = lazy_mask(mask, image, channel_axis)
    if not is_dask(mask):
        checked = checked.rechunk(lazy_image(image, checked.shape, channel_axis).array.chunks[:-1])
    return _find(checked, read_options(checked.ndim, *given), image, channel_axis)


def _find(mask: Any, options: Options, image: Any, channel_axis: Any) -> LazyObjects:
    halo = 2 * (options.opening + options.closing) if mask.size else 0
    tiling = Tiling.near(mask.chunks, halo)
    array = layout = None
    if image is not None:
        array, layout = lazy_image(image, mask.shape, channel_axis)
        array = Tiling.near(tiling.chunks).cut(array)
    settings = Settings(mask.shape, mask.dtype, options, layout)
    job = Job(settings, tiling, tiling.cut(mask), array)
    found = gather_clumps(job) if options.fill_holes or options.split else join_by_rims(job)
    return LazyObjects(found, mask, options, functools.partial(_find, mask, options))
